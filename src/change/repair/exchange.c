/* Libraries that go from one wheel to another: out of a donor, which is a wheel of --bundle-from,
 * or by --unbundle to a companion. The input is judged with both kinds installed beside it. */
#include "change/repair/steps.h"

#include "wheel/version.h"

/* Under libfoo.so.1.2, libfoo.so.1 and libfoo.so: code often appends the version to a name. */
static void index_by_stems(GHashTable *index, WsObject *library)
{
    g_autofree char *name = g_strdup(ws_path_base(library->path));
    ws_index_add(index, name, library);
    while (strstr(name, ".so.")) {
        *strrchr(name, '.') = '\0';
        ws_index_add(index, name, library);
    }
}

static void add_named(GHashTable *index, const WsObject *caller, GPtrArray *libraries)
{
    WS_EACH (const char, name, caller->binary->library_names) {
        GPtrArray *named = g_hash_table_lookup(index, ws_path_base(name));
        if (named && caller->binary->can_dlopen)
            g_ptr_array_extend(libraries, named, NULL, NULL);
    }
}

/* "nvshmem" for both libnvshmem_host.so.3 and nvshmem_transport_ucx.so.7. */
static char *first_word(const WsObject *library)
{
    g_autofree char *stem = ws_library_stem(library->path);
    const char *word = stem + (g_str_has_prefix(stem, "lib") ? strlen("lib") : 0);
    return g_strndup(word, strcspn(word, "_-"));
}

/* May `host` open the library beside it by a name that it does not show? No linker finds a file
 * whose name lacks the "lib", so that is somebody's plug-in. */
static bool may_be_part(const WsObject *host, const WsObject *other)
{
    if (other == host || other->wheel != host->wheel || !g_str_equal(other->origin, host->origin) ||
        ws_object_is_entry_point(other))
        return false;
    g_autofree char *family = ws_library_family(ws_object_soname(host));
    if (family && ws_glob_matches(family, ws_object_soname(other)))
        return true;
    if (!host->binary->can_dlopen ||
        ws_strings_contain(host->binary->needed, ws_object_soname(other)))
        return false;
    g_autofree char *word = first_word(host);
    g_autofree char *others = first_word(other);
    return !g_str_has_prefix(ws_path_base(other->path), "lib") ||
           (host->binary->builds_library_names && g_str_equal(word, others));
}

GPtrArray *ws_list_plug_ins(const WsRepair *repair, const WsObject *caller)
{
    GPtrArray *plug_ins = g_ptr_array_new();
    add_named(repair->exchanged, caller, plug_ins);
    if (ws_is_from_donor(repair, caller))
        WS_EACH (WsObject, other, repair->tree->foreign)
            if (may_be_part(caller, other))
                g_ptr_array_add(plug_ins, other);
    return plug_ins;
}

typedef struct {
    const WsRepair *repair;
    GHashTable
        *counterparts;   /* a member's name to the companions' libraries that it is a copy of */
    GHashTable *by_stem; /* a name to those members */
} Unbundling;

/* By any name that a member has had, or else by its bytes. */
static void find_counterparts(const Unbundling *u, WsObject *library)
{
    WsDependency probe = {(char *)ws_object_soname(library), .target = library};
    g_autoptr(GPtrArray) namesakes = ws_list_namesakes(u->repair, &probe);
    WS_EACH (WsObject, member, u->repair->tree->objects) {
        if (g_ptr_array_find(namesakes, member, NULL) ||
            (ws_binary_resembles(member->binary, library->binary) &&
             ws_library_is_hashed(member->path) && ws_is_same_build(u->repair, member, library))) {
            ws_index_add(u->counterparts, member->member_name, library);
            index_by_stems(u->by_stem, member);
        }
    }
}

static bool unbundle(const Unbundling *u, WsObject *member, const WsWheel *only, GError **error);

/* The parts of one release must not be mixed with another's, so what the library loads goes with
 * it, if that wheel has it too. */
static bool unbundle_parts(const Unbundling *u, WsObject *member, const WsWheel *wheel,
                           GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_autoptr(GHashTable) needed = ws_strings_to_set(member->binary->needed);
    add_named(u->by_stem, member, parts);
    WS_EACH (WsObject, other, u->repair->tree->objects)
        if (g_hash_table_contains(needed, ws_object_soname(other)) ||
            ws_globs_match(ws_object_parts(member), ws_object_soname(other)) ||
            may_be_part(member, other))
            g_ptr_array_add(parts, other);
    WS_EACH (WsObject, part, parts)
        if (!unbundle(u, part, wheel, error))
            return false;
    return true;
}

