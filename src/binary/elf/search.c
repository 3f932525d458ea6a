/* Finds functions and string literals in an ELF file. */
#include "binary/elf/elf.h"

/* The names of a large C++ library run to 100 MB, so they are read a window at a time. */
#define WINDOW_BYTES WS_MIB
#define LONGEST_NAME_BYTES (64 * WS_KIB)

static void add_function(GArray *functions, const Elf64_Sym *symbol)
{
    WsFunction function = {symbol->st_value, symbol->st_size};
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF)
        g_array_append_val(functions, function);
}

/* Adds the offset of each wanted name to `offsets`. A linker may store a name as the tail of
 * another, and those are missed; mangled names seldom are such tails. */
static bool find_names(const WsElfImage *image, WsExtent strings, GHashTable *names,
                       GHashTable *offsets, GError **error)
{
    for (guint64 start = 0; start < strings.size;) {
        guint64 size = MIN(strings.size - start, WINDOW_BYTES + LONGEST_NAME_BYTES);
        g_autofree char *window =
            ws_content_dup(image->content, strings.offset + start, size, error);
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
    const Elf64_Shdr *table = ws_elf_find_section(image, SHT_SYMTAB);
    if (!table || table->sh_link >= image->sections->len)
        return true;
    const Elf64_Shdr *strings = &g_array_index(image->sections, Elf64_Shdr, table->sh_link);
    g_autoptr(GHashTable) offsets = g_hash_table_new(NULL, NULL);
    if (!find_names(image, ws_elf_section_bytes(image, strings), names, offsets, error))
        return false;
    WsExtent rest = ws_elf_find_symbols(image, image->content, SHT_SYMTAB);
    while (rest.size > 0 && g_hash_table_size(offsets) > 0) {
        g_autoptr(GArray) symbols = ws_elf_take_symbols(image, image->content, &rest, error);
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

GArray *ws_elf_find_functions(const WsElfImage *image, GHashTable *names, GError **error)
{
    g_autoptr(GArray) found = ws_array_new(sizeof(WsFunction), NULL);
    WS_EACH_IN_ARRAY (const Elf64_Sym, symbol, image->symbols)
        if (g_hash_table_contains(names, image->strings + symbol->st_name))
            add_function(found, symbol);
    if (!search_symtab(image, names, found, error))
        return NULL;
    g_array_sort(found, compare_addresses);
    GArray *distinct = ws_array_new(sizeof(WsFunction), NULL);
    WS_EACH_IN_ARRAY (const WsFunction, function, found)
        if (function_index == 0 || function->address != function[-1].address)
            g_array_append_vals(distinct, function, 1);
    return distinct;
}

static void cut_out(GArray *ranges, WsExtent hole)
{
    for (guint i = ranges->len; i-- > 0;) {
        WsExtent *range = &g_array_index(ranges, WsExtent, i);
        if (!ws_ranges_overlap(range->offset, range->size, hole.offset, hole.size))
            continue;
        guint64 end = range->offset + range->size;
        guint64 resumes = MIN(hole.offset + hole.size, end);
        range->size = MAX(hole.offset, range->offset) - range->offset;
        g_array_insert_vals(ranges, i + 1, &(WsExtent){resumes, end - resumes}, 1);
    }
}

GArray *ws_elf_find_constants(const WsElfImage *image)
{
    GArray *ranges = ws_array_new(sizeof(WsExtent), NULL);
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections) {
        const char *name = ws_elf_section_name(image, section);
        WsExtent bytes = ws_elf_section_bytes(image, section);
        if (g_str_has_prefix(name, ".rodata") || g_str_equal(name, ".lrodata"))
            g_array_append_val(ranges, bytes);
    }
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        WsExtent bytes = {segment->p_offset, segment->p_filesz};
        if (image->section_names_size == 0 && segment->p_type == PT_LOAD &&
            !(segment->p_flags & PF_W))
            g_array_append_val(ranges, bytes);
    }
    const Elf64_Phdr *interpreter = ws_elf_find_segment(image, PT_INTERP);
    if (interpreter)
        cut_out(ranges, (WsExtent){interpreter->p_offset, interpreter->p_filesz});
    cut_out(ranges, image->tables[WS_ELF_STRINGS]);
    return ranges;
}
