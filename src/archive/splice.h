/* Compresses an edited member by reusing the compressed form of what did not change. */
#pragma once

#include "archive/blocks.h"
#include "archive/deflate.h"

/* Returns a deflate stream of `plain`, which is the bytes of `old` under `patches`, perhaps cut or
 * extended. Every seam is read back before this returns; a failure of that check is
 * WS_ERROR_CORRUPT, after which the caller can still compress `plain` afresh. */
WsContent *ws_splice(const WsDeflateStream *old, const GArray *patches, WsContent *plain,
                     const WsDeflateSetup *setup, GError **error);
