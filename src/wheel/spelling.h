/* How a field of METADATA or WHEEL is written. The email format allows any case and any folding,
 * but each installer stumbles over some of that. */
#pragma once

#include "wheel/headers.h"

/* Has the first field of this key spaces after its value? `headers` may be NULL. */
bool ws_headers_is_padded(const WsHeaders *headers, const char *key);

/* Writes each field of this key as "Key: value" on one line. Says whether that changed any. */
bool ws_headers_respell(WsHeaders *headers, const char *key);
