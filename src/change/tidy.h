/* Plans to mend what is only irregular in a wheel, and refuses what is ambiguous or damaged. */
#pragma once

#include "change/plan.h"
#include "wheel/wheel.h"

/* For a wheel that was just opened. */
bool ws_wheel_require_unambiguous(const WsWheel *wheel, GError **error);

/* For a scanned one. Once this is carried out, every member can be sealed. */
bool ws_plan_tidy(const WsWheel *wheel, WsPlan *plan, GError **error);
