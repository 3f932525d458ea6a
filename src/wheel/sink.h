/* Takes a member's bytes as they are inflated: sums them and, if they are an ELF file or a static
 * library, keeps a copy that can be read at any offset. A large copy is kept in a temporary file.
 */
#pragma once

#include "archive/checksum.h"
#include "base/tempfile.h"
#include "wheel/record.h"

typedef struct {
    bool is_elf; /* known after the first piece; so for the next */
    bool is_static_library;

    /* private */
    guint64 size;
    guint64 written;
    bool wants_copy;
    const char *temp_dir;
    WsChecksummer summer;
    WsRecordRow *row;
    WsHasher *row_hasher;
    WsContent *copy;
    guint8 *copy_bytes; /* the copy owns these or the descriptor */
    int copy_fd;
    GError *failure;
} WsSink;

/* `row`, which may be NULL, receives the digest in its own algorithm. */
WsSink ws_sink_start(guint64 size, bool wants_copy, WsRecordRow *row, const char *temp_dir);
void ws_sink_clear(WsSink *sink);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsSink, ws_sink_clear)

/* A failure is kept for ws_sink_finish(). */
void ws_sink_write(WsSink *sink, const guint8 *piece, gsize length);
bool ws_sink_finish(WsSink *sink, WsChecksums *sums, GError **error);

/* NULL if it made none. */
WsContent *ws_sink_take_copy(WsSink *sink);
