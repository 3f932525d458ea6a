/* The marks cut the old stream into stretches of whole blocks. A stretch can be copied if neither
 * its own bytes nor the 32 KiB before them, to which it may refer, have changed. */
#include "archive/splice.h"

#include "archive/glue.h"
#include "archive/walk.h"
#include "base/cursor.h"
#include "base/list.h"

typedef struct {
    const WsSpliceSource *source;
    const WsContent *plain;
    WsContent *stream;
    GArray *seams; /* Seam */
} Splicer;

/* A recompressed range, with a known block start before it from which to read it back. */
typedef struct {
    WsMark approach;
    guint64 end_offset;
} Seam;

/* One past the last mark stands the end of the old stream. */
static WsMark mark_at(const WsSpliceSource *source, guint index)
{
    if (index < source->marks->len)
        return g_array_index(source->marks, WsMark, index);
    return (WsMark){ws_content_size(source->packed) * 8, source->size};
}

static bool can_copy(const Splicer *splicer, guint stretch)
{
    const WsSpliceSource *source = splicer->source;
    guint64 start = mark_at(source, stretch).offset;
    guint64 end = mark_at(source, stretch + 1).offset;
    guint64 new_size = ws_content_size(splicer->plain);
    /* The last stretch holds the final block, and no other can end the stream. */
    if (end >= MIN(new_size, source->size) && new_size != source->size)
        return false;
    start -= MIN(start, WS_DEFLATE_WINDOW_BYTES);
    WS_EACH_IN_ARRAY (const WsPatch, patch, source->patches)
        if (ws_ranges_overlap(start, end - start, patch->offset, g_bytes_get_size(patch->bytes)))
            return false;
    return true;
}

static void append_glue(WsContent *stream, WsGlue glue)
{
    gsize size = ws_glue_size(&glue);
    g_autoptr(WsContent) bytes = ws_content_take(g_memdup2(glue.bytes, size), size);
    ws_content_append(stream, bytes, 0, size);
}

/* Copies stretches [first, last), and says where the last of them now starts. */
static bool copy_run(Splicer *splicer, guint first, guint last, WsMark *approach, GError **error)
{
    WsContent *packed = splicer->source->packed;
    guint64 start_bit = mark_at(splicer->source, first).bit;
    guint64 end_bit = mark_at(splicer->source, last).bit;
    guint8 first_byte = 0;
    guint8 last_byte = 0;
    if (!ws_content_read(packed, start_bit / 8, &first_byte, 1, error) ||
        !ws_content_read(packed, end_bit / 8, &last_byte, end_bit % 8 != 0, error))
        return false;

    append_glue(splicer->stream, ws_glue_from_byte(first_byte, start_bit % 8));
    *approach = mark_at(splicer->source, last - 1);
    approach->bit = approach->bit - start_bit / 8 * 8 + (ws_content_size(splicer->stream) - 1) * 8;
    ws_content_append(splicer->stream, packed, start_bit / 8 + 1, end_bit / 8 - start_bit / 8 - 1);
    append_glue(splicer->stream, ws_glue_to_byte(last_byte, end_bit % 8));
    return true;
}

static bool assemble(Splicer *splicer, const WsDeflateSetup *setup, GError **error)
{
    const WsSpliceSource *source = splicer->source;
    guint count = source->marks->len;
    guint64 size = ws_content_size(splicer->plain);
    WsMark approach = {0, 0};
    for (guint first = 0, last = 0; first < count; first = last) {
        bool copying = can_copy(splicer, first);
        while (last < count && can_copy(splicer, last) == copying)
            last++;
        guint64 start = mark_at(source, first).offset;
        guint64 end = last < count ? mark_at(source, last).offset : size;
        if (copying) {
            if (!copy_run(splicer, first, last, &approach, error))
                return false;
            ws_work_advance(&setup->work, end - start);
            continue;
        }
        if (!ws_deflate_range(splicer->plain, start, end, setup, splicer->stream, error))
            return false;
        Seam seam = {approach, MIN(end + 2 * WS_DEFLATE_WINDOW_BYTES, size)};
        g_array_append_val(splicer->seams, seam);
        if (end == size)
            break;
    }
    return true;
}

WsContent *ws_splice(const WsSpliceSource *source, const WsContent *plain,
                     const WsDeflateSetup *setup, GError **error)
{
    g_autoptr(WsContent) stream = ws_content_new_chain();
    g_autoptr(GArray) seams = ws_array_new(sizeof(Seam), NULL);
    Splicer splicer = {source, plain, stream, seams};
    if (!assemble(&splicer, setup, error))
        return NULL;
    WS_EACH_IN_ARRAY (const Seam, seam, seams) {
        WsWalk walk;
        if (!ws_deflate_walk(stream, seam->approach, plain, seam->end_offset, &walk, error))
            return NULL;
    }
    return g_steal_pointer(&stream);
}
