#include "change/repair/account.h"

#include "base/hash.h"
#include "base/path.h"
#include "platform/library.h"

/* Below --sysroot as it was typed. */
static char *spell_source(const WsRepair *repair, const char *path)
{
    const char *sysroot = repair->options->sysroot;
    const char *below = sysroot ? ws_path_below(path, ws_root_prefix(repair->root)) : NULL;
    return below ? g_build_filename(sysroot, below, NULL) : g_strdup(path);
}

static const char *find_displaced(const WsRepairPlan *plan, const WsPart *part)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, plan->orders->supplies)
        if (supply->object == part->object && supply->pattern && supply->displaced)
            return supply->displaced;
    return NULL;
}

WsOperation *ws_account_for_bundled(const WsRepairPlan *plan, const WsPart *part, const char *name)
{
    const WsRepair *repair = plan->repair;
    const char *displaced = find_displaced(plan, part);
    const WsMapEntry *parent = part->loaded->parent;
    const WsPart *dependent = parent ? ws_plan_part(plan, parent->object) : NULL;
    g_autofree char *reason = NULL;
    if (displaced && !g_str_equal(displaced, name)) {
        g_autofree char *old = spell_source(repair, displaced);
        reason = g_strconcat("instead of ", old, NULL);
    } else if (dependent && dependent->member_name) {
        reason = g_strconcat("for ", ws_path_base(dependent->member_name), NULL);
    }
    const char *kind = displaced || ws_wheel_find(repair->wheel, name) ? "replace" : "bundle";
    WsOperation *action =
        ws_plan_add(repair->steps, WS_OP_ADD, kind, name, "%s", reason ? reason : "");
    action->source = spell_source(repair, part->object->path);
    return action;
}

void ws_account_for_removed(const WsRepairPlan *plan, WsObject *member)
{
    WsPlan *steps = plan->repair->steps;
    const WsObject *successor = ws_orders_follow(plan->orders, member);
    const WsPart *heir = ws_plan_part(plan, successor);
    if (heir && heir->member_name)
        ws_plan_add(steps, WS_OP_REMOVE, "remove", member->member_name, "%s takes its place",
                    heir->member_name);
    else if (!successor)
        ws_plan_add(steps, WS_OP_REMOVE, "drop", member->member_name, "%s", "");
    else
        ws_plan_add(steps, WS_OP_REMOVE, "remove", member->member_name, "nothing needs it now");
}

/* NULL if there is nothing to tell. */
static const char *name_provider(const WsDependency *dependency)
{
    switch (dependency->kind) {
    case WS_DEPENDENCY_PROVIDED:
        return dependency->how;
    case WS_DEPENDENCY_DRIVER:
        return "the GPU driver";
    case WS_DEPENDENCY_EXCLUDED:
        return "the user's system";
    case WS_DEPENDENCY_DROPPED:
        return ws_library_is_python(dependency->name) ? "the interpreter" : NULL;
    default:
        return NULL;
    }
}

void ws_account_for_absent(const WsRepairPlan *plan)
{
    WsPlan *steps = plan->repair->steps;
    g_autoptr(GHashTable) told = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsPart, part, plan->parts) {
        WS_EACH (const WsDependency, dependency, part->dependencies) {
            const char *provider = name_provider(dependency);
            bool was_member = dependency->target && dependency->target->wheel == plan->tree->wheel;
            if (provider && g_hash_table_add(told, dependency->name))
                ws_plan_note(steps, "leave", NULL, "%s to %s", dependency->name, provider);
            else if (dependency->kind == WS_DEPENDENCY_DROPPED && !was_member &&
                     g_hash_table_add(told, dependency->name))
                ws_plan_note(steps, "drop", NULL, "%s", dependency->name);
        }
    }
}
