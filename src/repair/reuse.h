/* Finds the copy of a library that the wheel has already. */
#pragma once

#include "loader/load.h"
#include "repair/sbom.h"

/* Is this member, by its hashed name or the SBOM, an earlier repair's copy of the library that the
 * link asks for? */
bool ws_is_bundled_copy(const WsSbom *sbom, const WsObject *copy, const WsLink *link);

/* NULL unless there is one that has all that `user` takes from the library. */
WsObject *ws_find_bundled_copy(const WsSbom *sbom, const WsSite *site, const WsObject *user,
                               const WsLink *link);

/* Of the members that have this SONAME or file name, the one that `member` needs and that its own
 * search path leads to; or NULL. */
WsObject *ws_find_copy_in_use(const WsSite *site, const WsObject *member, const char *name);
