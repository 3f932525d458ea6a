/* An archive without its members' data: the local headers and the directory, as libzip writes them.
 * With that known beforehand, the archive can be written and hashed in one pass. */
#pragma once

#include "archive/writer.h"

typedef struct {
    GString *bytes;
    GArray *data_positions; /* gsize: where in `bytes` the data of each item belongs */
} WsZipFrame;

/* The frame must be cleared after a failure too. */
bool ws_zip_frame_make(WsZipFrame *frame, const GArray *items, GError **error);
void ws_zip_frame_clear(WsZipFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsZipFrame, ws_zip_frame_clear)
