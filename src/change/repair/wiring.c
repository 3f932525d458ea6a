#include "change/repair/wiring.h"

#include "base/path.h"
#include "change/repair/outward.h"
#include "change/repair/reuse.h"
#include "change/repair/route.h"
#include "platform/library.h"
#include "platform/loader/paths.h"
#include "platform/provider.h"
#include "wheel/requirement.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

#include <string.h>

static bool is_in_site(const char *member_name)
{
    return ws_scheme_is_site(ws_scheme_of(member_name, NULL));
}

/* The way between site-packages and the rest of an environment has Python's version in it. */
static bool check_crossing(const WsRoute *route, const char *library, GError **error)
{
    const char *dependent = route->part->member_name;
    if (is_in_site(dependent) == is_in_site(library))
        return true;
    const WsTree *tree = route->plan->tree;
    bool is_free_threaded = g_str_has_suffix(tree->wheel->name->tags[WS_TAG_ABI]->pdata[0], "t");
    if (tree->python_minor == 0 || is_free_threaded)
        return ws_refuse(
            error, &ws_rule_lib_missing,
            "%s needs %s, and no path leads from one to the other in every Python that "
            "takes this wheel; "
            "move both into the package",
            dependent, library);
    ws_plan_report(route->plan->repair->steps, &ws_rule_repair_caveat, NULL,
                   "%s reaches %s in a virtual environment, but .data has no fixed place in other "
                   "installations",
                   dependent, library);
    return true;
}

static bool reach(WsRoute *route, const char *folder, const char *library, GError **error)
{
    if (ws_route_reaches(route, folder))
        return true;
    if (!check_crossing(route, library, error))
        return false;
    g_autofree char *entry = ws_entry_between(route->part->folder, folder);
    if (strchr(entry, ':') || strchr(entry + 1, '$'))
        return ws_refuse(
            error, &ws_rule_lib_missing,
            "the folder of %s has : or $ in its name, which no search path can hold; rename it",
            library);
    ws_route_add(route, entry);
    return true;
}

static bool stays(const WsPart *part)
{
    return g_strcmp0(part->member_name, part->object->member_name) == 0;
}

static void warn_unless_required(const WsRepairPlan *plan, const WsObject *library)
{
    g_autofree char *project = ws_project_normalize(library->wheel->name->project);
    WS_EACH (const WsRequirement, requirement, plan->tree->requirements)
        if (g_str_equal(requirement->project, project))
            return;
    ws_plan_report(plan->repair->steps, &ws_rule_repair_caveat, NULL,
                   "%s is left to %s, which the wheel does not require; add it to the dependencies",
                   ws_path_base(library->path), library->wheel->name->project);
}

static void warn_of_rivals(const WsRoute *route, const WsDependency *dependency)
{
    g_autoptr(GPtrArray) namesakes =
        ws_tree_find_anywhere(route->plan->tree, dependency->name, false);
    WS_EACH (const WsObject, rival, namesakes) {
        if (!ws_plan_part(route->plan, rival) || ws_members_are_twins(rival, dependency->target))
            continue;
        ws_plan_report(route->plan->repair->steps, &ws_rule_repair_caveat, NULL,
                       "%s gets %s, though %s has that name too and differs; choose with --rpath, "
                       "or --remove one",
                       route->part->member_name, dependency->target->member_name,
                       rival->member_name);
        return;
    }
}

/* The system's copy serves if no other is found. Whether the wheel's is found through the file
 * above depends on the paths that a repair adds, so a second one would answer otherwise. */
static bool can_do_without_path(const WsRoute *route, const WsDependency *dependency)
{
    const WsObject *dependent = route->part->object;
    return ws_loader_promise(&route->plan->as_ordered, dependency->name) != WS_DEPENDENCY_MISSING &&
           !(dependent->wheel &&
             ws_find_copy_in_use(route->plan->tree, dependent, dependency->name));
}

