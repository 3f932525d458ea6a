/* The way to libraries that are left to a requirement. Its wheel was not examined, so all that
 * tells where they lie is the search paths that led there before the repair. */
#pragma once

#include "change/repair/plan.h"

/* Installed folders, such as site-packages/nvidia/cublas/lib, as a string list: from the part's own
 * path, or else from that of the member that it replaces, or of the nearest file above it. */
GPtrArray *ws_find_outward_folders(const WsRepairPlan *plan, const WsPart *part);
