/* zlib is too slow to walk a large member, and ISA-L does not report blocks. So a seek looks for
 * bits that read as a block header shortly before a checkpoint, counts the bytes that they inflate
 * to up to there, and so gets their offset. That guess counts only if a walk from it succeeds. */
#include "archive/blocks.h"

#include <pthread.h>
#include <zlib.h>

#define STEP_BYTES WS_DEFLATE_WINDOW_BYTES
#define SEARCH_BYTES (128 * WS_KIB) /* how much further back each guess starts */
#define MOST_GUESSES 8
#define LEAST_PROOF_BYTES (64 * WS_KIB) /* more than a stored block, which may hold anything */
#define MOST_LAG_BYTES 4 /* ISA-L decodes up to three symbols at once, and may hold two back */

/* What inflate() leaves in data_type. */
enum {
    UNUSED_BITS = 63,
    IN_FINAL_BLOCK = 64,
    AT_BLOCK_END = 128,
};

typedef struct {
    z_stream zlib;
    guint8 input[STEP_BYTES];
    guint8 output[STEP_BYTES];
    guint8 expected[STEP_BYTES];
} Walker;

static Walker *walker_new(void)
{
    Walker *walker = g_new0(Walker, 1);
    if (inflateInit2(&walker->zlib, -MAX_WBITS) != Z_OK)
        g_error("zlib cannot start");
    return walker;
}

static void walker_free(Walker *walker)
{
    inflateEnd(&walker->zlib);
    g_free(walker);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Walker, walker_free)

static int step(Walker *walker, int flush)
{
    walker->zlib.next_out = walker->output;
    walker->zlib.avail_out = STEP_BYTES;
    return inflate(&walker->zlib, flush);
}

bool ws_deflate_walk(const WsDeflateStream *stream, WsAccessPoint from, guint64 offset,
                     WsBlock *block, GError **error)
{
    g_autoptr(Walker) walker = walker_new();
    z_stream *zlib = &walker->zlib;
    gsize history = MIN(from.offset, WS_DEFLATE_WINDOW_BYTES);
    guint64 fetched = from.bit / 8;
    if (!ws_content_read(stream->plain, from.offset - history, walker->expected, history, error) ||
        !ws_content_read(stream->packed, fetched++, walker->input, 1, error))
        return false;
    inflateSetDictionary(zlib, walker->expected, (uInt)history);
    inflatePrime(zlib, 8 - (int)(from.bit % 8), walker->input[0] >> from.bit % 8);
    for (*block = (WsBlock){from, from};;) {
        if (zlib->avail_in == 0) {
            zlib->next_in = walker->input;
            zlib->avail_in = (uInt)MIN(ws_content_size(stream->packed) - fetched, STEP_BYTES);
            if (!ws_content_read(stream->packed, fetched, walker->input, zlib->avail_in, error))
                return false;
            fetched += zlib->avail_in;
        }
        int status = step(walker, Z_BLOCK);
        gsize count = STEP_BYTES - zlib->avail_out;
        bool at_block_end = zlib->data_type & AT_BLOCK_END;
        if (!ws_content_read(stream->plain, block->end.offset, walker->expected, count, error))
            return false;
        /* A block that lay wholly in zlib's bit buffer counts for it as no progress. */
        bool stuck = status != Z_OK && !(status == Z_BUF_ERROR && at_block_end);
        if (stuck || memcmp(walker->output, walker->expected, count) != 0)
            return ws_fail(error, WS_ERROR_CORRUPT, "a deflate stream does not read back");
        block->end.offset += count;
        if (!at_block_end)
            continue;
        block->end.bit = (fetched - zlib->avail_in) * 8 - (zlib->data_type & UNUSED_BITS);
        if (zlib->data_type & IN_FINAL_BLOCK)
            return block->end.offset == ws_content_size(stream->plain) ||
                   ws_fail(error, WS_ERROR_CORRUPT, "a deflate stream ends early");
        if (block->end.offset > offset)
            return true;
        block->start = block->end;
    }
}

/* How many 128ths of a Huffman code's space are taken by four code lengths of three bits each. */
static guint16 code_space[1 << 12];

static void tabulate_code_space(void)
{
    for (guint lengths = 1; lengths < G_N_ELEMENTS(code_space); lengths++)
        code_space[lengths] = code_space[lengths >> 3] + (128 >> (lengths & 7) & 127);
}

