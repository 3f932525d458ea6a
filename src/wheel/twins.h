/* What the scan has found out about large members, for other wheels that have the very same ones.
 * The wheels for one platform share their bundled libraries. Thread-safe. */
#pragma once

#include "wheel/wheel.h"

typedef struct WsTwins WsTwins;

WsTwins *ws_twins_new(void);
void ws_twins_free(WsTwins *twins);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsTwins, ws_twins_free)

/* For a member that has been examined. The earliest ones are forgotten to make room. */
void ws_twins_remember(WsTwins *twins, const WsWheel *wheel, const WsMember *member);

/* Gives it what the scan left in one with its name and, byte for byte, its compressed data. */
bool ws_twins_recall(WsTwins *twins, const WsWheel *wheel, WsMember *member);
