/* Each planned binary's place in the wheel. A process loads one library of each name, whichever
 * wheel it comes from, so the hash in a bundled library's name stands for the file and for all that
 * lies below it. */
#include "change/repair/steps.h"

static bool is_forbidden(const WsRepair *repair, const char *path, const char *typed)
{
    const char *within = ws_sysroot_within(repair->in.sysroot, path);
    g_autofree char *pattern =
        *typed == '*' ? g_strdup(typed) : g_canonicalize_filename(typed, NULL);
    g_autofree char *below = g_build_path("/", pattern, "*", NULL);
    return ws_glob_matches(pattern, path) || ws_glob_matches(below, path) ||
           (within && (ws_glob_matches(pattern, within) || ws_glob_matches(below, within)));
}

/* Both where it was found and where that leads. */
static bool require_allowed_source(const WsRepair *repair, const WsPlanned *planned, GError **error)
{
    const WsObject *source = planned->object;
    g_autofree char *path = ws_source_path(source);
    g_autofree char *found =
        source->wheel ? g_canonicalize_filename(path, NULL)
                      : g_canonicalize_filename(ws_object_soname(source), source->origin);
    g_autofree char *chain = ws_map_entry_chain(planned->entry);
    WS_EACH (const char, pattern, repair->in.options->forbid_source)
        if (is_forbidden(repair, path, pattern) || is_forbidden(repair, found, pattern))
            return ws_refuse(error, &ws_rule_edit_forbidden,
                             "%s would be bundled, but matches --forbid-source %s; take it from "
                             "elsewhere with --replace",
                             chain, pattern);
    return true;
}

static bool hash_source(guint index, void *all, GError **error)
{
    return ws_object_hash(((WsPlanned *)((GPtrArray *)all)->pdata[index])->object, error);
}

/* Takes `member_name`. */
static void place(const WsRepair *repair, WsPlanned *planned, char *member_name)
{
    g_autofree char *installed = ws_scheme_installed_path(member_name, repair->tree->python_minor);
    g_autofree char *path = ws_path_normalize(installed);
    planned->member_name = ws_own(repair->blocks, member_name);
    planned->folder = ws_own(repair->blocks, ws_path_parent(path));
}

static void place_added(const WsRepair *repair, const WsGiven *given)
{
    WsPlanned *planned = ws_planned(repair, given->object);
    g_autofree char *name = g_build_path("/", repair->lib_dir, given->file_name, NULL);
    if (!planned->is_added)
        place(repair, planned, g_steal_pointer(&name));
    else if (!g_str_equal(name, planned->member_name))
        ws_strings_add_once(planned->more_names, name);
    planned->is_added = true;
}

/* NULL if it gets a hash. A name that is given to dlopen() cannot be changed; once a library is
 * loaded, glibc knows it by its SONAME too. */
static const char *name_to_keep(const WsRepair *repair, const WsPlanned *planned)
{
    const char *soname = ws_path_base(ws_object_soname(planned->object));
    bool is_told = ws_use_patterns(repair, repair->in.options->keep_name, soname, planned->object);
    bool has_soname = ws_strings_contain(planned->opened_as, soname);
    WS_EACH (const char, name, planned->opened_as)
        if (!g_str_equal(name, soname) && (planned->is_linked || !has_soname))
            return name;
    /* In its own wheel, other code could find it by its name: a GPU vendor's libraries open one
     * another by names that they put together, and Python opens what nothing links. */
    if (planned->object->wheel && (ws_library_is_gpu_vendor(soname) || !planned->is_linked))
        return ws_path_base(planned->object->path);
    g_autofree char *family = ws_library_family(soname);
    g_autoptr(GPtrArray) parts = ws_library_dlopen_targets(soname);
    return is_told || has_soname || family || parts->len > 0 ? soname : NULL;
}

/* No relative path leads from bin to site-packages on every system. */
static bool must_leave_scripts(const WsRepair *repair, const WsPlanned *planned)
{
    if (!ws_object_is_program(planned->object) ||
        ws_scheme_of(planned->object->member_name, NULL) != WS_SCHEME_SCRIPTS)
        return false;
    WS_EACH (const WsDependency, dependency, planned->dependencies) {
        const WsObject *target = ws_dependency_found(dependency);
        bool is_in_site = target ? !target->wheel || ws_is_in_site(target->member_name)
                                 : dependency->kind == WS_DEPENDENCY_PROVIDED;
        if (is_in_site && !(dependency->is_optional && ws_is_as_found(repair, planned, dependency)))
            return true;
    }
    return false;
}

