/* Reads the input as an ELF file or a static library, and asks it everything that the upper layers
 * ask. */
#include "target.h"

#include "base/cursor.h"
#include "base/list.h"
#include "binary/elf/facts.h"
#include "binary/elf/functions.h"
#include "binary/elf/static_library.h"

#include <string.h>

#define MOST_LOOKUPS 64

static void check_symbols(WsElf *elf)
{
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, elf->exports)
        if (symbol_index < MOST_LOOKUPS && (symbol->version || !symbol->is_hidden))
            g_assert_true(ws_elf_provides(elf, symbol->name, symbol->version));
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, elf->imports)
        if (symbol_index < MOST_LOOKUPS)
            g_assert_true(ws_elf_imports(elf, symbol->name));
}

static void check_layout(const WsElf *elf, guint64 file_size)
{
    WS_EACH_IN_ARRAY (const WsElfSection, section, elf->sections) {
        g_assert_true(ws_range_fits(section->offset, section->size, file_size));
        if (section_index < MOST_LOOKUPS)
            g_assert_nonnull(ws_elf_section(elf, section->name));
    }
    g_assert_cmpuint(ws_elf_debug_bytes(elf), <=, elf->sections->len * file_size);
    g_assert_cmpuint(strlen(ws_elf_search_path(elf)), <, file_size);
    g_assert_true(ws_elf_mapped_span(elf) > 0 || !elf->is_dynamic);
    g_assert_true(ws_elf_misaligned_segment(elf, 65536) || !ws_elf_misaligned_segment(elf, 4096));
    g_assert_true(ws_elf_needs_executable_stack(elf, true) ||
                  !ws_elf_needs_executable_stack(elf, false));
}

static void check_functions(const WsElfImage *image, const WsElf *elf)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(names, "frame_dummy"); /* a local function of nearly every linked file */
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, elf->exports)
        g_hash_table_add(names, (char *)symbol->name);
    g_autoptr(GArray) functions = ws_elf_find_functions(image, names, NULL);
    g_assert_nonnull(functions);
    WS_EACH_IN_ARRAY (const WsElfFunction, function, functions)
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
    g_autoptr(WsElf) elf = image ? ws_elf_from_image(image, &error) : NULL;
    g_assert_true(!elf != !error);
    if (elf) {
        check_symbols(elf);
        check_layout(elf, size);
        check_functions(image, elf);
    }
    return 0;
}
