#include "repair/redirect.h"

#include "loader/standin.h"
#include "platform/library.h"
#include "repair/reuse.h"

static bool is_companions(const WsOrders *orders, const WsObject *object)
{
    return object->wheel && object->wheel != orders->site->wheel;
}

static bool leads_outside(const WsLink *link)
{
    return link->kind == WS_LINK_MISSING ||
           (link->kind == WS_LINK_FOUND && link->target && !link->target->wheel);
}

static bool is_left_alone(const WsLink *link)
{
    return link->kind != WS_LINK_FOUND && link->kind != WS_LINK_PROVIDED &&
           link->kind != WS_LINK_MISSING;
}

static bool is_in_program(const WsLoaded *loaded)
{
    while (loaded->parent)
        loaded = loaded->parent;
    return loaded->object->binary->elf->is_program;
}

void ws_redirect_as_built(const WsLoaded *user, WsLink *link, void *orders)
{
    if (!leads_outside(link))
        return;
    if (is_companions(orders, user->object))
        link->kind = WS_LINK_EXCLUDED;
    /* A library takes these symbols from the interpreter that loads it. A program has none to take
     * them from, and a copy would not match the installed Python. */
    else if (ws_library_is_python(link->name))
        ws_link_set(link, is_in_program(user) ? WS_LINK_MISSING : WS_LINK_DROPPED, NULL, NULL);
}

static bool answers(const WsOrders *orders, const WsSupply *supply, const WsLink *link)
{
    if (supply->pattern)
        return (leads_outside(link) || link->kind == WS_LINK_PROVIDED) &&
               ws_orders_match(orders, supply->pattern, link->name, link->target);
    return g_str_equal(link->name, supply->file_name) ||
           g_str_equal(link->name, ws_object_soname(supply->object));
}

/* Of several copies in the wheel, a replacement takes the one that its predecessor took. A process
 * may have loaded the other by then, so each must be as good as the other. */
static WsObject *inherit_copy(const WsOrders *orders, const WsObject *user, const WsLink *link)
{
    const WsObject *predecessor = ws_orders_predecessor(orders, user);
    WsLink inherited = *link;
    inherited.target =
        predecessor ? ws_find_copy_in_use(orders->site, predecessor, link->name) : NULL;
    return inherited.target && ws_stands_in(inherited.target, user, link) &&
                   ws_stands_in(link->target, user, &inherited)
               ? inherited.target
               : link->target;
}

static WsObject *find_substitute(WsOrders *orders, const WsObject *user, const WsLink *link)
{
    if (link->target && link->target->wheel == orders->site->wheel) {
        WsObject *substitute = ws_orders_follow(orders, inherit_copy(orders, user, link));
        return substitute != link->target ? substitute : NULL;
    }
    if (is_left_alone(link))
        return NULL;
    WS_EACH_IN_ARRAY (WsSupply, supply, orders->supplies) {
        if (supply->object != user && answers(orders, supply, link)) {
            ws_supply_note_displaced(supply, link->target ? link->target->path : link->name);
            return supply->object;
        }
    }
    if (!leads_outside(link) || link->is_dlopen)
        return NULL;
    g_autoptr(GPtrArray) copies = ws_copies_find(orders->copies, link->name, link->target);
    WS_EACH (WsObject, copy, copies)
        if (copy != user && ws_stands_in(copy, user, link))
            return ws_orders_follow(orders, copy);
    return NULL;
}

void ws_redirect_as_ordered(const WsLoaded *loaded, WsLink *link, void *data)
{
    WsOrders *orders = data;
    const WsObject *user = loaded->object;
    ws_redirect_as_built(loaded, link, orders);
    if (is_companions(orders, user))
        return;
    if (!g_hash_table_lookup(orders->successors, link->target) &&
        ws_orders_drop(orders, link->name, link->target)) {
        link->kind = WS_LINK_DROPPED;
        return;
    }
    WsObject *substitute = find_substitute(orders, user, link);
    if (substitute && substitute != user)
        ws_link_set(link, WS_LINK_FOUND, substitute, "as ordered");
}
