/* Plans --remove, and then --add. */
#pragma once

#include "change/options.h"
#include "change/plan.h"
#include "wheel/wheel.h"

typedef struct {
    const WsFileOptions *options;
    const char *input;     /* a folder of --add may hold the wheel itself, */
    const char *wheel_dir; /* and the output folder; both are left out */
    bool is_for_repair;    /* a second repair must not remove what the first bundled or moved */
} WsFilesRequest;

/* Comes before the scan, so that what is removed is never read. */
bool ws_plan_files(const WsWheel *wheel, const WsFilesRequest *request, WsPlan *plan,
                   GError **error);
