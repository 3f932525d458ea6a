/* Plans a wheel's name, version and tags, which stand in several places and must change together.
 */
#pragma once

#include "change/options.h"
#include "change/plan.h"
#include "wheel/wheel.h"

/* Will the result claim other tags than the input? It also does if the file was renamed to a tag
 * that WHEEL lacks. */
bool ws_identity_changes_tags(const WsWheel *wheel, const WsNameOptions *options);

bool ws_plan_identity(const WsWheel *wheel, const WsNameOptions *options, WsPlan *plan,
                      GError **error);
