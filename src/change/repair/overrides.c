/* What --drop, --replace, --add-lib, --dedupe and --rpath mean for each library. */
#include "change/repair/steps.h"

#include "platform/policy.h"

/* A newer release may open parts that no table knows, so these go by their names. */
GPtrArray *ws_family_siblings(const WsRepair *repair, const WsObject *library, GError **error)
{
    g_autoptr(GPtrArray) patterns = ws_library_dlopen_targets(ws_object_soname(library));
    char *family = ws_library_family(ws_object_soname(library));
    if (family)
        g_ptr_array_add(patterns, family);
    g_autoptr(GPtrArray) siblings = g_ptr_array_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    g_autofree char *folder = ws_path_parent(library->path);
    g_ptr_array_add(paths, library->path);
    WS_EACH (const char, pattern, patterns) {
        g_autoptr(GPtrArray) names = ws_sysroot_list(repair->in.sysroot, folder, pattern);
        WS_EACH (const char, name, names) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            g_autofree char *fault = NULL;
            WsObject *sibling = NULL;
            if (!ws_sysroot_open(repair->in.sysroot, path, repair->in.platform, &sibling, &fault,
                                 error))
                return NULL;
            if (!sibling) {
                ws_plan_report(repair->plan, &ws_rule_runtime_lookup, NULL,
                               "%s, so it is not bundled with the library that opens it",
                               fault ? fault : path);
            } else if (!ws_strings_contain(paths, sibling->path)) {
                g_ptr_array_add(paths, sibling->path);
                g_ptr_array_add(siblings, sibling);
            }
        }
    }
    return g_steal_pointer(&siblings);
}

static bool open_given(const WsRepair *repair, WsGiven given, const char *typed, GError **error)
{
    g_autofree char *path = ws_sysroot_typed_path(repair->in.sysroot, typed);
    g_autofree char *fault = NULL;
    bool is_read = ws_sysroot_open(repair->in.sysroot, path, repair->in.platform, &given.object,
                                   &fault, error);
    g_array_append_val(repair->given, given);
    return is_read &&
           (given.object ||
            ws_fail(error, WS_ERROR_USAGE, "%s: %s%s; name a shared library for %s",
                    given.pattern ? "--replace" : "--add-lib", fault ? "" : "there is no file ",
                    fault ? fault : path, repair->in.platform.arch->name));
}

static bool is_given(const WsRepair *repair, const char *soname)
{
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (g_str_equal(ws_object_soname(given->object), soname))
            return true;
    return false;
}

/* To replace a library that opens its parts is to replace them too. They come first, or a pattern
 * such as libcudnn* would make each of them the head. */
static bool give_families(const WsRepair *repair, GError **error)
{
    g_autoptr(GPtrArray) heads = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given) {
        const char *soname = ws_object_soname(given->object);
        g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(repair->tree, soname, false);
        if (ws_object_parts(given->object)->len > 0 && (given->pattern || namesakes->len > 0))
            g_ptr_array_add(heads, given->object);
    }
    WS_EACH (const WsObject, head, heads) {
        g_autoptr(GPtrArray) siblings = ws_family_siblings(repair, head, error);
        if (!siblings)
            return false;
        WS_EACH (WsObject, sibling, siblings) {
            const char *soname = ws_object_soname(sibling);
            if (!is_given(repair, soname)) {
                WsGiven implied = {sibling, ws_own(repair->blocks, ws_library_stem(soname)),
                                   .is_implied = true};
                g_array_prepend_val(repair->given, implied);
            }
        }
    }
    return true;
}

bool ws_override_matches(const WsRepair *repair, const char *pattern, const char *name,
                         const WsObject *object)
{
    if (!object)
        return ws_library_matches(pattern, name);
    const char *member = object->wheel == repair->in.wheel ? object->member_name : NULL;
    g_autoptr(GPtrArray) unmatched = ws_sbom_notes(repair->sbom, member, WS_SBOM_UNMATCHED);
    if (ws_strings_contain(unmatched, pattern))
        return false;
    g_autoptr(GPtrArray) aliases = ws_sbom_notes(repair->sbom, member, WS_SBOM_ALIAS);
    WS_EACH (const char, alias, aliases)
        if (ws_library_matches(pattern, alias))
            return true;
    return ws_library_matches(pattern, name) ||
           ws_library_matches(pattern, ws_path_base(object->path)) ||
           ws_library_matches(pattern, ws_object_soname(object));
}

static bool is_dropped(const WsRepair *repair, const char *name, const WsObject *object)
{
    bool found = false;
    WS_EACH (char, pattern, repair->in.options->drop) {
        if (ws_override_matches(repair, pattern, name, object)) {
            g_hash_table_add(repair->used_options, pattern);
            found = true;
        }
    }
    return found;
}

