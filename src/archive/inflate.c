/* ISA-L inflates twice as fast as zlib but does not report block boundaries. It does stop at the
 * end of a final block, though, and its state is a public structure. So to get a mark, the block in
 * progress is declared final; when ISA-L stops, the position is noted and it is restarted there
 * with the last 32 KiB as its dictionary. A wrong position would fail the member's CRC. */
#include "archive/inflate.h"

#include "archive/records.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

#define INPUT_BYTES (128 * WS_KIB)

struct WsInflater {
    WsContent *packed;
    guint16 method;
    guint64 size;
    guint64 fetched;  /* of the packed bytes */
    guint64 produced; /* of the plain bytes */
    bool done;
    GArray *marks;
    bool stop_is_ours;
    guint8 *input;
    guint8 window[WS_DEFLATE_WINDOW_BYTES]; /* the end of the previous piece */
    struct inflate_state state;
};

WsInflater *ws_inflater_new(WsContent *packed, guint16 method, guint64 size, GArray *marks)
{
    /* Not zeroed as a whole: that would cost more than inflating most members does. */
    WsInflater *inflater = g_new(WsInflater, 1);
    memset(inflater, 0, offsetof(WsInflater, window));
    inflater->packed = ws_content_ref(packed);
    inflater->method = method;
    inflater->size = size;
    inflater->marks = marks;
    inflater->input = g_malloc(MIN(ws_content_size(packed), INPUT_BYTES));
    isal_inflate_init(&inflater->state);
    if (marks && method == WS_ZIP_DEFLATED)
        g_array_append_vals(marks, &(WsMark){0, 0}, 1);
    return inflater;
}

WsInflater *ws_inflater_for_entry(const WsZip *zip, const WsZipEntry *entry, GArray *marks,
                                  GError **error)
{
    if (entry->is_misplaced) {
        g_set_error(error, WS_ERROR, WS_ERROR_CORRUPT, "its data cannot be located");
    } else if (entry->flags & WS_ZIP_FLAG_ENCRYPTED) {
        g_set_error(error, WS_ERROR, WS_ERROR_CORRUPT, "it is encrypted");
    } else if (entry->method != WS_ZIP_STORED && entry->method != WS_ZIP_DEFLATED) {
        g_set_error(error, WS_ERROR, WS_ERROR_CORRUPT,
                    "it is compressed by method %u, and only deflate works everywhere",
                    entry->method);
    } else {
        g_autoptr(WsContent) packed =
            ws_content_slice(zip->content, entry->data_offset, entry->packed_size);
        return ws_inflater_new(packed, entry->method, entry->size, marks);
    }
    return NULL;
}

void ws_inflater_free(WsInflater *inflater)
{
    if (!inflater)
        return;
    ws_content_unref(inflater->packed);
    g_free(inflater->input);
    g_free(inflater);
}

static bool refill(WsInflater *inflater, GError **error)
{
    gsize count = MIN(ws_content_size(inflater->packed) - inflater->fetched, INPUT_BYTES);
    if (inflater->state.avail_in > 0 || count == 0)
        return true;
    inflater->state.next_in = inflater->input;
    inflater->state.avail_in = (guint32)count;
    inflater->fetched += count;
    return ws_content_read(inflater->packed, inflater->fetched - count, inflater->input, count,
                           error);
}

static guint64 bits_consumed(const WsInflater *inflater)
{
    return (inflater->fetched - inflater->state.avail_in) * 8 -
           (guint64)inflater->state.read_in_length;
}

static void stop_after_this_block(WsInflater *inflater)
{
    struct inflate_state *state = &inflater->state;
    if (!state->bfinal &&
        (state->block_state == ISAL_BLOCK_CODED || state->block_state == ISAL_BLOCK_TYPE0)) {
        state->bfinal = 1;
        inflater->stop_is_ours = true;
    }
}

