/* The planners other than those of repair/, in the order in which they are called. */
#pragma once

#include "change/options.h"
#include "change/plan.h"
#include "wheel/wheel.h"

/* For a wheel that was just opened. */
bool ws_wheel_require_unambiguous(const WsWheel *wheel, GError **error);

typedef struct {
    const WsFileOptions *options;
    const char *input;     /* a folder of --add may hold the wheel itself, */
    const char *wheel_dir; /* and the output folder; both are left out */
    bool is_for_repair;    /* a second repair must not remove what the first bundled or moved */
} WsFilesRequest;

/* --remove, and then --add. Comes before the scan, so that what is removed is never read. */
bool ws_plan_files(const WsWheel *wheel, const WsFilesRequest *request, WsPlan *plan,
                   GError **error);

/* For a scanned wheel. Once this is carried out, every member can be sealed. */
bool ws_plan_tidy(const WsWheel *wheel, WsPlan *plan, GError **error);

/* Will the result claim other tags than the input? It also does if the file was renamed to a tag
 * that WHEEL lacks. */
bool ws_identity_changes_tags(const WsWheel *wheel, const WsNameOptions *options);

bool ws_plan_identity(const WsWheel *wheel, const WsNameOptions *options, WsPlan *plan,
                      GError **error);
