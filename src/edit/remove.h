/* One pattern of --remove. */
#pragma once

#include "edit/journal.h"
#include "edit/places.h"

/* Takes a member that `spared` lists only by its whole name; `spared` may be NULL. */
bool ws_edit_remove(WsWheel *wheel, const WsPlaces *places, const char *typed,
                    const GPtrArray *spared, WsJournal *journal, GError **error);
