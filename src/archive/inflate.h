/* Reads a member's bytes out of an archive, and notes where its deflate stream can be cut.
 *
 * It accepts one thing that zlib, and so pip, rejects: a block whose Huffman code leaves some bit
 * patterns unassigned, provided that none of those occurs. Such a member fails to install; it never
 * installs as other bytes. */
#pragma once

#include "archive/zip.h"
#include "base/limits.h"

/* How far back a deflate stream may refer. */
#define WS_DEFLATE_WINDOW_BYTES (32 * WS_KIB)

/* The size of each piece that an inflater yields, but for the last. */
#define WS_INFLATE_PIECE_BYTES (256 * WS_KIB)

/* The start of a deflate block. */
typedef struct {
    guint64 bit;    /* in the compressed stream */
    guint64 offset; /* in the plain bytes */
} WsMark;

typedef struct WsInflater WsInflater;

/* Reads `packed`, which must inflate to exactly `size` bytes. If `marks` (WsMark) is given, it
 * receives the start of the first block and of about one block in each piece. */
WsInflater *ws_inflater_new(WsContent *packed, guint16 method, guint64 size, GArray *marks);

/* Fails for an entry that is encrypted or compressed by another method. */
WsInflater *ws_inflater_for_entry(const WsZip *zip, const WsZipEntry *entry, GArray *marks,
                                  GError **error);

void ws_inflater_free(WsInflater *inflater);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsInflater, ws_inflater_free)

/* Fills `piece` with the next WS_INFLATE_PIECE_BYTES, or with all that is left. A stream that is
 * damaged, or is longer or shorter than declared, is WS_ERROR_CORRUPT; the call that reaches the
 * declared size checks that the stream ends there. */
bool ws_inflater_read(WsInflater *inflater, guint8 *piece, gsize *length, GError **error);

bool ws_inflater_is_done(const WsInflater *inflater);
