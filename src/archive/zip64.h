/* Makes up for a fault in libzip. If the largest size or offset in a central header is exactly
 * 0xffffffff, the header defers to a Zip64 field that libzip leaves empty, and Python and uv reject
 * the archive. The field is filled in as it is written; libzip asks for the file's position, so its
 * offsets stay right. Just below that size libzip adds a field that the local header does not defer
 * to, and the header is made to. */
#pragma once

#include <glib.h>

/* Starts zeroed. */
typedef struct {
    guint8 missing_bytes;
    guint8 replacement[64];
} WsZip64Mender;

/* Takes each of libzip's writes other than members' data, and lends what to write instead. */
const void *ws_zip64_mend(WsZip64Mender *mender, const void *bytes, gsize *size);