/* LD_LIBRARY_PATH comes before a RUNPATH, and must not come before a bundled library. */
static bool is_exposed(const WsRoute *route, const WsPart *needed)
{
    return route->part->object->binary->runpath && !route->plan->repair->options->runpath &&
           (ws_part_is_bundled(needed) ||
            ws_sbom_lists(route->plan->orders->sbom, needed->member_name));
}

static const char *target_name(const WsRepairPlan *plan, const WsDependency *dependency)
{
    const WsPart *needed = ws_plan_part(plan, dependency->target);
    return needed ? needed->member_name : dependency->target->member_name;
}

static bool lead_to(WsRoute *route, const WsDependency *dependency, GError **error)
{
    const WsPart *needed = ws_plan_part(route->plan, dependency->target);
    const char *library = target_name(route->plan, dependency);
    route->is_rewritten |= needed && is_exposed(route, needed);
    if (needed && ws_route_finds(route, ws_path_base(library)))
        return true;
    if (needed && stays(needed))
        warn_of_rivals(route, dependency);
    return reach(route, needed ? needed->folder : dependency->target->origin, library, error);
}

static bool wire_link(WsRoute *route, const WsDependency *dependency, GError **error)
{
    WsPart *part = route->part;
    if (dependency->kind == WS_DEPENDENCY_DROPPED && !dependency->is_dlopen &&
        g_hash_table_insert(part->needs, dependency->name, NULL))
        ws_strings_add(part->changes, "no longer needs %s", dependency->name);
    if (dependency->kind != WS_DEPENDENCY_FOUND)
        return true;
    const WsPart *needed = ws_plan_part(route->plan, dependency->target);
    const char *library = target_name(route->plan, dependency);
    const char *name = ws_path_base(library);
    if (!needed)
        warn_unless_required(route->plan, dependency->target);
    else if (ws_part_is_bundled(part) && stays(needed) && !ws_library_is_hashed(library))
        ws_plan_note(route->plan->repair->steps, "keep", library, "%s takes it for %s",
                     ws_path_base(part->member_name), dependency->name);
    if (ws_entry_after_origin(dependency->name) && stays(part) && (!needed || stays(needed)) &&
        g_str_equal(ws_path_base(dependency->name), name))
        return true;
    if (!dependency->is_dlopen && !g_str_equal(dependency->name, name) &&
        g_hash_table_insert(part->needs, dependency->name, (char *)name))
        ws_strings_add(part->changes, "needs %s for %s", name, dependency->name);
    if (!g_str_equal(dependency->name, name) || !can_do_without_path(route, dependency))
        return lead_to(route, dependency, error);
    g_ptr_array_add(route->promised, (WsDependency *)dependency);
    return true;
}

/* Nothing tells which file opens a library of --add-lib, so each one that could gets a path to it.
 */
static bool wire_added(WsRoute *route, GError **error)
{
    const WsBinary *elf = route->part->object->binary;
    if (route->plan->repair->options->add_lib->len == 0 || elf->has_payload ||
        !is_in_site(route->part->member_name) || !ws_binary_imports(elf, "dlopen"))
        return true;
    WS_EACH (const WsPart, added, route->plan->parts)
        if (added->is_added)
            return reach(route, added->folder, added->member_name, error);
    return true;
}

static const WsDependency *find_provided_link(const WsPart *part)
{
    WS_EACH (const WsDependency, dependency, part->dependencies)
        if (dependency->kind == WS_DEPENDENCY_PROVIDED && !dependency->target &&
            !ws_provider_preloads(dependency->how))
            return dependency;
    return NULL;
}

