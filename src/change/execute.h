/* The one executor. Nothing else changes a wheel between opening and sealing it. */
#pragma once

#include "base/work.h"
#include "change/options.h"
#include "change/plan.h"
#include "platform/loader/sysroot.h"
#include "wheel/wheel.h"

/* A file for beside the wheel. */
typedef struct {
    char *path;
    WsContent *content;
    bool has_only_symbols; /* so it must not replace one that an earlier run saved */
} WsDebugFile;

GArray *ws_debug_files_new(void);

typedef struct {
    const WsWork *work;
    const WsRepairOptions *options; /* how to strip */
    const WsSysroot *root; /* whose packages own the bundled libraries; NULL if there are none */
    GArray *debug_files;   /* WsDebugFile, which it adds to; NULL if none are to be made */
    GHashTable *repack_cache;
} WsExecutor;

/* Carries out, in memory and in order, the operations that have not been yet: one stage. It appends
 * what follows from them, such as the SBOM, and leaves the members sorted. */
bool ws_plan_execute(WsPlan *plan, WsWheel *wheel, const WsExecutor *executor, GError **error);
