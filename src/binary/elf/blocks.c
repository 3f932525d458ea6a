#include "binary/elf/blocks.h"

#define LARGEST_ALIGNMENT 64
#define MOST_PADDING_BYTES 15

bool ws_elf_segment_is_block(const Elf64_Phdr *segment)
{
    return segment->p_filesz > 0 &&
           (segment->p_type == PT_INTERP || segment->p_type == PT_NOTE ||
            segment->p_type == WS_ELF_PT_GNU_PROPERTY || segment->p_type == PT_DYNAMIC);
}

static void add_block(GArray *blocks, const WsElfImage *image, WsElfBlockKind kind, WsExtent extent,
                      bool is_pinned)
{
    guint64 file_size = ws_content_size(image->content);
    if (extent.size == 0 || !ws_range_fits(extent.offset, extent.size, file_size))
        return;
    WsElfBlock block = {kind, extent.offset, extent.size, .alignment = 8, .is_pinned = is_pinned};
    /* A linker may pad a table, and then only its section knows. */
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections) {
        if (!ws_elf_section_bytes(image, section).size || section->sh_offset != block.offset)
            continue;
        block.size = MAX(block.size, section->sh_size);
        while (block.alignment < MIN(section->sh_addralign, LARGEST_ALIGNMENT))
            block.alignment *= 2;
    }
    g_array_append_val(blocks, block);
}

static int compare_offsets(const void *a, const void *b)
{
    return WS_COMPARE(((const WsElfBlock *)a)->offset, ((const WsElfBlock *)b)->offset);
}

/* Note segments overlap in all sorts of ways, and are moved as one. */
static bool merge_overlaps(GArray *blocks, GError **error)
{
    g_array_sort(blocks, compare_offsets);
    for (guint i = 1; i < blocks->len;) {
        WsElfBlock *previous = &g_array_index(blocks, WsElfBlock, i - 1);
        const WsElfBlock *block = previous + 1;
        if (block->offset >= previous->offset + previous->size) {
            i++;
            continue;
        }
        if (previous->kind != WS_ELF_BLOCK_PLAIN || block->kind != WS_ELF_BLOCK_PLAIN)
            return ws_fail(error, WS_ERROR_REFUSED, "its loader tables overlap one another");
        previous->size = MAX(previous->size, block->offset + block->size - previous->offset);
        previous->alignment = MAX(previous->alignment, block->alignment);
        previous->is_pinned |= block->is_pinned;
        g_array_remove_index(blocks, i);
    }
    return true;
}

/* Without the compiler's start files, mold defines it in whichever section is first. */
static bool is_dso_handle(const WsElfImage *image, const Elf64_Sym *symbol)
{
    guint strings = MIN(ws_elf_find_section(image, SHT_SYMTAB)->sh_link, image->sections->len - 1);
    guint64 offset =
        g_array_index(image->sections, Elf64_Shdr, strings).sh_offset + symbol->st_name;
    char name[sizeof "__dso_handle"];
    return ws_content_read(image->content, offset, name, sizeof name, NULL) &&
           memcmp(name, "__dso_handle", sizeof name) == 0;
}

/* No linker puts a symbol into .interp or the build id unasked, so code reads one that has any. */
static bool shows_reader(const WsElfImage *image, const Elf64_Sym *symbol)
{
    if (symbol->st_shndx >= MIN(image->sections->len, SHN_LORESERVE) ||
        ELF64_ST_TYPE(symbol->st_info) == STT_SECTION)
        return false;
    const Elf64_Shdr *home = &g_array_index(image->sections, Elf64_Shdr, symbol->st_shndx);
    const char *name = ws_elf_section_name(image, home);
    return (g_str_equal(name, ".interp") || g_str_equal(name, ".note.gnu.build-id")) &&
           symbol->st_value - home->sh_addr < home->sh_size && !is_dso_handle(image, symbol);
}

