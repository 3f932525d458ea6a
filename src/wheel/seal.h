/* The one writer. It always writes a new RECORD. */
#pragma once

#include "wheel/pack.h"

typedef struct {
    WsPackOptions pack;
    WsDosTime time; /* for every member; or 0, and they keep theirs */
} WsSealOptions;

/* Writes a scanned wheel to `output`, unpublished, and reads the directory back. Afterwards `wheel`
 * describes what was written. */
bool ws_wheel_seal(WsWheel *wheel, WsOutput *output, const WsSealOptions *options, WsSha256 *sha256,
                   GError **error);