static void wire_provided(WsRoute *route)
{
    const WsPart *part = route->part;
    const WsDependency *dependency = find_provided_link(part);
    if (!dependency || !is_in_site(part->member_name))
        return;
    g_autoptr(GPtrArray) folders = ws_find_outward_folders(route->plan, part);
    WS_EACH (const char, folder, folders) {
        g_autofree char *entry = ws_entry_between(part->folder, folder);
        if (!ws_route_reaches(route, folder))
            ws_route_add(route, entry);
    }
    if (folders->len == 0 && ws_library_is_cuda_toolkit(dependency->name) &&
        route->plan->repair->options->rpath->len == 0)
        ws_plan_report(route->plan->repair->steps, &ws_rule_repair_caveat, NULL,
                       "%s has no path to %s, which is left to a requirement; give that wheel in "
                       "--with, unless Python loads the library first",
                       part->member_name, dependency->name);
}

static bool wire_part(WsRoute *route, GError **error)
{
    WsPart *part = route->part;
    const WsBinary *elf = part->object->binary;
    route->is_rewritten = !stays(part);
    const char *name = ws_path_base(part->member_name);
    if (!stays(part) && !part->is_added &&
        (ws_part_is_bundled(part) || elf->kind != WS_BINARY_PROGRAM) &&
        g_strcmp0(elf->soname, name) != 0) {
        part->soname = g_strdup(name);
        ws_strings_add(part->changes, "SONAME %s", name);
    }
    WS_EACH (const WsDependency, dependency, part->dependencies)
        if (!wire_link(route, dependency, error))
            return false;
    if (!wire_added(route, error))
        return false;
    wire_provided(route);
    ws_route_add_typed(route);
    return true;
}

/* glibc passes no RUNPATH on, so to write one may cut a file off from the wheel's copy of a
 * promised library. A repair that writes none, as a second one, cuts nothing off. */
static bool breaks_inheritance(const WsRepairPlan *plan, const GArray *routes)
{
    if (!plan->repair->options->runpath || plan->tree->platform.libc == WS_LIBC_MUSL)
        return false;
    WS_EACH_IN_ARRAY (const WsRoute, route, routes)
        if (ws_route_is_written(route))
            return true;
    return false;
}

static bool lead_to_promised(WsRoute *route, GError **error)
{
    WS_EACH (const WsDependency, dependency, route->promised)
        if (!lead_to(route, dependency, error))
            return false;
    return true;
}

static bool finish_part(const WsRoute *route, GError **error)
{
    const WsRepairPlan *plan = route->plan;
    WsPart *part = route->part;
    const WsBinary *elf = part->object->binary;
    ws_route_finish(route);
    part->clears_stack = plan->repair->options->clear_execstack && elf->kind != WS_BINARY_PROGRAM &&
                         elf->needs_executable_stack;
    if (part->clears_stack)
        ws_strings_add(part->changes, "no executable stack");
    if (part->changes->len > 0 && g_strcmp0(plan->repair->options->patcher, "none") == 0)
        return ws_refuse(error, &ws_rule_lib_missing,
                         "%s must be edited (%s), and the patcher is none; leave out --patcher "
                         "and AUDITWHEEL_PATCHER",
                         part->member_name, (const char *)part->changes->pdata[0]);
    return true;
}

bool ws_plan_wire_parts(WsRepairPlan *plan, GError **error)
{
    g_autoptr(GHashTable) used_rpaths = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) routes = ws_array_new(sizeof(WsRoute), (GDestroyNotify)ws_route_clear);
    WS_EACH (WsPart, part, plan->parts) {
        WsRoute route = ws_route_start(plan, part, used_rpaths);
        g_array_append_val(routes, route);
    }
    WS_EACH_IN_ARRAY (WsRoute, route, routes)
        if (!wire_part(route, error))
            return false;
    bool needs_own_paths = breaks_inheritance(plan, routes);
    WS_EACH_IN_ARRAY (WsRoute, route, routes)
        if ((needs_own_paths && !lead_to_promised(route, error)) || !finish_part(route, error))
            return false;
    WS_EACH (const char, pair, plan->repair->options->rpath)
        if (!g_hash_table_contains(used_rpaths, pair))
            ws_plan_report(plan->repair->steps, &ws_rule_option_unused, NULL,
                           "--rpath %s matches no library or program", pair);
    return true;
}
