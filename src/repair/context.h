/* What every step of one wheel's repair works with. */
#pragma once

#include "base/list.h"
#include "base/work.h"
#include "edit/journal.h"
#include "loader/root.h"
#include "settings/settings.h"
#include "wheel/wheel.h"

typedef struct {
    WsWheel *wheel;
    const WsSettings *settings;
    const GPtrArray *companions; /* WsWheel */
    WsRoot *root;
    const WsWork *work;
    WsJournal *journal;
    GPtrArray *excluded; /* strings: gains the names of the libraries that --exclude leaves out */
    WsPlatform platform; /* at the level of --plat, or at none */
} WsRepair;
