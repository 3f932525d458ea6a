/* What --drop, --replace, --add-lib and --dedupe mean for each library of the wheel. */
#pragma once

#include "change/repair/supplies.h"
#include "change/sbom.h"
#include "platform/loader/load.h"

typedef struct {
    const WsRepair *repair;
    const WsTree *tree;
    GArray *supplies;       /* WsSupply */
    GHashTable *successors; /* a member's WsObject to the one in its place, or to NULL */
    GHashTable *used_drops; /* a set of patterns */
    WsSbom *sbom;
    GHashTable *copies; /* from ws_copies_new() */
} WsOrders;

WsOrders *ws_orders_new(const WsRepair *repair, const WsTree *tree, const char *lib_dir,
                        GError **error);
void ws_orders_free(WsOrders *orders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsOrders, ws_orders_free)

/* What stands for a file afterwards: itself, its successor, or NULL if it is dropped. */
WsObject *ws_orders_follow(const WsOrders *orders, WsObject *object);

/* The first member that this file takes the place of, or NULL. */
const WsObject *ws_orders_predecessor(const WsOrders *orders, const WsObject *file);

/* Does a LIB pattern match a library, by the name that it is needed by or by any that its file has
 * had? `object` may be NULL. The second tries each --drop, and notes those that match. */
bool ws_orders_match(const WsOrders *orders, const char *pattern, const char *name,
                     const WsObject *object);
bool ws_orders_drop(WsOrders *orders, const char *name, const WsObject *object);

/* Once all is loaded: refuses a --replace that matched nothing, and warns of such a --drop. */
bool ws_orders_require_matches(const WsOrders *orders, GError **error);
