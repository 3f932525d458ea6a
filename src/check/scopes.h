/* Which library defines which C++ namespace, as far as mangled names tell. */
#pragma once

#include "platform/loader/load.h"

/* One library's part in one scope. */
typedef struct {
    const WsObject *object;
    guint count; /* of its strong exports there */
    bool uses_cxx11_abi;
} WsScopeShare;

/* Remembers the shares of each library that it has been asked about. */
GHashTable *ws_scopes_new(void);

/* Lends the largest share that a file of the load has in the symbol's outermost scope. NULL if
 * there is none, or if `user` has one itself. */
const WsScopeShare *ws_scopes_find_owner(GHashTable *scopes, const WsLinkMap *map,
                                         const WsObject *dependent, const char *symbol);

bool ws_symbol_uses_cxx11_abi(const char *name);
