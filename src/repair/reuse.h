/* Finds the copy of a library that an earlier repair put in the wheel, under a hashed name. */
#pragma once

#include "loader/load.h"

/* NULL unless there is one that has all that `user` takes from the library. */
WsObject *ws_find_bundled_copy(const WsSite *site, const WsObject *user, const WsLink *link);

/* The first version that `user` needs from `name` and that `library` does not define, or NULL. */
const char *ws_find_lacking_version(const WsElf *user, const char *name, const WsElf *library);
