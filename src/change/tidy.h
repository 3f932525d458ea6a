/* Mends what is only irregular in a wheel, and refuses what is ambiguous or damaged. */
#pragma once

#include "base/work.h"
#include "change/journal.h"
#include "wheel/wheel.h"

/* For a wheel that was just opened. */
bool ws_edit_require_unambiguous(const WsWheel *wheel, GError **error);

/* For a scanned one. Afterwards every member can be sealed. */
bool ws_edit_tidy(WsWheel *wheel, WsJournal *journal, GError **error);
