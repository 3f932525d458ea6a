/* One pattern of --remove. It is matched against the names as they are: a guess could lose a file.
 */
#pragma once

#include "change/journal.h"
#include "wheel/wheel.h"

/* Takes a member that `spared` lists only by its whole name; `spared` may be NULL. */
bool ws_edit_remove(WsWheel *wheel, const char *text, const GPtrArray *spared, WsJournal *journal,
                    GError **error);
