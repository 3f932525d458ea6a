/* The orders, as changes to where the loader's links lead. */
#pragma once

#include "repair/orders.h"

/* For a WsLoader, with the orders as its data. The first gives the wheel as it is, and the second
 * as it will be. */
void ws_redirect_as_built(const WsLoaded *user, WsLink *link, void *orders);
void ws_redirect_as_ordered(const WsLoaded *loaded, WsLink *link, void *data);
