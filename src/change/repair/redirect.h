/* The orders, as changes to where the loader's links lead. */
#pragma once

#include "change/repair/orders.h"

/* For a WsLoader, with the orders as its data. The first gives the wheel as it is, and the second
 * as it will be. */
void ws_redirect_as_built(const WsMapEntry *dependent, WsDependency *dependency, void *orders);
void ws_redirect_as_ordered(const WsMapEntry *loaded, WsDependency *dependency, void *data);
