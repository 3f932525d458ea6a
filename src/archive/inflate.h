/* Reads a member's bytes out of an archive.
 *
 * It accepts one thing that zlib, and so pip, rejects: a block whose Huffman code leaves some bit
 * patterns unassigned, provided that none of those occurs. Such a member fails to install; it never
 * installs as other bytes. */
#pragma once

#include "archive/zip.h"

/* How far back a deflate stream may refer. */
#define WS_DEFLATE_WINDOW_BYTES (32 * WS_KIB)

/* The size of each piece that an inflater yields, but for the last. */
#define WS_INFLATE_PIECE_BYTES (256 * WS_KIB)

/* The first `packed` bytes of a stream inflate to `offset` bytes, or to a very few more. */
typedef struct {
    guint64 packed;
    guint64 offset;
} WsCheckpoint;

typedef struct WsInflater WsInflater;

/* Reads `packed`, which must inflate to exactly `size` bytes. `checkpoints` (WsCheckpoint), which
 * may be NULL, receives one for each 128 KiB of `packed`. */
WsInflater *ws_inflater_new(WsContent *packed, guint16 method, guint64 size, GArray *checkpoints);

/* Fails for an entry that is encrypted or compressed by another method. */
WsInflater *ws_inflater_for_entry(const WsZip *zip, const WsZipEntry *entry, GArray *checkpoints,
                                  GError **error);

void ws_inflater_free(WsInflater *inflater);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsInflater, ws_inflater_free)

/* Fills `piece` with the next WS_INFLATE_PIECE_BYTES, or with all that is left. A stream that is
 * damaged, or is longer or shorter than declared, is WS_ERROR_CORRUPT; the call that reaches the
 * declared size checks that the stream ends there. */
bool ws_inflater_read(WsInflater *inflater, guint8 *piece, gsize *length, GError **error);

bool ws_inflater_is_done(const WsInflater *inflater);

/* A whole member, for the rare work that needs its bytes again. A large one is kept in a file. */
WsContent *ws_inflate_whole(WsContent *packed, guint64 size, const char *temp_dir, GError **error);
