/* What the readers of Mach-O and PE share. Like a cursor, it remembers its first failure and yields
 * nothing from then on, so a reader checks once. */
#pragma once

#include "base/cursor.h"
#include "binary/binary.h"

#define WS_PARSER_WINDOW_BYTES 4096

typedef struct {
    const WsContent *content;
    WsBinary *binary; /* that is being filled in */
    GError *failure;

    /* private */
    GPtrArray *tables;
    guint64 name_bytes;
    WsExtent seen;
    guint8 window[WS_PARSER_WINDOW_BYTES];
} WsParser;

WsParser ws_parser_start(const WsContent *content, WsOs os);

/* Hands over the binary, or the failure. */
WsBinary *ws_parser_finish(WsParser *parser, GError **error);

/* Unless it `holds`, the file is corrupt, and "its `part` is malformed". Says whether all is well.
 */
bool ws_parser_expect(WsParser *parser, bool holds, const char *part);

/* The first lends a record, no larger than the window, until the next call. The second lends a
 * table until the parser finishes. */
WsCursor ws_parser_peek(WsParser *parser, guint64 offset, gsize size);
WsCursor ws_parser_table(WsParser *parser, guint64 offset, guint64 size);

/* Each lends a string for as long as the binary lives: the first `most` bytes of `text`, or fewer
 * before a NUL; and the string at this offset of the file. */
char *ws_parser_keep(WsParser *parser, const void *text, gsize most);
char *ws_parser_string(WsParser *parser, guint64 offset);

/* These add to lists of the binary, within the limits. */
void ws_parser_add_name(WsParser *parser, GPtrArray *names, const char *name);
void ws_parser_add_symbol(WsParser *parser, GArray *symbols, WsSymbol symbol);
void ws_parser_add_section(WsParser *parser, WsSection section);