/* `only` is the wheel that must have it, or NULL for any. */
static bool unbundle(const Unbundling *u, WsObject *member, const WsWheel *only, GError **error)
{
    const WsRepair *repair = u->repair;
    const GPtrArray *candidates = g_hash_table_lookup(u->counterparts, member->member_name);
    if (!candidates || g_hash_table_contains(repair->successors, member) ||
        ws_object_is_entry_point(member))
        return true;
    WsObject *heir = NULL;
    WS_EACH (WsObject, library, candidates) {
        if (only && library->wheel != only)
            continue;
        if (heir && !ws_is_same_build(repair, heir, library))
            return ws_refuse(error, &ws_rule_lib_conflict,
                             "both %s of %s and %s of %s could replace %s, and they differ; pass "
                             "only one of them with --with",
                             heir->member_name, heir->wheel->name->project, library->member_name,
                             library->wheel->name->project, member->member_name);
        heir = heir && ws_object_has_own_name(heir) ? heir : library;
    }
    if (!heir)
        return true;
    g_hash_table_insert(repair->successors, member, heir);
    index_by_stems(repair->exchanged, heir);
    return unbundle_parts(u, member, heir->wheel, error);
}

static bool is_on_offer(const WsRepair *repair, const char *pattern)
{
    WS_EACH (const WsObject, library, repair->tree->foreign)
        if (ws_is_from_companion(repair, library) && ws_library_matches(pattern, library->path))
            return true;
    return false;
}

/* A pattern with a wildcard, such as "*", may match more than the companions have. */
static bool unbundle_matches(const Unbundling *u, char *pattern, GError **error)
{
    const WsRepair *repair = u->repair;
    const WsObject *staying = NULL;
    WS_EACH (WsObject, member, repair->tree->objects) {
        if (ws_object_is_entry_point(member) ||
            !ws_override_matches(repair, pattern, ws_path_base(member->path), member))
            continue;
        if (!g_hash_table_contains(u->counterparts, member->member_name))
            staying = member;
        else if (unbundle(u, member, NULL, error))
            g_hash_table_add(repair->used_options, pattern);
        else
            return false;
    }
    bool was_used = g_hash_table_contains(repair->used_options, pattern);
    return !staying || (strpbrk(pattern, "*?[") && (was_used || is_on_offer(repair, pattern))) ||
           ws_refuse(
               error, &ws_rule_lib_not_found,
               "--unbundle %s: no --with wheel has %s; pass the wheel that has it with --with",
               pattern, staying->member_name);
}

static guint count_libraries(const GPtrArray *objects)
{
    guint count = 0;
    WS_EACH (const WsObject, object, objects)
        count += !ws_object_is_entry_point(object);
    return count;
}

bool ws_exchange_set_up(WsRepair *repair, GError **error)
{
    const GPtrArray *patterns = repair->in.options->unbundle;
    if (patterns->len > 0 && repair->in.companions->len == 0)
        return ws_fail(error, WS_ERROR_USAGE,
                       "--unbundle needs the wheel that has the library; pass it with --with");
    guint count = count_libraries(repair->tree->objects) + count_libraries(repair->tree->foreign);
    if (patterns->len + repair->in.donors->len > 0 &&
        !ws_require_count("the wheel, with those beside it,", count, WS_MAX_EXCHANGED_LIBRARIES,
                          "libraries", error))
        return false;
    g_autoptr(GHashTable) counterparts = ws_index_new();
    g_autoptr(GHashTable) by_stem = ws_index_new();
    Unbundling unbundling = {repair, counterparts, by_stem};
    WS_EACH (WsObject, library, repair->tree->foreign) {
        if (ws_object_is_entry_point(library))
            continue;
        if (ws_is_from_donor(repair, library))
            index_by_stems(repair->exchanged, library);
        else if (patterns->len > 0)
            find_counterparts(&unbundling, library);
    }
    WS_EACH (char, pattern, patterns)
        if (!unbundle_matches(&unbundling, pattern, error))
            return false;
    return true;
}

void ws_exchange_settle(const WsRepair *repair)
{
    WS_EACH (const WsObject, library, repair->tree->foreign)
        if (ws_is_from_donor(repair, library) &&
            (ws_planned(repair, library) || g_hash_table_contains(repair->in_use, library->path)))
            g_hash_table_add(repair->absorbed, ws_project_normalize(library->wheel->name->project));
    if (g_hash_table_size(repair->absorbed) == 0)
        return;
    WS_EACH (const WsObject, library, repair->tree->foreign)
        g_hash_table_add(ws_is_absorbed(repair, library->wheel) ? repair->vacated : repair->shared,
                         library->origin);
    WS_EACH (const WsProvider, provider, repair->tree->supply->providers)
        g_hash_table_add(repair->shared,
                         ws_own(repair->blocks, ws_scheme_installed_path(
                                                    provider->folder, repair->tree->python_minor)));
    WS_EACH (const WsObject, member, repair->tree->objects)
        g_hash_table_remove(repair->vacated, member->origin);
}

bool ws_is_absorbed(const WsRepair *repair, const WsWheel *wheel)
{
    g_autofree char *project = ws_project_normalize(wheel->name->project);
    return g_hash_table_contains(repair->absorbed, project);
}
