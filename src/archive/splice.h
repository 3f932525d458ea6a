/* Compresses an edited member by reusing the compressed form of what did not change. */
#pragma once

#include "archive/deflate.h"
#include "archive/inflate.h"

typedef struct {
    WsContent *packed;   /* the deflate stream before the edit */
    guint64 size;        /* what that inflates to */
    const GArray *marks; /* WsMark, as the inflater noted them */
    const GArray *patches;
} WsSpliceSource;

/* Returns a deflate stream of `plain`, which is the source's bytes under its patches, perhaps cut
 * or extended. Every seam is read back before this returns; a failure of that check is
 * WS_ERROR_CORRUPT, after which the caller can still compress `plain` afresh. */
WsContent *ws_splice(const WsSpliceSource *source, const WsContent *plain,
                     const WsDeflateSetup *setup, GError **error);
