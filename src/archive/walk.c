#include "archive/walk.h"

#include <string.h>
#include <zlib.h>

#define STEP_BYTES WS_DEFLATE_WINDOW_BYTES

/* What inflate() leaves in data_type. */
enum {
    UNUSED_BITS = 63,
    IN_FINAL_BLOCK = 64,
    AT_BLOCK_END = 128,
};

typedef struct {
    z_stream zlib;
    guint64 fetched;
    guint8 input[STEP_BYTES];
    guint8 output[STEP_BYTES];
    guint8 expected[STEP_BYTES];
} Walker;

static void walker_free(Walker *walker)
{
    inflateEnd(&walker->zlib);
    g_free(walker);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Walker, walker_free)

static bool seek(Walker *walker, const WsContent *packed, WsMark start, const WsContent *plain,
                 GError **error)
{
    gsize history = MIN(start.offset, WS_DEFLATE_WINDOW_BYTES);
    guint8 first = 0;
    if (!ws_content_read(plain, start.offset - history, walker->expected, history, error) ||
        !ws_content_read(packed, start.bit / 8, &first, 1, error))
        return false;
    int skipped = (int)(start.bit % 8);
    if (inflateInit2(&walker->zlib, -MAX_WBITS) != Z_OK ||
        inflateSetDictionary(&walker->zlib, walker->expected, (uInt)history) != Z_OK ||
        inflatePrime(&walker->zlib, 8 - skipped, first >> skipped) != Z_OK)
        g_error("zlib cannot start");
    walker->fetched = start.bit / 8 + 1;
    return true;
}

static bool refill(Walker *walker, const WsContent *packed, GError **error)
{
    if (walker->zlib.avail_in > 0)
        return true;
    gsize count = MIN(ws_content_size(packed) - walker->fetched, STEP_BYTES);
    walker->zlib.next_in = walker->input;
    walker->zlib.avail_in = (uInt)count;
    walker->fetched += count;
    return ws_content_read(packed, walker->fetched - count, walker->input, count, error);
}

bool ws_deflate_walk(const WsContent *packed, WsMark start, const WsContent *plain,
                     guint64 end_offset, WsWalk *walk, GError **error)
{
    g_autoptr(Walker) walker = g_new0(Walker, 1);
    z_stream *zlib = &walker->zlib;
    if (!seek(walker, packed, start, plain, error))
        return false;
    *walk = (WsWalk){.last_block_bit = start.bit};
    bool to_the_end = end_offset == ws_content_size(plain);
    for (guint64 offset = start.offset; offset < end_offset || to_the_end;) {
        if (!refill(walker, packed, error))
            return false;
        zlib->next_out = walker->output;
        zlib->avail_out = STEP_BYTES;
        int status = inflate(zlib, Z_BLOCK);
        gsize count = STEP_BYTES - zlib->avail_out;
        bool at_block_end = zlib->data_type & AT_BLOCK_END;
        if (!ws_content_read(plain, offset, walker->expected, count, error))
            return false;
        /* A block that lay wholly in zlib's bit buffer counts for it as no progress. */
        bool stuck = status != Z_OK && !(status == Z_BUF_ERROR && at_block_end);
        if (stuck || memcmp(walker->output, walker->expected, count) != 0)
            return ws_fail(error, WS_ERROR_CORRUPT, "a deflate stream does not read back");
        offset += count;
        if (!at_block_end)
            continue;
        guint64 bit = (walker->fetched - zlib->avail_in) * 8 - (zlib->data_type & UNUSED_BITS);
        if (zlib->data_type & IN_FINAL_BLOCK) {
            walk->end_bit = bit;
            return offset == ws_content_size(plain) ||
                   ws_fail(error, WS_ERROR_CORRUPT, "a deflate stream ends early");
        }
        walk->last_block_bit = bit;
    }
    return true;
}
