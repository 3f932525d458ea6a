/* Follows a deflate stream block by block with zlib, the decoder that pip will use, and holds what
 * it yields to what it should yield. Slow, so only for short stretches. */
#pragma once

#include "archive/inflate.h"

typedef struct {
    guint64 last_block_bit; /* where the last block that was entered starts */
    guint64 end_bit;        /* where the stream ends, if the walk got there */
} WsWalk;

/* Walks `packed` from `start` until it has matched `plain` up to `end_offset`. If that is the end
 * of `plain`, the stream must end there too. A mismatch is WS_ERROR_CORRUPT. */
bool ws_deflate_walk(const WsContent *packed, WsMark start, const WsContent *plain,
                     guint64 end_offset, WsWalk *walk, GError **error);
