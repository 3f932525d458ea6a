#include "wheel/sink.h"

#include "base/limits.h"
#include "binary/read.h"

#include <string.h>

WsSink ws_sink_start(guint64 size, bool wants_copy, WsRecordRow *row, const char *temp_dir)
{
    bool is_other_algorithm = row && !g_str_equal(row->algorithm, "sha256");
    return (WsSink){.size = size,
                    .wants_copy = wants_copy,
                    .temp_dir = temp_dir,
                    .summer = ws_checksummer_start(),
                    .row = row,
                    .row_hasher = is_other_algorithm ? ws_hasher_new(row->algorithm) : NULL};
}

void ws_sink_clear(WsSink *sink)
{
    ws_checksummer_clear(&sink->summer);
    g_clear_pointer(&sink->row_hasher, ws_hasher_free);
    g_clear_pointer(&sink->copy, ws_content_unref);
    g_clear_error(&sink->failure);
}

static void start_copy(WsSink *sink)
{
    if (sink->size <= WS_LARGEST_CONTENT_IN_MEMORY) {
        sink->copy_bytes = g_malloc(sink->size);
        sink->copy = ws_content_take(sink->copy_bytes, sink->size);
        return;
    }
    sink->copy_fd = ws_tempfile_open(sink->temp_dir, &sink->failure);
    if (sink->copy_fd >= 0)
        sink->copy = ws_content_take_fd(sink->copy_fd, sink->size);
}

void ws_sink_write(WsSink *sink, const guint8 *piece, gsize length)
{
    if (sink->written == 0) {
        sink->is_elf = ws_binary_has_magic(piece, length);
        sink->is_static_library = ws_static_library_has_magic(piece, length);
        if (sink->wants_copy && (sink->is_elf || sink->is_static_library))
            start_copy(sink);
    }
    ws_checksummer_update(&sink->summer, piece, length);
    if (sink->row_hasher)
        ws_hasher_update(sink->row_hasher, piece, length);
    if (sink->copy_bytes)
        memcpy(sink->copy_bytes + sink->written, piece, length);
    else if (sink->copy && !sink->failure)
        ws_tempfile_write(sink->copy_fd, sink->written, piece, length, sink->temp_dir,
                          &sink->failure);
    sink->written += length;
}

bool ws_sink_finish(WsSink *sink, WsChecksums *sums, GError **error)
{
    if (sink->failure) {
        g_propagate_error(error, g_steal_pointer(&sink->failure));
        return false;
    }
    *sums = ws_checksummer_finish(&sink->summer);
    if (sink->row_hasher) {
        guint8 digest[WS_MAX_DIGEST_BYTES];
        gsize size = ws_hasher_finish(sink->row_hasher, digest);
        g_bytes_unref(sink->row->computed);
        sink->row->computed = g_bytes_new(digest, size);
    }
    return true;
}

WsContent *ws_sink_take_copy(WsSink *sink)
{
    return g_steal_pointer(&sink->copy);
}
