/* The planner of `repair`. One invariant decides: each entry point loads the same libraries, in the
 * same order, as the input does on this machine, except where the user ordered otherwise.
 * docs/repair.md says what that means for a user, and steps.h how it is done. */
#pragma once

#include "base/work.h"
#include "change/options.h"
#include "change/plan.h"
#include "check/options.h"
#include "platform/loader/sysroot.h"

typedef struct {
    const WsWheel *wheel; /* scanned, with the paths in its binaries */
    const WsRepairOptions *options;
    const WsCheckOptions *rules;
    const WsRequirementOptions *requirements; /* which have been carried out */
    const GPtrArray *companions;              /* WsWheel */
    const GPtrArray *donors; /* WsWheel: those of --bundle-from, scanned like `wheel` */
    WsSysroot *sysroot;
    const WsWork *work;
    bool verbose;
    WsPlatform platform; /* at the level of --plat, or at none */
} WsRepairRequest;

typedef struct WsRepair WsRepair;

/* Sets request->platform. */
bool ws_repair_choose_platform(WsRepairRequest *request, GError **error);

/* purelib and platlib are different folders on some systems, and binaries belong in the second. */
void ws_plan_platlib(const WsRepairRequest *request, WsPlan *plan);

/* Finds out which libraries the wheel is to have. What it has to say goes to `plan`. */
WsRepair *ws_repair_new(const WsRepairRequest *request, WsPlan *plan, GError **error);
void ws_repair_free(WsRepair *repair);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRepair, ws_repair_free)

/* A wheel that has only facts: those of the binaries that it is to have. A library that is to be
 * bundled is named by its path on this machine. */
WsWheel *ws_repair_preview(const WsRepair *repair);

/* The patterns of --exclude, and the names of the libraries that they matched by their paths. */
const GPtrArray *ws_repair_excluded(const WsRepair *repair);

/* Appends the operations that bundle, remove, move and relink. */
bool ws_plan_libraries(WsRepair *repair, GError **error);

/* Has this pattern, one of the very strings in the options, matched anything so far? */
bool ws_repair_has_used(const WsRepair *repair, const char *pattern);

/* Once those are executed: holds the wheel's binaries, as they now are, to the invariant. */
bool ws_repair_verify(WsRepair *repair, GError **error);

/* Appends the wheel's new name. One that does not reach --plat, or any tag, is refused. */
bool ws_plan_tags(const WsRepairRequest *request, WsPlan *plan, GError **error);
