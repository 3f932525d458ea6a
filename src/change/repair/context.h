/* What every step of one wheel's repair works with. */
#pragma once

#include "base/list.h"
#include "base/text.h"
#include "base/work.h"
#include "change/options.h"
#include "change/plan.h"
#include "check/options.h"
#include "platform/loader/root.h"
#include "wheel/wheel.h"

typedef struct {
    WsWheel *wheel;
    const WsRepairOptions *options;
    const WsCheckOptions *rules;
    bool verbose;
    const GPtrArray *companions; /* WsWheel */
    WsRoot *root;
    const WsWork *work;
    WsPlan *steps;
    GPtrArray *excluded; /* strings: gains the names of the libraries that --exclude leaves out */
    WsPlatform platform; /* at the level of --plat, or at none */
} WsRepair;
