/* The planner of `shrink`. It looks at the wheel alone, and does only the steps that are named. */
#pragma once

#include "change/options.h"
#include "change/plan.h"
#include "check/options.h"
#include "wheel/wheel.h"

typedef struct {
    const WsWheel *wheel; /* scanned, with its binaries kept and the paths in them */
    const WsShrinkOptions *options;
    const WsRepairOptions *shared; /* for the steps that `repair` has too */
    const WsCheckOptions *rules;
    const GPtrArray *companions; /* WsWheel */
} WsShrinkRequest;

/* What each entry point of a wheel loads. */
typedef struct WsLoading WsLoading;
void ws_loading_free(WsLoading *loading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsLoading, ws_loading_free)

/* Appends the operations of all steps but --remove. If that merges libraries, *before is set, for
 * ws_loading_verify() once the operations are executed. */
bool ws_plan_shrink(const WsShrinkRequest *request, WsPlan *plan, WsLoading **before,
                    GError **error);
bool ws_loading_verify(const WsLoading *before, const WsShrinkRequest *request, GError **error);
