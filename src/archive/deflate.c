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
    WsContent *plain;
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

/* `plain` holds the bytes of the run. */
static GBytes *compress_run(const WsRun *run, const WsContent *plain, GError **error)
{
    g_autoptr(Compressor) compressor = libdeflate_alloc_compressor(run->level);
    if (!compressor)
        g_error("libdeflate cannot start");
    gsize capacity = libdeflate_deflate_compress_bound(compressor, run->size);
    guint8 *output = g_malloc(capacity + sizeof(WsPadding));
    gsize size = libdeflate_deflate_compress(compressor, run->bytes, run->size, output, capacity);
    g_autoptr(WsContent) packed = ws_content_take(output, size);
    if (!run->is_last) {
        WsBlock final;
        if (!ws_deflate_seek(&(WsDeflateStream){packed, plain}, (WsAccessPoint){0, 0}, run->size,
                             &final, error))
            return NULL;
        size = reopen_stream(output, &final);
    }
    return g_bytes_new_with_free_func(output, size, (GDestroyNotify)ws_content_unref,
                                      g_steal_pointer(&packed));
}

static bool append_compressed(const WsDeflateSetup *setup, const WsRun *run, const WsContent *plain,
                              WsContent *stream, GError **error)
{
    g_autoptr(GBytes) packed = ws_cache_find(setup->cache, run);
    if (!packed) {
        packed = compress_run(run, plain, error);
        if (!packed)
            return false;
        ws_cache_store(setup->cache, run, packed);
    }
    gsize size = g_bytes_get_size(packed);
    g_autoptr(WsContent) stored =
        ws_spool_store(setup->spool, g_bytes_get_data(packed, NULL), size, error);
    if (stored)
        ws_content_append(stream, stored, 0, size);
    return stored != NULL;
}

/* Stored blocks (RFC 1951, 3.2.4) are the plain bytes between headers. */
static bool append_stored(const Range *range, const WsRun *run, guint64 start, WsContent *stream,
                          GError **error)
{
    g_autoptr(WsContent) bytes =
        range->setup->may_refer ? ws_content_slice(range->plain, start, run->size)
                                : ws_spool_store(range->setup->spool, run->bytes, run->size, error);
    for (gsize done = 0; bytes && done < run->size; done += G_MAXUINT16) {
        guint16 length = (guint16)MIN(run->size - done, G_MAXUINT16);
        guint16 lengths[] = {GUINT16_TO_LE(length), GUINT16_TO_LE(length ^ G_MAXUINT16)};
        GString *text = g_string_new(NULL);
        g_string_append_c(text, run->is_last && done + length == run->size);
        g_string_append_len(text, (const char *)lengths, sizeof lengths);
        g_autoptr(WsContent) header = ws_content_take_string(text);
        ws_content_append(stream, header, 0, ws_content_size(header));
        ws_content_append(stream, bytes, done, length);
    }
    return bytes != NULL;
}

static bool compress_chunk(const Range *range, guint index, GError **error)
{
    guint64 start = range->start + index * WS_DEFLATE_CHUNK_BYTES;
    gsize size = MIN(range->end - start, WS_DEFLATE_CHUNK_BYTES);
    guint8 *input = ws_content_dup(range->plain, start, size, error);
    if (!input)
        return false;
    g_autoptr(WsContent) chunk = ws_content_take(input, size);
    WsContent *stream = range->chunks->pdata[index] = ws_content_new_chain();

    int level = range->setup->level;
    gsize done = 0;
    do {
        bool is_incompressible = false;
        WsRun run = {input + done, size - done, level};
        if (level <= HIGHEST_HASTY_LEVEL)
            run.size = measure_run(run.bytes, run.size, &is_incompressible);
        run.is_last = start + done + run.size == ws_content_size(range->plain);
        g_autoptr(WsContent) plain = ws_content_slice(chunk, done, run.size);
        if (is_incompressible ? !append_stored(range, &run, start + done, stream, error)
                              : !append_compressed(range->setup, &run, plain, stream, error))
            return false;
        done += run.size;
    } while (done < size);
    ws_work_advance(&range->setup->work, size);
    return true;
}

/* Summing comes first, since it is the one job that cannot be divided. */
static bool run_task(guint task, void *data, GError **error)
{
    const Range *range = data;
    WsChecksums *sums = range->setup->sums;
    if (task > 0)
        return compress_chunk(range, task - 1, error);
    return !sums || ws_checksums_of_content(range->plain, sums, error);
}

bool ws_deflate_range(WsContent *plain, guint64 start, guint64 end, const WsDeflateSetup *setup,
                      WsContent *stream, GError **error)
{
    g_autoptr(GPtrArray) chunks = g_ptr_array_new_with_free_func((GDestroyNotify)ws_content_unref);
    guint64 count = (end - start + WS_DEFLATE_CHUNK_BYTES - 1) / WS_DEFLATE_CHUNK_BYTES;
    g_ptr_array_set_size(chunks, (int)MAX(count, 1));
    Range range = {plain, start, end, setup, chunks};
    if (!ws_work_run(setup->work.jobs, 1 + chunks->len, run_task, &range, error))
        return false;
    WS_EACH (WsContent, chunk, chunks)
        ws_content_append(stream, chunk, 0, ws_content_size(chunk));
    return true;
}
