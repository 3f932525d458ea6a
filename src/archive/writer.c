#include "archive/writer.h"

#include "archive/frame.h"
#include "base/limits.h"
#include "base/list.h"
#include "base/relay.h"

#include <fcntl.h>
#include <string.h>

#define PIECE_BYTES (512 * WS_KIB)
#define RELAY_SLOTS 4
#define WRITEBACK_BYTES (16 * WS_MIB)

/* One thread gathers and writes the pieces, and another, if there is one, hashes them. */
typedef struct {
    WsOutput *output;
    const GArray *items;
    const WsZipFrame *frame;
    const WsWork *work;
    WsRelay *relay;
    gsize filled; /* of the relay's slot */
    guint64 written;
} Writer;

static bool flush(Writer *writer, GError **error)
{
    int fd = ws_output_fd(writer->output);
    if (!ws_write_at(fd, writer->written, ws_relay_slot(writer->relay), writer->filled))
        return ws_fail_errno(error, "cannot write %s", ws_output_path(writer->output));
    writer->written += writer->filled;
    /* The disk works while we do, which leaves little for the final fsync(). */
    if (writer->written % WRITEBACK_BYTES == 0)
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    ws_work_advance(writer->work, writer->filled);
    ws_relay_push(writer->relay, writer->filled);
    writer->filled = 0;
    return true;
}

/* From `source`, or from the frame if that is NULL. */
static bool append(Writer *writer, const WsContent *source, guint64 offset, guint64 size,
                   GError **error)
{
    for (guint64 end = offset + size; offset < end;) {
        gsize count = MIN(end - offset, PIECE_BYTES - writer->filled);
        guint8 *room = ws_relay_slot(writer->relay) + writer->filled;
        if (!source)
            memcpy(room, writer->frame->bytes->str + offset, count);
        else if (!ws_content_read(source, offset, room, count, error))
            return false;
        offset += count;
        writer->filled += count;
        if (writer->filled == PIECE_BYTES && !flush(writer, error))
            return false;
    }
    return true;
}

static bool write_all(Writer *writer, GError **error)
{
    gsize framed = 0;
    WS_EACH_IN_ARRAY (const WsZipItem, item, writer->items) {
        gsize position = g_array_index(writer->frame->data_positions, gsize, item_index);
        if (!append(writer, NULL, framed, position - framed, error) ||
            !append(writer, item->source, item->offset, item->packed_size, error))
            return false;
        framed = position;
    }
    return append(writer, NULL, framed, writer->frame->bytes->len - framed, error) &&
           flush(writer, error);
}

static bool run_task(guint index, void *data, GError **error)
{
    Writer *writer = data;
    if (index == 1) {
        ws_relay_help(writer->relay);
        return true;
    }
    bool is_written = write_all(writer, error);
    ws_relay_close(writer->relay);
    return is_written;
}

static void hash_piece(const guint8 *piece, gsize length, void *hasher)
{
    ws_hasher_update(hasher, piece, length);
}

bool ws_zip_write(WsOutput *output, const GArray *items, const WsWork *work, WsSha256 *sha256,
                  GError **error)
{
    g_auto(WsZipFrame) frame = {0};
    if (!ws_zip_frame_make(&frame, items, error))
        return ws_fail_within(error, ws_output_path(output));
    guint64 total = frame.bytes->len;
    WS_EACH_IN_ARRAY (const WsZipItem, item, items)
        total += item->packed_size;
    ws_work_begin(work, "writing", total);

    g_autoptr(WsHasher) hasher = ws_hasher_new("sha256");
    g_autoptr(WsRelay) relay = ws_relay_new(PIECE_BYTES, RELAY_SLOTS, hash_piece, hasher);
    Writer writer = {output, items, &frame, work, relay};
    if (!ws_work_run(work->jobs, total > PIECE_BYTES ? 2 : 1, run_task, &writer, error))
        return false;
    if (sha256)
        ws_hasher_finish(hasher, sha256->bytes);
    return true;
}
