/* METADATA and WHEEL: "Key: value" fields, read as Python's email parser reads them. Whatever is
 * not edited is written back as it was. */
#pragma once

#include "base/base.h"

typedef struct {
    char *key;
    char *value; /* unfolded and trimmed */
    char *raw;   /* with its line endings */
} WsField;

typedef struct {
    GPtrArray *fields; /* WsField */
    GString *body;     /* from the first line that is not a field */
    const char *newline;
    bool has_bom;
    bool is_utf8;
} WsHeaders;

/* `text` has a NUL after its `size` bytes. It stops at one field more than WS_MAX_HEADER_FIELDS. */
WsHeaders *ws_headers_parse(const char *text, gsize size);

/* The same within the limits on fields, for the member `name`. Prose, such as License, has none. */
WsHeaders *ws_headers_read(const char *name, const char *text, gsize size, GError **error);

void ws_headers_free(WsHeaders *headers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsHeaders, ws_headers_free)

/* Keys are matched in any case. `headers` may be NULL, for a file that is absent. */
const char *ws_headers_get(const WsHeaders *headers, const char *key);
GPtrArray *ws_headers_get_all(const WsHeaders *headers, const char *key);

/* The first field of this key, as it is in the file; empty if there is none. */
const char *ws_headers_get_raw(const WsHeaders *headers, const char *key);

/* Puts these values in place of the key's present ones. A NULL `value` removes the key. */
void ws_headers_set_all(WsHeaders *headers, const char *key, const GPtrArray *values);
void ws_headers_set(WsHeaders *headers, const char *key, const char *value);

/* The same, but a field that has one of the values stays as it is, and new ones follow the last. */
void ws_headers_update(WsHeaders *headers, const char *key, const GPtrArray *values);

/* Has the first field of this key spaces after its value? `headers` may be NULL. */
bool ws_headers_is_padded(const WsHeaders *headers, const char *key);

/* Writes each field of this key as "Key: value" on one line. Says whether that changed any. */
bool ws_headers_respell(WsHeaders *headers, const char *key);

/* Takes in the fields that follow a blank line, where appending to a file leaves them unread. */
void ws_headers_close_gaps(WsHeaders *headers);

/* Without a byte-order mark, which hides the first field from installers. */
GString *ws_headers_format(const WsHeaders *headers);
