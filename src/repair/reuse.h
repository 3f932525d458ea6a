/* Finds the copy of a library that an earlier repair put in the wheel, under a hashed name. */
#pragma once

#include "loader/load.h"

/* Is this member, by its name, such a copy of the library that the link asks for? */
bool ws_is_bundled_copy(const WsObject *copy, const WsLink *link);

/* NULL unless there is one that has all that `user` takes from the library. */
WsObject *ws_find_bundled_copy(const WsSite *site, const WsObject *user, const WsLink *link);
