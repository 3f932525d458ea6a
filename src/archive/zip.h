/* The directory of a ZIP archive, and everything that is irregular about its structure.
 *
 * This is read here and not by libzip, which gives no data offsets, and which accepts or silently
 * mends several things that PyPI and uv reject. Section numbers are those of PKWARE's APPNOTE. */
#pragma once

#include "base/content.h"

enum {
    WS_ZIP_STORED = 0,
    WS_ZIP_DEFLATED = 8,
};

/* The date in the high half and the time in the low, so that a later time is a larger number. */
typedef guint32 WsDosTime;

/* In UTC, clamped to the years that ZIP can hold: 1980 to 2107. */
WsDosTime ws_dos_time_from_unix(gint64 seconds);

/* The nearest real time, since archives hold zeros and worse. */
WsDosTime ws_dos_time_normalize(WsDosTime time);

typedef struct {
    char *name; /* as stored; not necessarily UTF-8 */
    guint64 header_offset;
    guint64 data_offset;
    guint64 packed_size;
    guint64 size;
    guint32 crc;
    WsDosTime time;
    guint16 method;
    guint16 flags;
    guint16 name_length;
    guint16 extras_length;
    bool is_directory;
    bool is_symlink;
    bool is_executable;
    bool is_misplaced; /* its data cannot be located, or belongs to another entry */
} WsZipEntry;

typedef enum {
    WS_ZIP_UNUSUAL,   /* installers take it; PyPI does not */
    WS_ZIP_DEFECTIVE, /* some installer fails, but what was meant is clear */
    WS_ZIP_AMBIGUOUS, /* readers could disagree on the contents */
} WsZipFlawLevel;

typedef struct {
    WsZipFlawLevel level;
    const char *description;
    GPtrArray *names; /* the entries that have it; empty if it concerns the whole archive */
} WsZipFlaw;

typedef struct {
    WsContent *content;
    GArray *entries; /* WsZipEntry, in the directory's order */
    GArray *flaws;   /* WsZipFlaw */
} WsZip;

/* Fails only if there is no directory to be read; any other fault is a flaw. */
WsZip *ws_zip_read(WsContent *content, GError **error);
void ws_zip_free(WsZip *zip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsZip, ws_zip_free)