/* A header may also describe bytes of an ordinary section. A nameless one is a retired table. */
static bool pin_blocks(GArray *blocks, const WsElfImage *image, GError **error)
{
    g_autofree bool *is_read = g_new0(bool, image->sections->len);
    for (WsExtent rest = ws_elf_find_symbols(image, image->content, SHT_SYMTAB); rest.size > 0;) {
        g_autoptr(GArray) symbols = ws_elf_take_symbols(image, image->content, &rest, error);
        if (!symbols)
            return false;
        WS_EACH_IN_ARRAY (const Elf64_Sym, symbol, symbols)
            if (shows_reader(image, symbol))
                is_read[symbol->st_shndx] = true;
    }
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections) {
        WsExtent bytes = ws_elf_section_bytes(image, section);
        if (is_read[section_index] ||
            (section->sh_name && !ws_elf_section_is_metadata(image, section)))
            WS_EACH_IN_ARRAY (WsElfBlock, block, blocks)
                block->is_pinned |=
                    ws_ranges_overlap(bytes.offset, bytes.size, block->offset, block->size);
    }
    return true;
}

GArray *ws_elf_find_blocks(const WsElfImage *image, GError **error)
{
    g_autoptr(GArray) blocks = ws_array_new(sizeof(WsElfBlock), NULL);
    for (guint table = 0; table < WS_ELF_TABLE_COUNT; table++)
        add_block(blocks, image,
                  table == WS_ELF_STRINGS ? WS_ELF_BLOCK_STRINGS : WS_ELF_BLOCK_PLAIN,
                  image->tables[table], false);
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments)
        if (ws_elf_segment_is_block(segment))
            add_block(blocks, image,
                      segment->p_type == PT_DYNAMIC ? WS_ELF_BLOCK_DYNAMIC : WS_ELF_BLOCK_PLAIN,
                      (WsExtent){segment->p_offset, segment->p_filesz},
                      segment->p_type == PT_NOTE && !ws_elf_notes_are_standard(image, segment));
    add_block(blocks, image, WS_ELF_BLOCK_SECTION_TABLE,
              (WsExtent){image->header.e_shoff,
                         (guint64)image->sections->len * image->header.e_shentsize},
              false);
    if (!merge_overlaps(blocks, error) || !pin_blocks(blocks, image, error))
        return NULL;
    return g_steal_pointer(&blocks);
}

/* The block that holds the whole range, or NULL. */
static WsElfBlock *find_holder(const GArray *blocks, guint64 offset, guint64 size)
{
    WS_EACH_IN_ARRAY (WsElfBlock, block, blocks)
        if (offset >= block->offset &&
            ws_range_fits(offset - block->offset, MAX(size, 1), block->size))
            return block;
    return NULL;
}

WsElfBlock *ws_elf_block_of_kind(const GArray *blocks, WsElfBlockKind kind)
{
    WS_EACH_IN_ARRAY (WsElfBlock, block, blocks)
        if (block->kind == kind)
            return block;
    return NULL;
}

/* Without sections nothing tells what lies between the blocks of a LOAD segment, so only a gap that
 * is small enough to be padding counts as free. */
static bool has_unknown_bytes(const WsElfImage *image, const GArray *blocks, WsExtent range)
{
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        guint64 position = MAX(range.offset, segment->p_offset);
        guint64 end = MIN(range.offset + range.size, segment->p_offset + segment->p_filesz);
        WS_EACH_IN_ARRAY (const WsElfBlock, block, blocks)
            if (block->offset <= position + MOST_PADDING_BYTES)
                position = MAX(position, block->offset + block->size);
        if (position < end)
            return true;
    }
    return false;
}

bool ws_elf_range_is_movable(const WsElfImage *image, const GArray *blocks, WsExtent range)
{
    WS_EACH_IN_ARRAY (const WsElfBlock, block, blocks)
        if (block->is_pinned &&
            ws_ranges_overlap(range.offset, range.size, block->offset, block->size))
            return false;
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections)
        if (ws_elf_section_bytes(image, section).size &&
            ws_ranges_overlap(range.offset, range.size, section->sh_offset, section->sh_size) &&
            !find_holder(blocks, section->sh_offset, section->sh_size))
            return false;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments)
        if (segment->p_type != PT_LOAD && segment->p_type != PT_NULL &&
            !ws_elf_segment_is_block(segment) &&
            ws_ranges_overlap(range.offset, range.size, segment->p_offset, segment->p_filesz))
            return false;
    return image->sections->len > 0 || !has_unknown_bytes(image, blocks, range);
}

void ws_elf_evict_range(GArray *blocks, WsExtent range)
{
    WS_EACH_IN_ARRAY (WsElfBlock, block, blocks)
        block->moves |= ws_ranges_overlap(range.offset, range.size, block->offset, block->size);
}
