/* Carries out a plan on the wheel's members, in memory. */
#pragma once

#include "change/repair/plan.h"

bool ws_plan_apply(const WsPlan *plan, GError **error);
