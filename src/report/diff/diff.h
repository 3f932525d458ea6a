/* What `wheelseal diff` tells of two wheels, as the "facts" object of docs/json.md. */
#pragma once

#include "base/json.h"
#include "wheel/wheel.h"

/* Both must be scanned with digests, and undamaged. */
json_t *ws_diff_facts(const WsWheel *before, const WsWheel *after);

/* Do their members differ in name, bytes or mode? */
bool ws_diff_facts_differ(const json_t *facts);
