/* Turns a repair's parts into operations. */
#pragma once

#include "change/repair/plan.h"

void ws_plan_apply(const WsRepairPlan *plan);
