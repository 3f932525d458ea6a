/* Reads the input as an ELF file or a static library, and asks it everything that the upper layers
 * ask. */
#include "target.h"

#include "base/cursor.h"
#include "base/list.h"
#include "binary/elf/elf.h"
#include "binary/read.h"

#include <string.h>

#define MOST_LOOKUPS 64

static void check_symbols(WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->exports)
        if (symbol_index < MOST_LOOKUPS && (symbol->version || !symbol->is_hidden))
            g_assert_true(ws_binary_provides(binary, symbol->name, symbol->version));
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
        if (symbol_index < MOST_LOOKUPS)
            g_assert_true(ws_binary_imports(binary, symbol->name));
}

static void check_layout(const WsBinary *binary, guint64 file_size)
{
    WS_EACH_IN_ARRAY (const WsSection, section, binary->sections) {
        g_assert_true(ws_range_fits(section->offset, section->size, file_size));
        g_assert_cmpuint(strlen(section->name), <, file_size);
    }
    g_assert_cmpuint(binary->debug_bytes, <=, binary->sections->len * file_size);
    g_assert_cmpuint(strlen(ws_binary_search_path(binary)), <, file_size);
    g_assert_true(binary->mapped_span > 0 || !binary->is_dynamic);
    g_assert_true(binary->limiting_segment || binary->largest_page == G_MAXUINT64);
}

static void check_functions(const WsElfImage *image, const WsBinary *binary)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(names, "frame_dummy"); /* a local function of nearly every linked file */
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->exports)
        g_hash_table_add(names, (char *)symbol->name);
    g_autoptr(GArray) functions = ws_elf_find_functions(image, names, NULL);
    g_assert_nonnull(functions);
    WS_EACH_IN_ARRAY (const WsFunction, function, functions)
        g_assert_true(function_index == 0 || function[-1].address < function->address);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(WsContent) content = ws_content_take(g_memdup2(data, size), size);
    WsStaticLibrary library;
    if (ws_static_library_has_magic(data, size))
        g_assert_true(ws_static_library_read(content, &library, NULL));
    g_autoptr(GError) error = NULL;
    g_autoptr(WsElfImage) image = ws_elf_image_read(content, &error);
    g_autoptr(WsBinary) binary =
        image ? ws_binary_read(content, &(WsBinaryQuery){.with_paths = true}, &error) : NULL;
    g_assert_true(!binary != !error);
    if (binary) {
        g_assert_true(ws_binary_is_same_build(binary, content, binary, content));
        check_symbols(binary);
        check_layout(binary, size);
        check_functions(image, binary);
    }
    return 0;
}