/* `piece` holds the `filled` bytes that have been inflated since the window was saved. */
static void mark_and_restart(WsInflater *inflater, const guint8 *piece, gsize filled)
{
    WsMark mark = {bits_consumed(inflater), inflater->produced + filled};
    g_array_append_val(inflater->marks, mark);

    guint8 history[WS_DEFLATE_WINDOW_BYTES];
    gsize recent = MIN(filled, sizeof history);
    memcpy(history, inflater->window + recent, sizeof history - recent);
    memcpy(history + sizeof history - recent, piece + filled - recent, recent);

    struct inflate_state *state = &inflater->state;
    guint64 pending_bits = state->read_in;
    gint32 pending_count = state->read_in_length;
    isal_inflate_reset(state);
    isal_inflate_set_dict(state, history, sizeof history);
    state->read_in = pending_bits;
    state->read_in_length = pending_count;
    inflater->stop_is_ours = false;
}

/* Inflates until `piece` is full or the stream ends. */
static bool inflate_into(WsInflater *inflater, guint8 *piece, gsize capacity, gsize *filled,
                         GError **error)
{
    struct inflate_state *state = &inflater->state;
    for (*filled = 0; *filled < capacity && state->block_state != ISAL_BLOCK_FINISH;) {
        if (!refill(inflater, error))
            return false;
        guint32 input_before = state->avail_in;
        state->next_out = piece + *filled;
        state->avail_out = (guint32)(capacity - *filled);
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return ws_fail(error, WS_ERROR_CORRUPT, "its compressed data is damaged");
        gsize gained = capacity - *filled - state->avail_out;
        *filled += gained;
        if (state->block_state == ISAL_BLOCK_FINISH && inflater->stop_is_ours)
            mark_and_restart(inflater, piece, *filled);
        else if (state->block_state != ISAL_BLOCK_FINISH && !gained && !input_before)
            return ws_fail(error, WS_ERROR_CORRUPT, "its compressed data is cut short");
    }
    return true;
}

static void save_window(WsInflater *inflater, const guint8 *piece, gsize length)
{
    gsize recent = MIN(length, sizeof inflater->window);
    memmove(inflater->window, inflater->window + recent, sizeof inflater->window - recent);
    memcpy(inflater->window + sizeof inflater->window - recent, piece + length - recent, recent);
}

static bool check_end(WsInflater *inflater, GError **error)
{
    guint8 excess = 0;
    gsize filled = 0;
    if (!inflate_into(inflater, &excess, 1, &filled, error))
        return false;
    if (filled)
        return ws_fail(error, WS_ERROR_CORRUPT, "it inflates beyond its declared size");
    if ((bits_consumed(inflater) + 7) / 8 != ws_content_size(inflater->packed))
        return ws_fail(error, WS_ERROR_CORRUPT, "there are bytes after its compressed data");
    return true;
}

static bool read_deflated(WsInflater *inflater, guint8 *piece, gsize length, GError **error)
{
    gsize filled = 0;
    if (!inflate_into(inflater, piece, length, &filled, error))
        return false;
    if (filled < length)
        return ws_fail(error, WS_ERROR_CORRUPT, "it inflates to less than its declared size");
    inflater->produced += length;
    if (inflater->marks && inflater->produced >= WS_INFLATE_PIECE_BYTES)
        save_window(inflater, piece, length);
    if (inflater->produced == inflater->size)
        return check_end(inflater, error);
    if (inflater->marks)
        stop_after_this_block(inflater);
    return true;
}

static bool read_stored(WsInflater *inflater, guint8 *piece, gsize length, GError **error)
{
    if (ws_content_size(inflater->packed) != inflater->size)
        return ws_fail(error, WS_ERROR_CORRUPT, "it is stored, yet its two sizes differ");
    inflater->produced += length;
    return ws_content_read(inflater->packed, inflater->produced - length, piece, length, error);
}

bool ws_inflater_read(WsInflater *inflater, guint8 *piece, gsize *length, GError **error)
{
    *length = MIN(inflater->size - inflater->produced, WS_INFLATE_PIECE_BYTES);
    inflater->done = inflater->produced + *length == inflater->size;
    return inflater->method == WS_ZIP_STORED ? read_stored(inflater, piece, *length, error)
                                             : read_deflated(inflater, piece, *length, error);
}

bool ws_inflater_is_done(const WsInflater *inflater)
{
    return inflater->done;
}
