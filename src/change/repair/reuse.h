/* Finds the copy of a library that the wheel has already. */
#pragma once

#include "change/sbom.h"
#include "platform/loader/load.h"

/* An index of the members that an earlier repair, by any tool, bundled under a hashed name. */
GHashTable *ws_copies_new(const WsTree *tree, const WsSbom *sbom);

/* Lends those of the library that is needed by `name`. `source` is its file in the root, or NULL.
 */
GPtrArray *ws_copies_find(GHashTable *copies, const char *name, const WsObject *source);

/* Of the members that have this SONAME or file name, the one that `member` needs and that its own
 * search path leads to; or NULL. */
WsObject *ws_find_copy_in_use(const WsTree *tree, const WsObject *member, const char *name);
