/* --drop, --replace, --add-lib and --dedupe, as changes to where the loader's links lead. */
#pragma once

#include "loader/load.h"
#include "repair/context.h"
#include "repair/sbom.h"

/* A library that the user named. */
typedef struct {
    WsObject *object;
    char *pattern;               /* of --replace; else NULL */
    char *file_name;             /* of --add-lib; else NULL */
    bool is_implied;             /* by the replacement of its family */
    char *displaced;             /* the first library that it has taken the place of, or NULL */
    const WsObject *predecessor; /* that library, if it is a member */
} WsSupply;

typedef struct {
    const WsRepair *repair;
    const WsSite *site;
    GArray *supplies;       /* WsSupply */
    GHashTable *successors; /* a member's WsObject to the one in its place, or to NULL */
    GHashTable *used_drops; /* a set of patterns */
    WsSbom *sbom;
} WsOrders;

WsOrders *ws_orders_new(const WsRepair *repair, const WsSite *site, const char *lib_dir,
                        GError **error);
void ws_orders_free(WsOrders *orders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsOrders, ws_orders_free)

/* What stands for a file afterwards: itself, its successor, or NULL if it is dropped. */
WsObject *ws_orders_follow(const WsOrders *orders, WsObject *object);

/* The file with this SONAME that --replace or --add-lib brings, or NULL. */
const WsObject *ws_orders_supply(const WsOrders *orders, const char *soname);

/* The first member that this file takes the place of, or NULL. */
const WsObject *ws_orders_predecessor(const WsOrders *orders, const WsObject *file);

/* For a WsLoader, with the orders as its data. The first gives the wheel as it is, and the second
 * as it will be. */
void ws_redirect_as_built(const WsLoaded *user, WsLink *link, void *orders);
void ws_redirect_as_ordered(const WsLoaded *loaded, WsLink *link, void *orders);

/* Once all is loaded: refuses a --replace that matched nothing, and warns of such a --drop. */
bool ws_orders_require_matches(const WsOrders *orders, GError **error);