static char *insert_hash(const char *name, const char *hash)
{
    int stem = (int)strcspn(name, ".");
    return g_strdup_printf("%.*s-%.*s%s", stem, name, WS_HASH_DIGITS, hash, name + stem);
}

/* Another tool's hash may be known to other wheels or to the package's code, so it stays. */
static bool has_our_hash(const WsRepair *repair, const WsPlanned *planned)
{
    const WsObject *member = planned->object;
    const char *name = ws_path_base(member->path);
    const char *source = ws_sbom_source_name(repair->sbom, member->member_name);
    gsize stem = strcspn(name, ".");
    g_autofree char *expected =
        source && stem > WS_HASH_DIGITS ? insert_hash(source, name + stem - WS_HASH_DIGITS) : NULL;
    return !ws_use_patterns(repair, repair->in.options->keep_name, name, member) &&
           g_strcmp0(expected, name) == 0 && ws_object_has_own_name(member) &&
           planned->opened_as->len == 0 &&
           !ws_wheel_find(member->wheel, member->member_name)->is_placed &&
           !ws_object_is_preloaded(repair->in.rules->preload, member);
}

static void place_unless_hashed(const WsRepair *repair, WsPlanned *planned)
{
    const char *old_name = planned->object->member_name;
    if (planned->is_bundled) {
        const char *name = name_to_keep(repair, planned);
        if (name && !planned->is_added)
            place(repair, planned, g_build_path("/", repair->lib_dir, name, NULL));
    } else if (must_leave_scripts(repair, planned)) {
        place(repair, planned, ws_scheme_launched_name(repair->in.wheel, old_name));
    } else if (!has_our_hash(repair, planned)) {
        place(repair, planned, g_strdup(old_name));
    }
}

/* The member that it already is, or that an earlier repair made from the same source. */
static const WsObject *find_earlier(const WsRepair *repair, const WsPlanned *planned)
{
    if (!planned->is_bundled)
        return planned->object;
    const WsObject *old = ws_predecessor(repair, planned->object);
    return old && ws_library_is_hashed(old->path) &&
                   ws_sbom_has_source(repair->sbom, old->member_name, &planned->object->sha256)
               ? old
               : NULL;
}

/* What the dependency will be called; NULL if that is still to be hashed. */
static const char *new_name(const WsRepair *repair, const WsDependency *dependency)
{
    if (dependency->kind != WS_DEPENDENCY_FOUND)
        return dependency->name;
    const WsPlanned *needed = ws_planned(repair, dependency->target);
    const char *member_name = needed ? needed->member_name : dependency->target->member_name;
    return needed && !member_name ? needed->kept_name : ws_path_base(member_name);
}

static bool needs_the_same(const WsRepair *repair, const WsPlanned *planned)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH (const WsDependency, dependency, planned->dependencies) {
        if (dependency->is_dlopen || dependency->is_optional ||
            dependency->kind == WS_DEPENDENCY_DROPPED)
            continue;
        const char *name = new_name(repair, dependency);
        if (!name)
            return false;
        g_ptr_array_add(names, (char *)name);
    }
    return ws_strings_equal(names, find_earlier(repair, planned)->binary->needed);
}

/* A library keeps its hash unless something below it changes. This starts from all that have one,
 * so that a cycle can keep its names too. */
static void find_kept_names(const WsRepair *repair)
{
    WS_EACH (WsPlanned, planned, repair->planned) {
        const WsObject *earlier = planned->member_name ? NULL : find_earlier(repair, planned);
        planned->kept_name = earlier ? ws_path_base(earlier->path) : NULL;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        WS_EACH (WsPlanned, planned, repair->planned) {
            if (planned->kept_name && !needs_the_same(repair, planned)) {
                planned->kept_name = NULL;
                has_changed = true;
            }
        }
    }
}

static char *identify(const WsPlanned *planned)
{
    return planned->is_bundled ? ws_sha256_hex(&planned->object->sha256)
                               : g_strdup(ws_path_base(planned->object->path));
}

