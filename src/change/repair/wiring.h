/* Decides each part's edit: the names that it needs, and a search path that finds them with no
 * help from the file that loads it. A member that has both already is left alone. */
#pragma once

#include "change/repair/plan.h"

bool ws_plan_wire_parts(WsRepairPlan *plan, GError **error);
