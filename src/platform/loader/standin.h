/* Whether one library can do the work of another. */
#pragma once

#include "platform/loader/load.h"

/* Has `other` all that `user` takes from the link's target? Without a target, only the versioned
 * symbols are known to come from there. */
bool ws_stands_in(const WsObject *other, const WsObject *dependent, const WsDependency *dependency);

/* The first version that `user` needs from `name` and that `library` does not define, or NULL. */
const char *ws_find_lacking_version(const WsBinary *dependent, const char *name,
                                    const WsBinary *library);
