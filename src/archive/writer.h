/* Writes a ZIP archive from members that are already compressed, in the one form that PyPI, pip, uv
 * and installer all accept: sizes in the local headers, no descriptors, comments, links or
 * directory entries, and modes 0644 and 0755 from a Unix host. */
#pragma once

#include "archive/zip.h"
#include "base/digest.h"
#include "base/output.h"
#include "base/work.h"

typedef struct {
    const char *name;  /* UTF-8 */
    WsContent *source; /* holds the packed bytes at `offset` */
    guint64 offset;
    guint64 packed_size;
    guint64 size;
    guint32 crc;
    WsDosTime time;
    guint16 method;
    bool is_executable;
} WsZipItem;

/* The archive's bytes, which refer to those of the items. */
WsContent *ws_zip_assemble(const GArray *items);

/* Has libzip, a reader that shares no code with ours, check that the file holds `count` members
 * whose headers agree. */
bool ws_zip_verify(int fd, guint count, GError **error);

/* Assembles, writes and verifies. `sha256`, which may be NULL, receives the archive's. */
bool ws_zip_write(WsOutput *output, const GArray *items, const WsWork *work, WsSha256 *sha256,
                  GError **error);
