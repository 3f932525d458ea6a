/* Turns a scanned wheel, in memory, into one that has the libraries it needs and the tags it earns.
 * docs/repair.md describes each step. */
#pragma once

#include "change/repair/context.h"

/* Sets repair->platform itself. */
bool ws_repair(WsRepair *repair, GError **error);

/* Has it no library or program for any Linux machine? */
bool ws_wheel_is_pure(const WsWheel *wheel);
