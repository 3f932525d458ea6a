/* The parts of one release of cuDNN or nvrtc lie together, and work only with each other. */
#pragma once

#include "change/repair/context.h"

/* Lends the other parts that lie beside a file of the root. A newer release may open some that no
 * table knows, so these go by their names. */
GPtrArray *ws_family_siblings(const WsRepair *repair, const WsObject *library, GError **error);
