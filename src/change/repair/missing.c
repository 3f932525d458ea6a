#include "change/repair/missing.h"

#include "platform/library.h"

static char *list_places(const WsRepairPlan *plan, const WsDependency *dependency)
{
    const WsRepairOptions *options = plan->repair->options;
    g_autoptr(GPtrArray) places = ws_strings_new();
    WS_EACH (const char, place, dependency->tried) {
        bool is_usual = !plan->repair->verbose && !options->ldpaths &&
                        ws_strings_contain(plan->as_ordered.late_folders, place);
        ws_strings_add_once(places, is_usual ? "the system's folders" : place);
    }
    return ws_strings_join(places, ", ");
}

static bool refuse_missing(const WsRepairPlan *plan, const WsPart *dependent,
                           const WsDependency *dependency, const GPtrArray *others, GError **error)
{
    g_autofree char *chain = ws_map_entry_chain(dependent->loaded);
    if (ws_library_is_python(dependency->name))
        return ws_refuse(error, &ws_rule_lib_missing,
                         "the program %s needs %s, which many builds of Python lack; link it "
                         "statically, or --exclude it",
                         chain, dependency->name);
    g_autofree char *tried = list_places(plan, dependency);
    g_autofree char *also = ws_strings_summarize(others, 6);
    return ws_refuse(
        error, &ws_rule_lib_missing,
        "%s %s %s, which cannot be found (tried: %s)%s%s; give its folder in "
        "--library-path, its wheel in --with, or --exclude it if the user's system has it",
        chain, dependency->is_dlopen ? "opens" : "needs", dependency->name,
        *tried ? tried : "no folder", others->len ? ", nor can " : "", also);
}

bool ws_plan_require_found(const WsRepairPlan *plan, GError **error)
{
    const WsPart *first_user = NULL;
    const WsDependency *first = NULL;
    g_autoptr(GPtrArray) others = ws_strings_new();
    WS_EACH (const WsPart, part, plan->parts) {
        WS_EACH (const WsDependency, dependency, part->dependencies) {
            if (dependency->kind == WS_DEPENDENCY_MISSING && !first) {
                first_user = part;
                first = dependency;
            } else if (dependency->kind == WS_DEPENDENCY_MISSING &&
                       !g_str_equal(dependency->name, first->name)) {
                g_ptr_array_add(others, g_strdup(dependency->name));
            }
        }
    }
    ws_strings_remove_repeats(others);
    return !first || refuse_missing(plan, first_user, first, others, error);
}
