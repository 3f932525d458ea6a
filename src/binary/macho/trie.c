/* The exports of Mach-O are a tree, whose edges spell their names. */
#include "binary/macho/macho.h"

#define WEAK_DEFINITION 4

typedef struct {
    gsize start; /* the length of the name before it */
    const char *label;
    guint64 node;
} Edge;

static guint64 take_uleb(WsCursor *cursor)
{
    guint64 value = 0;
    for (guint shift = 0; shift < 64; shift += 7) {
        guint64 byte = ws_cursor_uint(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static const char *take_label(WsCursor *cursor)
{
    WsCursor start = *cursor;
    while (ws_cursor_uint(cursor, 1) != 0)
        ;
    return (const char *)ws_cursor_take(&start, cursor->position - start.position);
}

static void read_node(WsParser *parser, WsCursor *node, const GString *name, GArray *pending)
{
    guint64 size = take_uleb(node);
    WsCursor export = *node;
    if (ws_cursor_take(node, size) && size > 0) {
        const char *kept = ws_parser_keep(parser, name->str, name->len);
        WsSymbol symbol = {ws_macho_plain_name(kept),
                           .is_weak = take_uleb(&export) & WEAK_DEFINITION};
        ws_parser_add_symbol(parser, parser->binary->exports, symbol);
    }
    for (guint64 count = ws_cursor_uint(node, 1); count > 0; count--) {
        Edge edge = {name->len, take_label(node)};
        edge.node = take_uleb(node);
        g_array_append_val(pending, edge);
    }
}

void ws_macho_read_trie(WsParser *parser, WsExtent trie)
{
    WsCursor table = ws_parser_table(parser, trie.offset, trie.size);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GArray) pending = ws_array_new(sizeof(Edge), NULL);
    g_array_append_vals(pending, &(Edge){.label = ""}, 1);
    /* No byte of a tree is read twice, which bounds the walk through what is not one. */
    for (guint64 visited = 0; pending->len > 0 && !parser->failure;) {
        Edge edge = g_array_index(pending, Edge, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        g_string_append(g_string_truncate(name, edge.start), edge.label);
        WsCursor node = table;
        ws_cursor_take(&node, edge.node);
        read_node(parser, &node, name, pending);
        visited += node.position - edge.node;
        ws_parser_expect(
            parser, !node.overrun && visited <= trie.size && pending->len <= WS_MAX_BINARY_SYMBOLS,
            "table of exports");
    }
}
