/* A wheel's name, version and tags, which stand in several places and must change together. */
#pragma once

#include "change/journal.h"
#include "change/options.h"
#include "wheel/wheel.h"

/* Will the options change the tags in the file name, which are the ones that installers heed? */
bool ws_edit_will_retag(const WsWheel *wheel, const WsNameOptions *options);

/* Applies the options of `reseal` to wheel->name, and then does as ws_edit_follow_name(). */
bool ws_edit_identity(WsWheel *wheel, const WsNameOptions *options, WsJournal *journal,
                      GError **error);

/* Brings the file name, WHEEL and the spelling of .dist-info and .data into line with wheel->name.
 * It also stores any edit that was made to wheel->wheel_file. */
bool ws_edit_follow_name(WsWheel *wheel, WsJournal *journal, GError **error);
