#include "archive/inflate.h"

#include "archive/records.h"
#include "base/tempfile.h"

#include <isa-l/igzip_lib.h>

#define INPUT_BYTES (128 * WS_KIB)

struct WsInflater {
    WsContent *packed;
    guint16 method;
    guint64 size;
    guint64 fetched;  /* of the packed bytes */
    guint64 produced; /* of the plain bytes */
    bool done;
    GArray *checkpoints;
    struct inflate_state state;
    guint8 input[];
};

WsInflater *ws_inflater_new(WsContent *packed, guint16 method, guint64 size, GArray *checkpoints)
{
    /* Not zeroed as a whole: that would cost more than inflating most members does. */
    WsInflater *inflater = g_malloc(sizeof *inflater + MIN(ws_content_size(packed), INPUT_BYTES));
    inflater->packed = ws_content_ref(packed);
    inflater->method = method;
    inflater->size = size;
    inflater->fetched = inflater->produced = 0;
    inflater->done = false;
    inflater->checkpoints = checkpoints;
    isal_inflate_init(&inflater->state);
    return inflater;
}

WsInflater *ws_inflater_for_entry(const WsZip *zip, const WsZipEntry *entry, GArray *checkpoints,
                                  GError **error)
{
    if (entry->is_misplaced)
        return ws_fail_null(error, WS_ERROR_CORRUPT, "the member's data cannot be located");
    if (entry->flags & WS_ZIP_FLAG_ENCRYPTED)
        return ws_fail_null(error, WS_ERROR_CORRUPT, "the member is encrypted");
    if (entry->method != WS_ZIP_STORED && entry->method != WS_ZIP_DEFLATED)
        return ws_fail_null(
            error, WS_ERROR_CORRUPT,
            "the member is compressed by method %u, and only deflate works everywhere",
            entry->method);
    g_autoptr(WsContent) packed =
        ws_content_slice(zip->content, entry->data_offset, entry->packed_size);
    return ws_inflater_new(packed, entry->method, entry->size, checkpoints);
}

void ws_inflater_free(WsInflater *inflater)
{
    if (inflater)
        ws_content_unref(inflater->packed);
    g_free(inflater);
}

/* ISA-L reads ahead, so the last byte is given alone: a stream that ends without it has excess. */
static bool refill(WsInflater *inflater, GError **error)
{
    guint64 left = ws_content_size(inflater->packed) - inflater->fetched;
    if (left == 0)
        return ws_fail(error, WS_ERROR_CORRUPT, "the compressed data is cut short");
    if (inflater->checkpoints)
        g_array_append_vals(inflater->checkpoints,
                            &(WsCheckpoint){inflater->fetched, inflater->produced}, 1);
    gsize count = CLAMP(left - 1, 1, INPUT_BYTES);
    inflater->state.next_in = inflater->input;
    inflater->state.avail_in = (guint32)count;
    inflater->fetched += count;
    return ws_content_read(inflater->packed, inflater->fetched - count, inflater->input, count,
                           error);
}

/* Inflates until `piece` is full or the stream ends. */
static bool inflate_into(WsInflater *inflater, guint8 *piece, gsize capacity, GError **error)
{
    struct inflate_state *state = &inflater->state;
    state->next_out = piece;
    state->avail_out = (guint32)capacity;
    while (state->avail_out > 0 && state->block_state != ISAL_BLOCK_FINISH) {
        guint32 input = state->avail_in;
        guint32 room = state->avail_out;
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return ws_fail(error, WS_ERROR_CORRUPT, "the compressed data is damaged");
        inflater->produced += room - state->avail_out;
        bool is_drained = input == 0 && room == state->avail_out;
        if (is_drained && state->block_state != ISAL_BLOCK_FINISH && !refill(inflater, error))
            return false;
    }
    return true;
}

static bool read_deflated(WsInflater *inflater, guint8 *piece, gsize length, GError **error)
{
    guint64 goal = inflater->produced + length;
    guint8 excess = 0;
    if (!inflate_into(inflater, piece, length, error) ||
        (inflater->done && !inflate_into(inflater, &excess, 1, error)))
        return false;
    if (inflater->produced != goal)
        return ws_fail(error, WS_ERROR_CORRUPT, "the member inflates %s its declared size",
                       inflater->produced < goal ? "to less than" : "beyond");
    return !inflater->done || inflater->fetched == ws_content_size(inflater->packed) ||
           ws_fail(error, WS_ERROR_CORRUPT, "there are bytes after the compressed data");
}

static bool read_stored(WsInflater *inflater, guint8 *piece, gsize length, GError **error)
{
    if (ws_content_size(inflater->packed) != inflater->size)
        return ws_fail(error, WS_ERROR_CORRUPT, "the member is stored, yet its two sizes differ");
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

WsContent *ws_inflate_whole(WsContent *packed, guint64 size, const char *temp_dir, GError **error)
{
    g_autoptr(WsInflater) inflater = ws_inflater_new(packed, WS_ZIP_DEFLATED, size, NULL);
    WsScratch scratch = ws_scratch_new(size, temp_dir, error);
    g_autoptr(WsContent) plain = scratch.content;
    g_autofree guint8 *piece = g_malloc(MIN(size + 1, WS_INFLATE_PIECE_BYTES));
    for (gsize length = 0; plain && !inflater->done;)
        if (!ws_inflater_read(inflater, piece, &length, error) ||
            !ws_scratch_append(&scratch, piece, length, error))
            return NULL;
    return g_steal_pointer(&plain);
}
