/* The records of a ZIP archive: what its readers and its writer share. */
#pragma once

#include "archive/zip.h"
#include "base/cursor.h"

#define WS_ZIP_LOCAL_SIGNATURE 0x04034b50
#define WS_ZIP_CENTRAL_SIGNATURE 0x02014b50
#define WS_ZIP_END_SIGNATURE "PK\5\6"
#define WS_ZIP_END64_SIGNATURE 0x06064b50
#define WS_ZIP_LOCATOR_SIGNATURE 0x07064b50
#define WS_ZIP_END64_BYTES 56
#define WS_ZIP_HOST_UNIX 3
#define WS_ZIP64_FIELD 0x0001
#define WS_ZIP64_MARK 0xffffffffU

enum {
    WS_ZIP_FLAG_ENCRYPTED = 1 << 0,
    WS_ZIP_FLAG_DESCRIPTOR = 1 << 3,
    WS_ZIP_FLAG_UTF8 = 1 << 11,
};

typedef struct {
    WsCursor zip64;        /* the field's data (4.5.3) */
    WsCursor unicode_path; /* 4.6.9 */
    bool has_zip64;
    bool has_unicode_path;
    bool has_repeat;
    bool is_malformed;
    bool lacks_value; /* set by ws_zip_widen() */
} WsZipExtras;

/* The fields that a local and a central header share, from "version needed" on. */
WsZipEntry ws_zip_parse_header(WsCursor *cursor);

WsZipExtras ws_zip_parse_extras(const guint8 *bytes, gsize size);

/* Replaces a 32-bit field that defers to Zip64 with the next 64-bit value. */
void ws_zip_widen(WsZipExtras *extras, guint64 *field);

/* `description` must be a literal. `entry` is NULL for the archive as a whole. */
void ws_zip_add_flaw(WsZip *zip, WsZipFlawLevel level, const WsZipEntry *entry,
                     const char *description);

/* Sets each entry's data offset, and records where the body contradicts the central directory. */
bool ws_zip_check_layout(WsZip *zip, guint64 directory_offset, GError **error);