/* Breadth first, as far as the libraries whose names are settled. */
static void describe_below(const WsRepair *repair, WsPlanned *top, GString *text)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, top);
    WS_EACH (const WsPlanned, planned, reached) {
        WS_EACH (const WsDependency, dependency, planned->dependencies) {
            WsPlanned *needed = ws_planned(repair, ws_dependency_found(dependency));
            if (dependency->kind == WS_DEPENDENCY_DROPPED)
                g_string_append_printf(text, "/%u %s", planned_index, dependency->name);
            if (!needed)
                continue;
            const char *name = new_name(repair, dependency);
            g_autofree char *identity = name ? g_strdup(name) : identify(needed);
            g_string_append_printf(text, "/%u %s %s", planned_index, dependency->name, identity);
            if (!name && !g_ptr_array_find(reached, needed, NULL))
                g_ptr_array_add(reached, needed);
        }
    }
}

/* One that needs nothing else in the wheel gets the name that auditwheel gives it. */
static char *hash_name(const WsRepair *repair, WsPlanned *planned)
{
    if (planned->kept_name)
        return g_strdup(planned->kept_name);
    g_autofree char *own = identify(planned);
    g_autoptr(GString) below = g_string_new(repair->in.options->hash_salt);
    describe_below(repair, planned, below);
    bool is_plain = planned->is_bundled && below->len == 0;
    g_autofree char *mixed =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, g_string_prepend(below, own)->str, -1);
    const char *name = planned->is_bundled
                           ? ws_path_base(planned->object->path)
                           : ws_sbom_source_name(repair->sbom, planned->object->member_name);
    return insert_hash(name, is_plain ? own : mixed);
}

/* A member stays in its folder. */
static void place_by_hash(const WsRepair *repair)
{
    g_autoptr(GPtrArray) names = ws_strings_new();
    WS_EACH (WsPlanned, planned, repair->planned)
        g_ptr_array_add(names, planned->member_name ? NULL : hash_name(repair, planned));
    WS_EACH (WsPlanned, planned, repair->planned) {
        g_autofree char *folder = planned->is_bundled
                                      ? g_strdup(repair->lib_dir)
                                      : ws_path_parent(planned->object->member_name);
        if (!planned->member_name)
            place(repair, planned, g_build_path("/", folder, names->pdata[planned_index], NULL));
    }
}

/* `taken` maps each name to the file to be bundled under it, or to NULL if it comes free. */
static bool claim(const WsRepair *repair, GHashTable *taken, char *name, WsObject *source,
                  GError **error)
{
    const WsObject *other = g_hash_table_lookup(taken, name);
    if (other && !ws_sha256_equal(&other->sha256, &source->sha256))
        return ws_refuse(error, &ws_rule_lib_conflict,
                         "%s and %s differ, and would both become %s; choose one with --replace",
                         ws_object_label(other), ws_object_label(source), name);
    return !g_hash_table_insert(taken, name, source) || !ws_wheel_find(repair->in.wheel, name) ||
           ws_refuse(error, &ws_rule_member_conflict,
                     "%s would become %s, which is another file of the wheel; --remove that one",
                     ws_object_label(source), name);
}

static bool claim_all(const WsRepair *repair, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsObject, object, repair->tree->objects)
        if (!ws_planned(repair, object))
            g_hash_table_insert(taken, object->member_name, NULL);
    WS_EACH (WsPlanned, planned, repair->planned) {
        if (planned->is_bundled &&
            !claim(repair, taken, planned->member_name, planned->object, error))
            return false;
        WS_EACH (char, name, planned->more_names)
            if (!claim(repair, taken, name, planned->object, error))
                return false;
    }
    return true;
}

bool ws_name_binaries(WsRepair *repair, GError **error)
{
    WS_EACH (const WsPlanned, planned, repair->planned)
        if (planned->is_bundled && !require_allowed_source(repair, planned, error))
            return false;
    if (!ws_work_run(repair->in.work->jobs, repair->planned->len, hash_source, repair->planned,
                     error))
        return false;
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (given->file_name)
            place_added(repair, given);
    WS_EACH (WsPlanned, planned, repair->planned)
        place_unless_hashed(repair, planned);
    find_kept_names(repair);
    place_by_hash(repair);
    return claim_all(repair, error);
}
