/* --remove, and then --add. */
#pragma once

#include "change/journal.h"
#include "change/options.h"
#include "wheel/wheel.h"

/* Comes before the scan, so that what is removed is never read. --remove takes a member that
 * `spared` lists only by its whole name; `spared` may be NULL. */
bool ws_edit_files(WsWheel *wheel, const WsFileOptions *options, const char *wheel_dir,
                   const char *temp_dir, const GPtrArray *spared, WsJournal *journal,
                   GError **error);
