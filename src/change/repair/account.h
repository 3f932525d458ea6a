/* Plans which libraries come, go and are left out, and why. */
#pragma once

#include "change/repair/plan.h"

/* Before `part` is put in the wheel under `name`. */
WsOperation *ws_account_for_bundled(const WsRepairPlan *plan, const WsPart *part, const char *name);

void ws_account_for_removed(const WsRepairPlan *plan, WsObject *member);

/* The libraries that were needed, and that the wheel neither had nor gets. */
void ws_account_for_absent(const WsRepairPlan *plan);
