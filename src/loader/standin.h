/* Whether one library can do the work of another. */
#pragma once

#include "loader/load.h"

/* Has `other` all that `user` takes from the link's target? Without a target, only the versioned
 * symbols are known to come from there. */
bool ws_stands_in(const WsObject *other, const WsObject *user, const WsLink *link);

/* The first version that `user` needs from `name` and that `library` does not define, or NULL. */
const char *ws_find_lacking_version(const WsElf *user, const char *name, const WsElf *library);