static bool is_made_from(const WsRepair *repair, const WsObject *member, const WsGiven *given)
{
    return ws_sbom_has_source(repair->sbom, member->member_name, &given->object->sha256);
}

static bool supersedes(const WsRepair *repair, const WsGiven *given, const WsObject *member)
{
    if (given->pattern)
        return !ws_object_is_entry_point(member) &&
               (ws_override_matches(repair, given->pattern, member->member_name, member) ||
                is_made_from(repair, member, given));
    /* A hashed copy of the very file goes, unless its hash keeps it apart from the system's. */
    g_autofree char *name = g_build_path("/", repair->lib_dir, given->file_name, NULL);
    return g_str_equal(name, member->member_name) ||
           (ws_library_is_hashed(member->path) && is_made_from(repair, member, given) &&
            ws_policy_library_level(repair->in.platform.libc, given->file_name) == WS_LEVEL_NONE);
}

static void find_successor(const WsRepair *repair, WsObject *member)
{
    /* What an earlier repair made of a replacement stays with it, whatever else it matches. */
    WsObject *chosen = NULL;
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (!chosen && given->pattern && is_made_from(repair, member, given))
            chosen = given->object;
    /* Python or the user calls for an entry point by its name, so no pattern takes it away. */
    if (!chosen && !ws_object_is_entry_point(member) &&
        is_dropped(repair, ws_path_base(member->path), member)) {
        g_hash_table_insert(repair->successors, member, NULL);
        return;
    }
    WS_EACH_IN_ARRAY (WsGiven, given, repair->given) {
        if ((chosen && chosen != given->object) || !supersedes(repair, given, member))
            continue;
        chosen = given->object;
        given->displaced = given->displaced ? given->displaced : member->member_name;
        given->predecessor = given->predecessor ? given->predecessor : member;
        g_hash_table_insert(repair->successors, member, chosen);
    }
}

/* Python may load the wheel's own copy by its path, so only --replace takes that away. */
static bool require_new(const WsRepair *repair, const WsGiven *given, GError **error)
{
    const char *soname = ws_object_soname(given->object);
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(repair->tree, soname, false);
    WS_EACH (const WsObject, copy, namesakes)
        if (copy->wheel == repair->in.wheel && !g_hash_table_contains(repair->successors, copy) &&
            (!ws_sbom_lists(repair->sbom, copy->member_name) ||
             g_str_equal(ws_path_base(copy->path), given->file_name)))
            return ws_refuse(
                error, &ws_rule_lib_conflict,
                "--add-lib %s: the wheel has %s already, as %s; --replace that, or --remove it",
                given->file_name, soname, copy->member_name);
    return true;
}

/* Of identical libraries, the one that is named as its dependents name it stays. */
static void merge_duplicates(const WsRepair *repair)
{
    g_autoptr(GHashTable) kept = ws_table_new(NULL);
    for (guint round = 0; round < 2; round++) {
        WS_EACH (WsObject, object, repair->tree->objects) {
            if (ws_object_has_own_name(object) != (round == 0) ||
                ws_object_is_entry_point(object) ||
                g_hash_table_contains(repair->successors, object))
                continue;
            g_autofree char *hash = ws_sha256_hex(&object->sha256);
            WsObject *first = g_hash_table_lookup(kept, hash);
            if (first)
                g_hash_table_insert(repair->successors, object, first);
            else
                g_hash_table_insert(kept, g_steal_pointer(&hash), object);
        }
    }
}

bool ws_overrides_read(WsRepair *repair, GError **error)
{
    WS_EACH (const char, pair, repair->in.options->replace) {
        const char *file = NULL;
        const char *pattern = ws_own(repair->blocks, ws_text_split_pair(pair, &file));
        if (!open_given(repair, (WsGiven){.pattern = pattern}, file, error))
            return false;
    }
    WS_EACH (const char, file, repair->in.options->add_lib) {
        const char *name = ws_own(repair->blocks, g_path_get_basename(file));
        if (!open_given(repair, (WsGiven){.file_name = name}, file, error))
            return false;
    }
    if (!give_families(repair, error))
        return false;
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (!ws_object_hash(given->object, error))
            return false;

    WS_EACH (WsObject, object, repair->tree->objects)
        find_successor(repair, object);
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (given->file_name && !require_new(repair, given, error))
            return false;
    if (repair->in.options->dedupe)
        merge_duplicates(repair);
    return true;
}

WsObject *ws_successor(const WsRepair *repair, WsObject *object)
{
    bool has_successor = g_hash_table_contains(repair->successors, object);
    return has_successor ? g_hash_table_lookup(repair->successors, object) : object;
}

