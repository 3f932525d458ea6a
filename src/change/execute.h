/* The one executor. Nothing else changes a wheel between opening and sealing it. */
#pragma once

#include "base/work.h"
#include "change/options.h"
#include "change/plan.h"
#include "platform/loader/sysroot.h"
#include "wheel/wheel.h"

typedef struct {
    const WsWork *work;
    const WsRepairOptions *options; /* how to strip */
    const WsSysroot *root; /* whose packages own the bundled libraries; NULL if there are none */
} WsExecutor;

/* Carries out, in memory and in order, the operations that have not been yet: one stage. It appends
 * what follows from them, such as the SBOM, and leaves the members sorted. */
bool ws_plan_execute(WsPlan *plan, WsWheel *wheel, const WsExecutor *executor, GError **error);
