/* The one executor. Nothing else changes a wheel between opening and sealing it. */
#pragma once

#include "change/rewrite.h"

/* Carries out, in memory and in order, the operations that have not been yet: one stage. It appends
 * what follows from them, such as the SBOM, and leaves the members sorted. */
bool ws_plan_execute(WsPlan *plan, WsWheel *wheel, const WsExecutor *executor, GError **error);
