/* A block of the old stream can be copied if neither its own bytes nor the 32 KiB before them, to
 * which it may refer, have changed. */
#include "archive/splice.h"

#include "archive/padding.h"

typedef struct {
    guint64 start;
    guint64 end;
} Range;

static int compare_ranges(const void *a, const void *b)
{
    return WS_COMPARE(((const Range *)a)->start, ((const Range *)b)->start);
}

/* The runs of blocks (WsBlock) that must be compressed again, in order. A run that reaches the end
 * of either version goes on to the end of the new one. */
static GArray *find_stale_runs(const WsDeflateStream *old, const GArray *patches, guint64 size,
                               GError **error)
{
    guint64 common = MIN(ws_content_size(old->plain), size);
    g_autoptr(GArray) ranges = ws_array_new(sizeof(Range), NULL);
    WS_EACH_IN_ARRAY (const WsPatch, patch, patches) {
        guint64 end = patch->offset + g_bytes_get_size(patch->bytes) + WS_DEFLATE_WINDOW_BYTES;
        if (patch->offset < common)
            g_array_append_vals(ranges, &(Range){patch->offset, end}, 1);
    }
    if (size != ws_content_size(old->plain)) /* the final block changes */
        g_array_append_vals(ranges, &(Range){MAX(common, 1) - 1, common}, 1);
    g_array_sort(ranges, compare_ranges);

    g_autoptr(GArray) runs = ws_array_new(sizeof(WsBlock), NULL);
    WsBlock *run = NULL;
    WS_EACH_IN_ARRAY (const Range, range, ranges) {
        WsBlock block = {{0, 0}, run ? run->end : (WsAccessPoint){0, 0}};
        if (range->start >= block.end.offset) {
            if (!ws_deflate_seek(old, block.end, range->start, &block, error))
                return NULL;
            if (!run || block.start.offset > run->end.offset)
                g_array_append_val(runs, block);
            run = &g_array_index(runs, WsBlock, runs->len - 1);
        }
        if (block.end.offset < range->end && range->end < common &&
            !ws_deflate_seek(old, block.end, range->end - 1, &block, error))
            return NULL;
        run->end = block.end;
        if (MAX(range->end, block.end.offset) >= common) {
            run->end.offset = size;
            break;
        }
    }
    return g_steal_pointer(&runs);
}

static void append_padding(WsContent *stream, WsPadding padding)
{
    gsize size = ws_padding_size(&padding);
    g_autoptr(WsContent) bytes = ws_content_take(g_memdup2(padding.bytes, size), size);
    ws_content_append(stream, bytes, 0, size);
}

/* Copies the blocks in [start_bit, end_bit). Then *end_bit is where they end in `stream`. */
static bool copy_blocks(WsContent *packed, guint64 start_bit, guint64 *end_bit, WsContent *stream,
                        GError **error)
{
    guint64 first = start_bit / 8;
    guint64 last = *end_bit / 8;
    guint used_bits = *end_bit % 8;
    guint8 first_byte = 0;
    guint8 last_byte = 0;
    if (start_bit == *end_bit)
        return true;
    if (!ws_content_read(packed, first, &first_byte, 1, error) ||
        !ws_content_read(packed, last, &last_byte, used_bits != 0, error))
        return false;
    append_padding(stream, ws_padding_from_byte(first_byte, start_bit % 8));
    ws_content_append(stream, packed, first + 1, last - first - 1);
    *end_bit = ws_content_size(stream) * 8 + used_bits;
    append_padding(stream, ws_padding_to_byte(last_byte, used_bits));
    return true;
}

WsContent *ws_splice(const WsDeflateStream *old, const GArray *patches, WsContent *plain,
                     const WsDeflateSetup *setup, GError **error)
{
    guint64 size = ws_content_size(plain);
    g_autoptr(GArray) runs = find_stale_runs(old, patches, size, error);
    if (!runs)
        return NULL;
    g_autoptr(WsContent) stream = ws_content_new_chain();
    WsAccessPoint done = {0, 0};
    WS_EACH_IN_ARRAY (WsBlock, run, runs) {
        if (!copy_blocks(old->packed, done.bit, &run->start.bit, stream, error) ||
            !ws_deflate_range(plain, run->start.offset, run->end.offset, setup, stream, error))
            return NULL;
        ws_work_advance(&setup->work, run->start.offset - done.offset);
        done = run->end;
    }
    guint64 end_bit = ws_content_size(old->packed) * 8;
    if ((runs->len == 0 || done.offset < size) &&
        !copy_blocks(old->packed, done.bit, &end_bit, stream, error))
        return NULL;
    ws_work_advance(&setup->work, size - done.offset);

    WS_EACH_IN_ARRAY (const WsBlock, run, runs) {
        WsBlock block;
        guint64 beyond = MIN(run->end.offset + 2 * WS_DEFLATE_WINDOW_BYTES, size);
        if (!ws_deflate_walk(&(WsDeflateStream){stream, plain}, run->start, beyond, &block, error))
            return NULL;
    }
    return g_steal_pointer(&stream);
}
