/* Plans changes to Requires-Dist. */
#pragma once

#include "change/options.h"
#include "change/plan.h"
#include "wheel/wheel.h"

/* --remove-requirement, and then --add-requirement. */
bool ws_plan_requirements(const WsWheel *wheel, const WsRequirementOptions *options, WsPlan *plan,
                          GError **error);

/* Leaves the wheel with these values, a string list. The lines that it has already stay as they
 * are. */
bool ws_plan_requires_dist(const WsWheel *wheel, const GPtrArray *values, WsPlan *plan,
                           GError **error);

/* Does --remove-requirement match this project? */
bool ws_requirements_remove(const WsRequirementOptions *options, const char *project);
