/* The refusal of a wheel that needs a library which cannot be found. */
#pragma once

#include "change/repair/plan.h"

bool ws_plan_require_found(const WsRepairPlan *plan, GError **error);