/* At least 57 bits. */
static guint64 bits_at(const guint8 *bytes, guint64 bit)
{
    guint64 word = 0;
    memcpy(&word, bytes + bit / 8, sizeof word);
    return GUINT64_FROM_LE(word) >> bit % 8;
}

/* The bits of this byte at which a block that is not final could start (RFC 1951, 3.2.4 and 3.2.7).
 * A stored block repeats its length, and a dynamic one starts with a complete code. A fixed one has
 * nothing to show. This runs for every byte searched, so it avoids branches. */
static guint likely_headers(const guint8 *byte)
{
    guint64 bits = bits_at(byte, 0);
    /* The three bits of a stored header are zeros like its padding, so the last three will do. */
    guint likely = (guint16)(bits >> 8) == (guint16) ~(bits >> 24) && !(bits & 0xe0) ? 0x20 : 0;
    for (guint rest = (guint8)(~bits & ~bits >> 1 & bits >> 2); rest; rest &= rest - 1) {
        guint bit = (guint)__builtin_ctz(rest);
        guint64 count = (bits >> (bit + 13) & 15) + 4;
        guint64 lengths = bits_at(byte, bit + 17) & ((G_GUINT64_CONSTANT(1) << 3 * count) - 1);
        guint filled = 0;
        for (guint i = 0; i < 5; i++, lengths >>= 12)
            filled += code_space[lengths & 0xfff];
        likely |= (guint)(filled == 128) << bit;
    }
    return likely;
}

/* The first header from the byte at `start` on. Its offset may be short by the checkpoint's lag. */
static bool guess(const WsContent *packed, guint64 start, WsCheckpoint end, WsAccessPoint *point)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_code_space);
    gsize size = end.packed - start;
    g_autofree guint8 *bytes = ws_content_dup(packed, start, size, NULL);
    g_autoptr(Walker) walker = walker_new();
    z_stream *zlib = &walker->zlib;
    for (gsize at = 0; bytes && at < SEARCH_BYTES - 16; at++) {
        guint likely = likely_headers(bytes + at);
        if (!likely)
            continue;
        guint64 bit = at * 8 + (guint)__builtin_ctz(likely);
        inflateReset(zlib);
        inflatePrime(zlib, 8 - (int)(bit % 8), bytes[bit / 8] >> bit % 8);
        zlib->next_in = bytes + bit / 8 + 1;
        zlib->avail_in = (uInt)(size - bit / 8 - 1);
        if (step(walker, Z_TREES) != Z_OK)
            continue;
        inflateSetDictionary(zlib, walker->expected, STEP_BYTES); /* any bytes do for counting */
        while (step(walker, Z_NO_FLUSH) == Z_OK && zlib->total_out <= end.offset)
            continue;
        *point = (WsAccessPoint){start * 8 + bit, end.offset - zlib->total_out};
        return zlib->avail_in == 0 && zlib->total_out <= end.offset;
    }
    return false;
}

/* Bytes that repeat read back at several offsets, and then prove none. */
static bool prove(const WsDeflateStream *stream, WsAccessPoint point, guint64 offset,
                  WsBlock *block)
{
    guint fits = 0;
    WsBlock found;
    for (guint lag = 0; lag <= MOST_LAG_BYTES && fits < 2; lag++, point.offset++) {
        if (point.offset + LEAST_PROOF_BYTES > offset)
            return false;
        if (ws_deflate_walk(stream, point, offset, &found, NULL) && fits++ == 0)
            *block = found;
    }
    return fits == 1;
}

bool ws_deflate_seek(const WsDeflateStream *stream, WsAccessPoint from, guint64 offset,
                     WsBlock *block, GError **error)
{
    WsCheckpoint last = {0, 0};
    if (offset == ws_content_size(stream->plain))
        last = (WsCheckpoint){ws_content_size(stream->packed), offset};
    else if (stream->checkpoints)
        WS_EACH_IN_ARRAY (const WsCheckpoint, checkpoint, stream->checkpoints)
            last = checkpoint->offset <= offset ? *checkpoint : last;
    guint64 room = MIN(last.packed - MIN(last.packed, from.bit / 8), MOST_GUESSES * SEARCH_BYTES);
    for (guint64 back = SEARCH_BYTES; back <= room; back += SEARCH_BYTES) {
        WsAccessPoint point;
        if (guess(stream->packed, last.packed - back, last, &point) &&
            prove(stream, point, offset, block))
            return true;
    }
    return ws_deflate_walk(stream, from, offset, block, error);
}