const WsObject *ws_predecessor(const WsRepair *repair, const WsObject *given)
{
    WS_EACH_IN_ARRAY (const WsGiven, each, repair->given)
        if (each->object == given && each->predecessor)
            return each->predecessor;
    return NULL;
}

GPtrArray *ws_typed_entries(const WsRepair *repair, const char *member_name)
{
    GPtrArray *typed = ws_strings_new();
    WS_EACH (char, pair, repair->in.options->rpath) {
        const char *paths = NULL;
        g_autofree char *pattern = ws_text_split_pair(pair, &paths);
        if (!ws_glob_matches(pattern, member_name))
            continue;
        g_hash_table_add(repair->used_options, pair);
        g_autoptr(GPtrArray) entries = ws_strings_split(paths, ":");
        WS_EACH (const char, entry, entries)
            if (*entry)
                ws_strings_add_once(typed, entry);
    }
    return typed;
}

static char *without_braces(const char *path)
{
    GString *text = g_string_new(path);
    g_string_replace(text, "${ORIGIN}", "$ORIGIN", 0);
    return g_string_free(text, false);
}

bool ws_entry_is_removed(const WsRepair *repair, const char *member_name, const char *entry)
{
    bool is_removed = false;
    WS_EACH (char, typed, repair->in.options->remove_rpath) {
        const char *paths = typed;
        g_autofree char *members = strchr(typed, '=') ? ws_text_split_pair(typed, &paths) : NULL;
        g_autofree char *plain_paths = without_braces(paths);
        g_autofree char *plain_entry = without_braces(entry);
        g_autoptr(GPtrArray) patterns = ws_strings_split(plain_paths, ":");
        if ((!members || ws_glob_matches(members, member_name)) &&
            ws_globs_match(patterns, plain_entry)) {
            g_hash_table_add(repair->used_options, typed);
            is_removed = true;
        }
    }
    return is_removed;
}

/* An entry of --rpath that leads to a member chooses it. */
static void follow_typed_entries(const WsRepair *repair, const WsObject *dependent,
                                 WsDependency *dependency)
{
    g_autoptr(GPtrArray) entries = ws_typed_entries(repair, dependent->member_name);
    WS_EACH (const char, entry, entries) {
        g_autofree char *folder = ws_entry_in_tree(repair->tree, dependent, entry);
        WsObject *member =
            folder ? ws_tree_find(repair->tree, folder, dependency->name, false) : NULL;
        if (member) {
            ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, member, "--rpath");
            return;
        }
    }
}

static bool answers(const WsRepair *repair, const WsGiven *given, const WsDependency *dependency)
{
    WsDependencyKind kind = dependency->kind;
    if (given->file_name)
        return kind != WS_DEPENDENCY_EXCLUDED &&
               (g_str_equal(dependency->name, given->file_name) ||
                g_str_equal(dependency->name, ws_object_soname(given->object)));
    const WsObject *found = ws_dependency_found(dependency);
    bool is_lacking = kind == WS_DEPENDENCY_MISSING || kind == WS_DEPENDENCY_HOST ||
                      kind == WS_DEPENDENCY_PROVIDED;
    bool is_replaceable =
        found ? ws_is_source(repair, found) : is_lacking && !dependency->is_optional;
    return is_replaceable &&
           ws_override_matches(repair, given->pattern, dependency->name, dependency->target);
}

void ws_override(WsRepair *repair, const WsObject *dependent, WsDependency *dependency)
{
    if (dependent->wheel == repair->in.wheel && !ws_dependency_is_member(dependency))
        follow_typed_entries(repair, dependent, dependency);
    WsObject *target = dependency->target;
    WsObject *successor = g_hash_table_lookup(repair->successors, target);
    if (successor && successor != dependent) {
        ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, successor, "as ordered");
        return;
    }
    bool is_loaded = !dependency->is_optional || dependency->kind == WS_DEPENDENCY_FOUND;
    if (is_loaded && is_dropped(repair, dependency->name, target)) {
        dependency->kind = WS_DEPENDENCY_DROPPED;
        return;
    }
    if (target && target->wheel == repair->in.wheel)
        return;
    if (target && ws_is_from_donor(repair, target) &&
        ws_object_match(repair->in.rules->exclude, target)) {
        ws_dependency_set(dependency, WS_DEPENDENCY_EXCLUDED, target, NULL);
        return;
    }
    WS_EACH_IN_ARRAY (WsGiven, given, repair->given) {
        if (given->object != dependent && answers(repair, given, dependency)) {
            if (!given->displaced)
                given->displaced =
                    target ? target->path : ws_own(repair->blocks, g_strdup(dependency->name));
            ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, given->object, "as ordered");
            return;
        }
    }
}
