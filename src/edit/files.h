/* --remove, and then --add. */
#pragma once

#include "edit/journal.h"
#include "settings/settings.h"
#include "wheel/wheel.h"

/* Comes before the scan, so that what is removed is never read. --remove takes a member that
 * `spared` lists only by its whole name; `spared` may be NULL. */
bool ws_edit_files(WsWheel *wheel, const WsSettings *settings, const GPtrArray *spared,
                   WsJournal *journal, GError **error);
