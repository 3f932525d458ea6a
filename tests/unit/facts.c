#include "unit/facts.h"

#include "base/cursor.h"
#include "binary/read.h"

#define MOST_LOOKUPS 64

static void check_slice(WsBinary *slice, gsize size)
{
    g_assert_nonnull(slice->gpu_targets);
    WS_EACH_IN_ARRAY (const WsSection, section, slice->sections)
        g_assert_true(ws_range_fits(section->offset, section->size, size));
    g_assert_cmpuint(slice->debug_bytes + slice->code_bytes, <=, 2 * size);
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, slice->exports)
        if (symbol_index < MOST_LOOKUPS && *symbol->name != '#')
            g_assert_true(ws_binary_provides(slice, symbol->name, NULL));
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, slice->imports)
        if (symbol_index < MOST_LOOKUPS && symbol->file)
            g_assert_true(ws_strings_contain(slice->needed, symbol->file) ||
                          ws_strings_contain(slice->optional, symbol->file));
}

void assert_facts_hold(const guint8 *bytes, gsize size, WsOs os)
{
    if (ws_binary_identify(bytes, size) != os)
        return;
    g_autoptr(WsContent) content = ws_content_take(g_memdup2(bytes, size), size);
    g_autoptr(GError) error = NULL;
    g_autoptr(WsBinary) binary =
        ws_binary_read(content, &(WsBinaryQuery){.with_digests = true}, &error);
    g_assert_true(!binary != !error);
    WS_EACH_SLICE (slice, binary) {
        g_assert_cmpint(slice->os, ==, os);
        check_slice(slice, size);
    }
}
