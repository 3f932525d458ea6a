/* The platform that a repair aims at, and the tags that its result gets. */
#pragma once

#include "change/repair/context.h"

bool ws_repair_choose_platform(WsRepair *repair, GError **error);

/* Plans the new name. A wheel that does not earn --plat, or any tag, is refused. */
bool ws_repair_retag(const WsRepair *repair, GError **error);
