/* --remove, and then --add. */
#pragma once

#include "edit/journal.h"
#include "settings/settings.h"
#include "wheel/wheel.h"

/* Comes before the scan, so that what is removed is never read. */
bool ws_edit_files(WsWheel *wheel, const WsSettings *settings, WsJournal *journal, GError **error);
