#include "archive/unpack.h"

#include "archive/inflate.h"
#include "base/tempfile.h"

WsContent *ws_inflate_whole(WsContent *packed, guint64 size, const char *temp_dir, GError **error)
{
    g_autoptr(WsInflater) inflater = ws_inflater_new(packed, WS_ZIP_DEFLATED, size, NULL);
    bool in_memory = size <= WS_LARGEST_CONTENT_IN_MEMORY;
    int fd = in_memory ? -1 : ws_tempfile_open(temp_dir, error);
    if (!in_memory && fd < 0)
        return NULL;
    guint8 *bytes = g_malloc(in_memory ? size + 1 : WS_INFLATE_PIECE_BYTES);
    g_autofree guint8 *piece = in_memory ? NULL : bytes;
    g_autoptr(WsContent) plain =
        in_memory ? ws_content_take(bytes, size) : ws_content_take_fd(fd, size);
    for (gsize done = 0, length = 0; !ws_inflater_is_done(inflater); done += length)
        if (!ws_inflater_read(inflater, in_memory ? bytes + done : piece, &length, error) ||
            (!in_memory && !ws_tempfile_write(fd, done, piece, length, temp_dir, error)))
            return NULL;
    return g_steal_pointer(&plain);
}
