#include "archive/deflate.h"

#include "archive/glue.h"
#include "archive/noise.h"
#include "archive/walk.h"
#include "base/list.h"

#include <libdeflate.h>
#include <string.h>

#define HIGHEST_HASTY_LEVEL 6 /* whoever asks for more wants every byte */

typedef struct libdeflate_compressor Compressor;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compressor, libdeflate_free_compressor)

typedef struct {
    const WsContent *plain;
    guint64 start;
    guint64 end;
    const WsDeflateSetup *setup;
    GPtrArray *chunks; /* WsContent */
} Range;

/* The fast decoder gets near the end, and the exact one takes over from there. */
static bool find_final_block(WsContent *packed, const WsContent *plain, WsWalk *walk,
                             GError **error)
{
    g_autoptr(GArray) marks = ws_array_new(sizeof(WsMark), NULL);
    g_autoptr(WsInflater) inflater =
        ws_inflater_new(packed, WS_ZIP_DEFLATED, ws_content_size(plain), marks);
    g_autofree guint8 *piece = g_malloc(WS_INFLATE_PIECE_BYTES);
    for (gsize length = 0; !ws_inflater_is_done(inflater);)
        if (!ws_inflater_read(inflater, piece, &length, error))
            return false;
    return ws_deflate_walk(packed, g_array_index(marks, WsMark, marks->len - 1), plain,
                           ws_content_size(plain), walk, error);
}

/* libdeflate always ends its stream. This undoes that, in bytes that have room for the glue. */
static gsize reopen_stream(guint8 *bytes, const WsWalk *walk)
{
    bytes[walk->last_block_bit / 8] &= (guint8) ~(1U << walk->last_block_bit % 8);
    gsize whole_bytes = walk->end_bit / 8;
    guint used_bits = walk->end_bit % 8;
    WsGlue glue = ws_glue_to_byte(used_bits ? bytes[whole_bytes] : 0, used_bits);
    memcpy(bytes + whole_bytes, glue.bytes, ws_glue_size(&glue));
    return whole_bytes + ws_glue_size(&glue);
}

static bool append_compressed(const Range *range, WsContent *plain, const guint8 *input, int level,
                              bool is_last, WsContent *stream, GError **error)
{
    g_autoptr(Compressor) compressor = libdeflate_alloc_compressor(level);
    if (!compressor)
        g_error("libdeflate cannot start");
    gsize size = ws_content_size(plain);
    gsize capacity = libdeflate_deflate_compress_bound(compressor, size);
    guint8 *output = g_malloc(capacity + sizeof(WsGlue));
    gsize packed_size = libdeflate_deflate_compress(compressor, input, size, output, capacity);
    g_autoptr(WsContent) packed = ws_content_take(output, packed_size);

    if (!is_last) {
        WsWalk walk;
        if (!find_final_block(packed, plain, &walk, error))
            return false;
        packed_size = reopen_stream(output, &walk);
    }
    g_autoptr(WsContent) stored = ws_spool_store(range->setup->spool, output, packed_size, error);
    if (stored)
        ws_content_append(stream, stored, 0, packed_size);
    return stored != NULL;
}

static bool compress_chunk(guint index, void *data, GError **error)
{
    Range *range = data;
    guint64 start = range->start + index * WS_DEFLATE_CHUNK_BYTES;
    gsize size = MIN(range->end - start, WS_DEFLATE_CHUNK_BYTES);
    guint8 *input = ws_content_dup(range->plain, start, size, error);
    if (!input)
        return false;
    g_autoptr(WsContent) chunk = ws_content_take(input, size);
    range->chunks->pdata[index] = ws_content_new_chain();

    int level = range->setup->level;
    gsize done = 0;
    do {
        WsStretch stretch = level > HIGHEST_HASTY_LEVEL
                                ? (WsStretch){size}
                                : ws_first_stretch(input + done, size - done);
        g_autoptr(WsContent) plain = ws_content_slice(chunk, done, stretch.size);
        bool is_last = start + done + stretch.size == ws_content_size(range->plain);
        if (!append_compressed(range, plain, input + done, stretch.is_noise ? 0 : level, is_last,
                               range->chunks->pdata[index], error))
            return false;
        done += stretch.size;
    } while (done < size);
    ws_work_advance(&range->setup->work, size);
    return true;
}

bool ws_deflate_range(const WsContent *plain, guint64 start, guint64 end,
                      const WsDeflateSetup *setup, WsContent *stream, GError **error)
{
    g_autoptr(GPtrArray) chunks = g_ptr_array_new_with_free_func((GDestroyNotify)ws_content_unref);
    guint64 count = (end - start + WS_DEFLATE_CHUNK_BYTES - 1) / WS_DEFLATE_CHUNK_BYTES;
    g_ptr_array_set_size(chunks, (int)MAX(count, 1));
    Range range = {plain, start, end, setup, chunks};
    if (!ws_work_run(setup->work.jobs, chunks->len, compress_chunk, &range, error))
        return false;
    WS_EACH (WsContent, chunk, chunks)
        ws_content_append(stream, chunk, 0, ws_content_size(chunk));
    return true;
}
