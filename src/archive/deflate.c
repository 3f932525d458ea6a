#include "archive/deflate.h"

#include "archive/blocks.h"
#include "archive/padding.h"

#include <libdeflate.h>

#define HIGHEST_HASTY_LEVEL 6 /* whoever asks for more wants every byte */
#define SAMPLE_BYTES (256 * WS_KIB)
#define COUNTING_STRIDE 7
#define PROBE_BYTES (48 * WS_KIB) /* more than deflate's window */
#define PROBE_SPACING WS_MIB

typedef struct libdeflate_compressor Compressor;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compressor, libdeflate_free_compressor)

typedef struct {
    const WsContent *plain;
    guint64 start;
    guint64 end;
    const WsDeflateSetup *setup;
    GPtrArray *chunks; /* WsContent */
} Range;

/* Code, text and padding give themselves away by a byte that is twice as common as it should be. */
static bool is_even(const guint8 *bytes, gsize size)
{
    if (size < SAMPLE_BYTES)
        return false;
    guint32 counts[256] = {0};
    for (gsize i = 0; i < SAMPLE_BYTES; i += COUNTING_STRIDE)
        counts[bytes[i]]++;
    for (guint value = 0; value < 256; value++)
        if (counts[value] > 2 * SAMPLE_BYTES / COUNTING_STRIDE / 256)
            return false;
    return true;
}

/* Even bytes can still repeat, as those of a table do. Does a sample shrink by 1%? */
static bool has_repeats(const guint8 *bytes, gsize size)
{
    g_autoptr(Compressor) compressor = libdeflate_alloc_compressor(1);
    g_autofree guint8 *output = g_malloc(PROBE_BYTES);
    bool shrinks = !compressor;
    for (gsize offset = 0; offset < size && !shrinks; offset += PROBE_SPACING)
        shrinks = libdeflate_deflate_compress(compressor, bytes + offset, PROBE_BYTES, output,
                                              PROBE_BYTES * 99 / 100) > 0;
    return shrinks;
}

/* The length of the run that `bytes` start with, all of it worth compressing or none. Half of a
 * CUDA library is compressed already, and libdeflate takes as long to gain nothing as much. */
static gsize measure_run(const guint8 *bytes, gsize size, bool *is_incompressible)
{
    bool starts_even = is_even(bytes, size);
    gsize end = MIN(size, SAMPLE_BYTES);
    while (end < size && is_even(bytes + end, size - end) == starts_even)
        end = MIN(size, end + SAMPLE_BYTES);
    *is_incompressible = starts_even && !has_repeats(bytes, end);
    return end;
}

/* libdeflate always ends its stream. This undoes that, in bytes that have room for the padding. */
static gsize reopen_stream(guint8 *bytes, const WsBlock *final)
{
    bytes[final->start.bit / 8] &= (guint8) ~(1U << final->start.bit % 8);
    gsize whole_bytes = final->end.bit / 8;
    guint used_bits = final->end.bit % 8;
    WsPadding padding = ws_padding_to_byte(used_bits ? bytes[whole_bytes] : 0, used_bits);
    memcpy(bytes + whole_bytes, padding.bytes, ws_padding_size(&padding));
    return whole_bytes + ws_padding_size(&padding);
}

static bool append_compressed(const Range *range, WsContent *plain, const guint8 *input, int level,
                              bool is_last, WsContent *stream, GError **error)
{
    g_autoptr(Compressor) compressor = libdeflate_alloc_compressor(level);
    if (!compressor)
        g_error("libdeflate cannot start");
    gsize size = ws_content_size(plain);
    gsize capacity = libdeflate_deflate_compress_bound(compressor, size);
    guint8 *output = g_malloc(capacity + sizeof(WsPadding));
    gsize packed_size = libdeflate_deflate_compress(compressor, input, size, output, capacity);
    g_autoptr(WsContent) packed = ws_content_take(output, packed_size);

    if (!is_last) {
        WsBlock final;
        if (!ws_deflate_seek(&(WsDeflateStream){packed, plain}, (WsAccessPoint){0, 0}, size, &final,
                             error))
            return false;
        packed_size = reopen_stream(output, &final);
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
        bool is_incompressible = false;
        gsize run = level > HIGHEST_HASTY_LEVEL
                        ? size
                        : measure_run(input + done, size - done, &is_incompressible);
        g_autoptr(WsContent) plain = ws_content_slice(chunk, done, run);
        bool is_last = start + done + run == ws_content_size(range->plain);
        if (!append_compressed(range, plain, input + done, is_incompressible ? 0 : level, is_last,
                               range->chunks->pdata[index], error))
            return false;
        done += run;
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
