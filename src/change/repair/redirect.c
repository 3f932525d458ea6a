#include "change/repair/redirect.h"

#include "change/repair/reuse.h"
#include "platform/library.h"
#include "platform/loader/standin.h"

static bool is_companions(const WsOrders *orders, const WsObject *object)
{
    return object->wheel && object->wheel != orders->tree->wheel;
}

static bool leads_outside(const WsDependency *dependency)
{
    return dependency->kind == WS_DEPENDENCY_MISSING ||
           (dependency->kind == WS_DEPENDENCY_FOUND && dependency->target &&
            !dependency->target->wheel);
}

static bool is_left_alone(const WsDependency *dependency)
{
    return dependency->kind != WS_DEPENDENCY_FOUND && dependency->kind != WS_DEPENDENCY_PROVIDED &&
           dependency->kind != WS_DEPENDENCY_MISSING;
}

static bool is_in_program(const WsMapEntry *loaded)
{
    while (loaded->parent)
        loaded = loaded->parent;
    return loaded->object->binary->kind == WS_BINARY_PROGRAM;
}

void ws_redirect_as_built(const WsMapEntry *dependent, WsDependency *dependency, void *orders)
{
    if (!leads_outside(dependency))
        return;
    if (is_companions(orders, dependent->object))
        dependency->kind = WS_DEPENDENCY_EXCLUDED;
    /* A library takes these symbols from the interpreter that loads it. A program has none to take
     * them from, and a copy would not match the installed Python. */
    else if (ws_library_is_python(dependency->name))
        ws_link_set(dependency,
                    is_in_program(dependent) ? WS_DEPENDENCY_MISSING : WS_DEPENDENCY_DROPPED, NULL,
                    NULL);
}

static bool answers(const WsOrders *orders, const WsSupply *supply, const WsDependency *dependency)
{
    if (supply->pattern)
        return (leads_outside(dependency) || dependency->kind == WS_DEPENDENCY_PROVIDED) &&
               ws_orders_match(orders, supply->pattern, dependency->name, dependency->target);
    return g_str_equal(dependency->name, supply->file_name) ||
           g_str_equal(dependency->name, ws_object_soname(supply->object));
}

/* Of several copies in the wheel, a replacement takes the one that its predecessor took. A process
 * may have loaded the other by then, so each must be as good as the other. */
static WsObject *inherit_copy(const WsOrders *orders, const WsObject *dependent,
                              const WsDependency *dependency)
{
    const WsObject *predecessor = ws_orders_predecessor(orders, dependent);
    WsDependency inherited = *dependency;
    inherited.target =
        predecessor ? ws_find_copy_in_use(orders->tree, predecessor, dependency->name) : NULL;
    return inherited.target && ws_stands_in(inherited.target, dependent, dependency) &&
                   ws_stands_in(dependency->target, dependent, &inherited)
               ? inherited.target
               : dependency->target;
}

static WsObject *find_substitute(WsOrders *orders, const WsObject *dependent,
                                 const WsDependency *dependency)
{
    if (dependency->target && dependency->target->wheel == orders->tree->wheel) {
        WsObject *substitute =
            ws_orders_follow(orders, inherit_copy(orders, dependent, dependency));
        return substitute != dependency->target ? substitute : NULL;
    }
    if (is_left_alone(dependency))
        return NULL;
    WS_EACH_IN_ARRAY (WsSupply, supply, orders->supplies) {
        if (supply->object != dependent && answers(orders, supply, dependency)) {
            ws_supply_note_displaced(supply, dependency->target ? dependency->target->path
                                                                : dependency->name);
            return supply->object;
        }
    }
    if (!leads_outside(dependency) || dependency->is_dlopen)
        return NULL;
    g_autoptr(GPtrArray) copies =
        ws_copies_find(orders->copies, dependency->name, dependency->target);
    WS_EACH (WsObject, copy, copies)
        if (copy != dependent && ws_stands_in(copy, dependent, dependency))
            return ws_orders_follow(orders, copy);
    return NULL;
}

void ws_redirect_as_ordered(const WsMapEntry *loaded, WsDependency *dependency, void *data)
{
    WsOrders *orders = data;
    const WsObject *dependent = loaded->object;
    ws_redirect_as_built(loaded, dependency, orders);
    if (is_companions(orders, dependent))
        return;
    if (!g_hash_table_lookup(orders->successors, dependency->target) &&
        ws_orders_drop(orders, dependency->name, dependency->target)) {
        dependency->kind = WS_DEPENDENCY_DROPPED;
        return;
    }
    WsObject *substitute = find_substitute(orders, dependent, dependency);
    if (substitute && substitute != dependent)
        ws_link_set(dependency, WS_DEPENDENCY_FOUND, substitute, "as ordered");
}
