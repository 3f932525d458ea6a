/* RECORD: a CSV file of "path,algorithm=digest,size". */
#pragma once

#include "base/digest.h"

typedef struct {
    const char *path;
    const char *algorithm; /* "" if the row has no hash; so for the next two */
    const char *digest;
    const char *size;
    guint line;
    GBytes *computed; /* by the scan, if the algorithm is a strong one other than SHA-256 */
} WsRecordRow;

typedef struct {
    GArray *rows;        /* WsRecordRow */
    GHashTable *by_path; /* to the first row of each */
    char *fault;         /* the first thing that an installer would trip over, or NULL */
    bool has_bom;
    char *text; /* private */
} WsRecord;

typedef enum {
    WS_DIGEST_DIFFERS,
    WS_DIGEST_MISSPELLED, /* the right one, but in hex, padded or in the other base64 alphabet */
    WS_DIGEST_MATCHES,
} WsDigestMatch;

/* Takes `text`, which has a NUL after its `size` bytes. Reads as many rows as it can. */
WsRecord *ws_record_parse(char *text, gsize size);
void ws_record_free(WsRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRecord, ws_record_free)

/* `record` may be NULL. */
WsRecordRow *ws_record_find(const WsRecord *record, const char *path);

WsDigestMatch ws_record_compare_digest(const WsRecordRow *row, const guint8 *digest, gsize size);

/* In the row's own algorithm. A hash that cannot be checked, as with a NULL `sha256`, matches. */
WsDigestMatch ws_record_compare_row(const WsRecordRow *row, const WsSha256 *sha256);

/* A NULL `digest` makes RECORD's own row. */
void ws_record_append_row(GString *text, const char *path, const WsSha256 *digest, guint64 size);
