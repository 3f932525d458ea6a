/* Gives each part of a plan its place in the wheel. */
#pragma once

#include "change/repair/plan.h"

/* Also hashes the files that are to be bundled, and refuses those of --forbid-source. */
bool ws_plan_name_parts(WsRepairPlan *plan, GError **error);
