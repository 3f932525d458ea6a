/* The invariant of every repair: each strong symbol that resolved before still resolves after. */
#pragma once

#include "change/repair/plan.h"

/* Where the old library cannot be found there is no "before", and what nothing provides now is
 * only a caveat. */
bool ws_plan_check_symbols(const WsRepairPlan *plan, GError **error);
