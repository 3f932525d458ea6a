#include "binary/parser.h"

WsParser ws_parser_start(const WsContent *content, WsOs os)
{
    WsBinary *binary = ws_binary_new();
    binary->os = os;
    return (WsParser){content, binary, .tables = g_ptr_array_new_with_free_func(g_free)};
}

WsBinary *ws_parser_finish(WsParser *parser, GError **error)
{
    g_autoptr(WsBinary) binary = parser->binary;
    g_ptr_array_unref(parser->tables);
    guint64 section_bytes = 0;
    WS_EACH_IN_ARRAY (const WsSection, section, binary->sections)
        section_bytes += section->size;
    if (!ws_parser_expect(parser, section_bytes <= ws_content_size(parser->content),
                          "table of sections")) {
        g_propagate_error(error, parser->failure);
        return NULL;
    }
    binary->weight = parser->name_bytes + sizeof(WsSection) * binary->sections->len +
                     sizeof(WsSymbol) * (binary->imports->len + binary->exports->len);
    return g_steal_pointer(&binary);
}

bool ws_parser_expect(WsParser *parser, bool holds, const char *part)
{
    if (!holds && !parser->failure)
        g_set_error(&parser->failure, WS_ERROR, WS_ERROR_CORRUPT, "its %s is malformed", part);
    return !parser->failure;
}

WsCursor ws_parser_peek(WsParser *parser, guint64 offset, gsize size)
{
    WsExtent *seen = &parser->seen;
    if (!parser->failure &&
        (offset < seen->offset || !ws_range_fits(offset - seen->offset, size, seen->size))) {
        guint64 end = ws_content_size(parser->content);
        *seen = (WsExtent){offset, CLAMP(end - MIN(offset, end), size, sizeof parser->window)};
        ws_content_read(parser->content, offset, parser->window, seen->size, &parser->failure);
    }
    return parser->failure ? (WsCursor){.overrun = true}
                           : ws_cursor(parser->window + (offset - seen->offset), size);
}

WsCursor ws_parser_table(WsParser *parser, guint64 offset, guint64 size)
{
    bool may_read =
        !parser->failure &&
        (size > ws_content_size(parser->content) ||
         ws_require_size("a table in it", size, WS_MAX_BINARY_TABLE_BYTES, &parser->failure));
    void *bytes = may_read ? ws_content_dup(parser->content, offset, size, &parser->failure) : NULL;
    g_ptr_array_add(parser->tables, bytes);
    return bytes ? ws_cursor(bytes, size) : (WsCursor){.overrun = true};
}

/* Names may overlap or share their beginnings, so a small file could stand for gigabytes. */
char *ws_parser_keep(WsParser *parser, const void *text, gsize most)
{
    gsize length = text && !parser->failure ? strnlen(text, most) : 0;
    char *kept = g_strndup(length ? text : "", length);
    g_ptr_array_add(parser->binary->storage, kept);
    parser->name_bytes += length + 1;
    guint64 limit = WS_MAX_BINARY_OVERLAP * ws_content_size(parser->content);
    if (!parser->failure)
        ws_require_size("the sum of its names", parser->name_bytes,
                        MIN(limit, WS_MAX_BINARY_TABLE_BYTES), &parser->failure);
    return kept;
}

char *ws_parser_string(WsParser *parser, guint64 offset)
{
    enum {
        PIECE_BYTES = 128
    };
    g_autoptr(GString) text = g_string_new(NULL);
    guint64 end = ws_content_size(parser->content);
    for (gsize length = PIECE_BYTES; length == PIECE_BYTES; offset += length) {
        WsCursor piece =
            ws_parser_peek(parser, offset, CLAMP(end - MIN(offset, end), 1, PIECE_BYTES));
        if (piece.overrun || text->len > WS_MAX_BINARY_TABLE_BYTES)
            break;
        length = strnlen((const char *)piece.bytes, piece.size);
        g_string_append_len(text, (const char *)piece.bytes, (gssize)length);
    }
    return ws_parser_keep(parser, text->str, text->len);
}

static bool has_room(WsParser *parser, guint count, guint limit, const char *things)
{
    return !parser->failure && ws_require_count("it", count + 1, limit, things, &parser->failure);
}

void ws_parser_add_name(WsParser *parser, GPtrArray *names, const char *name)
{
    if (has_room(parser, names->len, WS_MAX_BINARY_LIST_ITEMS, "dependencies or search paths") &&
        ws_require_size("the name of a library or folder in it", strlen(name),
                        WS_MAX_BINARY_NAME_BYTES, &parser->failure))
        g_ptr_array_add(names, (char *)name);
}

void ws_parser_add_symbol(WsParser *parser, GArray *symbols, WsSymbol symbol)
{
    if (has_room(parser, symbols->len, WS_MAX_BINARY_SYMBOLS, "symbols"))
        g_array_append_val(symbols, symbol);
}

void ws_parser_add_section(WsParser *parser, WsSection section)
{
    GArray *sections = parser->binary->sections;
    section.offset = section.size ? section.offset : 0;
    if (ws_parser_expect(
            parser, ws_range_fits(section.offset, section.size, ws_content_size(parser->content)),
            "table of sections") &&
        has_room(parser, sections->len, WS_MAX_BINARY_LIST_ITEMS, "sections"))
        g_array_append_val(sections, section);
}
