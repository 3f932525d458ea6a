/* Compresses a range of bytes on several threads. */
#pragma once

#include "archive/cache.h"
#include "base/digest.h"
#include "base/tempfile.h"
#include "base/work.h"

/* Each chunk is compressed on its own. The size is fixed so that the result does not depend on the
 * number of threads. */
#define WS_DEFLATE_CHUNK_BYTES (4 * WS_MIB)

typedef struct {
    int level; /* 1 to 12 */
    WsSpool *spool;
    WsWork work;
    WsCache *cache;    /* may be NULL */
    bool may_refer;    /* to the plain bytes instead of copying some, since they are kept anyway */
    WsChecksums *sums; /* unless NULL, one of the threads sums all the plain bytes meanwhile */
} WsDeflateSetup;

/* Appends deflate blocks for [start, end) of `plain` to the chain `stream`, which must stand at a
 * byte and block boundary. They end the stream if `end` is the end of `plain`, and otherwise leave
 * it at such a boundary again. */
bool ws_deflate_range(WsContent *plain, guint64 start, guint64 end, const WsDeflateSetup *setup,
                      WsContent *stream, GError **error);
