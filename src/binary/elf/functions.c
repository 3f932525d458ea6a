#include "binary/elf/functions.h"

#include "base/limits.h"
#include "base/list.h"
#include "binary/elf/payload.h"

#include <string.h>

/* The names of a large C++ library run to 100 MB, so they are read a window at a time. */
#define WINDOW_BYTES WS_MIB
#define LONGEST_NAME_BYTES (64 * WS_KIB)
#define SYMBOLS_PER_READ 65536

static void add_function(GArray *functions, const Elf64_Sym *symbol)
{
    WsFunction function = {symbol->st_value, symbol->st_size};
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF)
        g_array_append_val(functions, function);
}

/* Adds the offset of each wanted name to `offsets`. A linker may store a name as the tail of
 * another, and those are missed; mangled names seldom are such tails. */
static bool find_names(const WsElfImage *image, const Elf64_Shdr *strings, GHashTable *names,
                       GHashTable *offsets, GError **error)
{
    for (guint64 start = 0; start < strings->sh_size;) {
        guint64 size = MIN(strings->sh_size - start, WINDOW_BYTES + LONGEST_NAME_BYTES);
        g_autofree char *window =
            ws_content_dup(image->content, strings->sh_offset + start, size, error);
        if (!window)
            return false;
        guint64 at = 0;
        for (; at < MIN(size, WINDOW_BYTES); at += strlen(window + at) + 1)
            if (g_hash_table_contains(names, window + at))
                g_hash_table_add(offsets, GSIZE_TO_POINTER(start + at));
        start += at;
    }
    return true;
}

static bool search_symtab(const WsElfImage *image, GHashTable *names, GArray *functions,
                          GError **error)
{
    guint64 file_size = ws_content_size(image->content);
    const Elf64_Shdr *table = ws_elf_find_section(image, SHT_SYMTAB);
    if (!table || !ws_elf_section_is_in_file(table, file_size) ||
        table->sh_link >= image->sections->len)
        return true;
    const Elf64_Shdr *strings = &g_array_index(image->sections, Elf64_Shdr, table->sh_link);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    if (ws_elf_section_is_in_file(strings, file_size) &&
        !find_names(image, strings, names, offsets, error))
        return false;

    guint64 each = ws_elf_record_size(image->format, WS_ELF_SYMBOL);
    guint64 count = g_hash_table_size(offsets) > 0 ? table->sh_size / each : 0;
    for (guint64 done = 0; done < count; done += SYMBOLS_PER_READ) {
        g_autoptr(GArray) symbols = ws_elf_read_records(
            image->content, image->format, WS_ELF_SYMBOL, table->sh_offset + done * each,
            MIN(count - done, SYMBOLS_PER_READ), error);
        if (!symbols)
            return false;
        WS_EACH_IN_ARRAY (const Elf64_Sym, symbol, symbols)
            if (g_hash_table_contains(offsets, GSIZE_TO_POINTER(symbol->st_name)))
                add_function(functions, symbol);
    }
    return true;
}

static int compare_addresses(const void *a, const void *b)
{
    return WS_COMPARE(((const WsFunction *)a)->address, ((const WsFunction *)b)->address);
}

GArray *ws_elf_find_functions(const WsElfImage *image, GHashTable *names, bool with_hidden,
                              GError **error)
{
    g_autoptr(GArray) found = ws_array_new(sizeof(WsFunction), NULL);
    WS_EACH_IN_ARRAY (const Elf64_Sym, symbol, image->symbols)
        if (g_hash_table_contains(names, image->strings + symbol->st_name))
            add_function(found, symbol);
    if (with_hidden && !search_symtab(image, names, found, error))
        return NULL;
    g_array_sort(found, compare_addresses);
    GArray *distinct = ws_array_new(sizeof(WsFunction), NULL);
    WS_EACH_IN_ARRAY (const WsFunction, function, found)
        if (function_index == 0 || function->address != function[-1].address)
            g_array_append_vals(distinct, function, 1);
    return distinct;
}
