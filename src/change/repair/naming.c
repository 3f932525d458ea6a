#include "change/repair/naming.h"

#include "base/hash.h"
#include "base/path.h"
#include "change/repair/hashing.h"
#include "platform/library.h"
#include "wheel/scheme.h"

static bool is_forbidden(const WsRepair *repair, const char *path, const char *pattern)
{
    const char *within = path + (ws_path_below(path, ws_root_prefix(repair->root))
                                     ? strlen(ws_root_prefix(repair->root))
                                     : 0);
    g_autofree char *below = g_build_path("/", pattern, "*", NULL);
    return ws_glob_matches(pattern, path) || ws_glob_matches(pattern, within) ||
           ws_glob_matches(below, path) || ws_glob_matches(below, within);
}

/* Both where it was found and where that leads. */
static bool require_allowed_source(const WsRepair *repair, const WsPart *part, GError **error)
{
    g_autofree char *found =
        g_canonicalize_filename(ws_object_soname(part->object), part->object->origin);
    g_autofree char *chain = ws_map_entry_chain(part->loaded);
    WS_EACH (const char, pattern, repair->options->forbid_source)
        if (is_forbidden(repair, part->object->path, pattern) ||
            is_forbidden(repair, found, pattern))
            return ws_refuse(error, &ws_rule_member_conflict,
                             "%s would be bundled, against --forbid-source %s; take it from "
                             "elsewhere with --replace",
                             chain, pattern);
    return true;
}

static bool hash_source(guint index, void *parts, GError **error)
{
    const WsPart *part = ((const GPtrArray *)parts)->pdata[index];
    return !ws_part_is_bundled(part) || ws_hash_source(part->object, error);
}

static bool keeps_name(const WsRepairPlan *plan, const WsPart *part)
{
    g_autofree char *family = ws_library_family(ws_object_soname(part->object));
    if (family || ws_object_match(plan->repair->options->keep_name, part->object))
        return true;
    WS_EACH (const WsPart, dependent, plan->parts) {
        WS_EACH (const WsDependency, dependency, dependent->dependencies) {
            if (dependency->is_dlopen && (dependent == part || dependency->target == part->object))
                return true;
        }
    }
    return false;
}

static void place(const WsRepairPlan *plan, WsPart *part, char *member_name)
{
    g_autofree char *installed = ws_scheme_installed_path(member_name, plan->tree->python_minor);
    g_autofree char *path = ws_path_normalize(installed);
    part->member_name = member_name;
    part->folder = ws_path_parent(path);
    ws_index_add(plan->folders_by_name, ws_path_base(member_name), part->folder);
}

/* A member stays in its folder. */
static void name_by_hash(const WsRepairPlan *plan)
{
    g_autoptr(GHashTable) names = ws_plan_hash_names(plan);
    WS_EACH (WsPart, part, plan->parts) {
        if (part->member_name)
            continue;
        g_autofree char *folder = ws_part_is_bundled(part)
                                      ? g_strdup(plan->lib_dir)
                                      : ws_path_parent(part->object->member_name);
        place(plan, part, g_build_path("/", folder, g_hash_table_lookup(names, part), NULL));
    }
}

static void name_added(const WsRepairPlan *plan)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, plan->orders->supplies) {
        if (!supply->file_name)
            continue;
        WsPart *part = ws_plan_part(plan, supply->object);
        g_autofree char *name = g_build_path("/", plan->lib_dir, supply->file_name, NULL);
        if (!part->is_added)
            place(plan, part, g_steal_pointer(&name));
        else if (!g_str_equal(name, part->member_name))
            ws_strings_add_once(part->aliases, name);
        part->is_added = true;
    }
}

/* No relative path leads from bin to site-packages on every system. */
static bool must_leave_scripts(const WsPart *part)
{
    if (part->object->binary->kind != WS_BINARY_PROGRAM ||
        ws_scheme_of(part->object->member_name, NULL) != WS_SCHEME_SCRIPTS)
        return false;
    WS_EACH (const WsDependency, dependency, part->dependencies)
        if (dependency->kind == WS_DEPENDENCY_FOUND &&
            (!dependency->target->wheel ||
             ws_scheme_is_site(ws_scheme_of(dependency->target->member_name, NULL))))
            return true;
    return false;
}

/* Another tool's hash may be known to other wheels or to the package's code, so it stays. */
static bool has_our_hash(const WsRepairPlan *plan, const WsObject *member)
{
    const WsRepairOptions *options = plan->repair->options;
    const char *name = ws_path_base(member->path);
    const char *source = ws_sbom_source_name(plan->orders->sbom, member->member_name);
    return source && ws_is_hashed_from(name, source) &&
           g_str_equal(ws_object_soname(member), name) &&
           !ws_wheel_find(plan->tree->wheel, member->member_name)->is_placed &&
           !ws_object_is_preloaded(plan->repair->rules->preload, member) &&
           !ws_object_match(options->keep_name, member);
}

static void name_plainly(const WsRepairPlan *plan, WsPart *part)
{
    const WsObject *object = part->object;
    if (ws_part_is_bundled(part)) {
        if (!part->is_added && keeps_name(plan, part))
            place(plan, part,
                  g_build_path("/", plan->lib_dir, ws_path_base(ws_object_soname(object)), NULL));
    } else if (must_leave_scripts(part)) {
        place(plan, part, ws_scheme_launched_name(plan->tree->wheel, object->member_name));
    } else if (!has_our_hash(plan, object)) {
        place(plan, part, g_strdup(object->member_name));
    }
}

static bool is_removed(const WsRepairPlan *plan, const char *name)
{
    WS_EACH (const WsObject, object, plan->removed)
        if (g_str_equal(object->member_name, name))
            return true;
    return false;
}

/* `taken` maps each name to the file that is to be bundled under it. */
static bool claim(const WsRepairPlan *plan, GHashTable *taken, char *name, WsObject *source,
                  GError **error)
{
    const WsObject *rival = g_hash_table_lookup(taken, name);
    g_hash_table_insert(taken, name, source);
    if (rival && !ws_sha256_equal(&rival->sha256, &source->sha256))
        return ws_refuse(error, &ws_rule_member_conflict,
                         "%s and %s differ, and would both become %s; choose one with --replace",
                         rival->path, source->path, name);
    return !ws_wheel_find(plan->tree->wheel, name) || is_removed(plan, name) ||
           ws_refuse(error, &ws_rule_member_conflict,
                     "%s would become %s, which is another file of the wheel; --remove that one",
                     source->path, name);
}

bool ws_plan_name_parts(WsRepairPlan *plan, GError **error)
{
    WS_EACH (const WsPart, part, plan->parts)
        if (ws_part_is_bundled(part) && !require_allowed_source(plan->repair, part, error))
            return false;
    if (!ws_work_run(plan->repair->work->jobs, plan->parts->len, hash_source, plan->parts, error))
        return false;
    name_added(plan);
    WS_EACH (WsPart, part, plan->parts)
        name_plainly(plan, part);
    name_by_hash(plan);
    g_autoptr(GHashTable) taken = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (WsPart, part, plan->parts) {
        if (ws_part_is_bundled(part) && !claim(plan, taken, part->member_name, part->object, error))
            return false;
        WS_EACH (char, alias, part->aliases)
            if (!claim(plan, taken, alias, part->object, error))
                return false;
    }
    return true;
}
