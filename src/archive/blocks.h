/* Finds where the blocks of a deflate stream start. It uses zlib, the decoder that pip will use,
 * and compares what that yields with the known plain bytes. */
#pragma once

#include "archive/inflate.h"

/* The start of a block. */
typedef struct {
    guint64 bit;    /* in the compressed stream */
    guint64 offset; /* in the plain bytes */
} WsAccessPoint;

typedef struct {
    WsAccessPoint start;
    WsAccessPoint end;
} WsBlock;

typedef struct {
    WsContent *packed;
    const WsContent *plain;
    const GArray *checkpoints; /* WsCheckpoint; or NULL */
} WsDeflateStream;

/* Inflates from `from` through the block that holds the plain byte at `offset`, or through the
 * final block if `offset` is the plain size. A mismatch is WS_ERROR_CORRUPT. */
bool ws_deflate_walk(const WsDeflateStream *stream, WsAccessPoint from, guint64 offset,
                     WsBlock *block, GError **error);

/* Finds the same block, but skips most of the way if it can. */
bool ws_deflate_seek(const WsDeflateStream *stream, WsAccessPoint from, guint64 offset,
                     WsBlock *block, GError **error);
