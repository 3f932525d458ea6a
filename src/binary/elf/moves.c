/* Keeps everything that points at a block in step when the block moves. */
#include "binary/elf/blocks.h"

/* If `part` starts in a block that moved, makes it and `address` tell its new place. */
static bool follow(const GArray *blocks, WsExtent *part, guint64 *address)
{
    WS_EACH_IN_ARRAY (const WsElfBlock, block, blocks) {
        if (block->target.size == 0 || part->size == 0 ||
            !ws_ranges_overlap(block->offset, block->size, part->offset, 1))
            continue;
        guint64 into = part->offset - block->offset;
        part->offset = block->target.offset + into;
        if (block->kind != WS_ELF_BLOCK_PLAIN)
            part->size = block->target.size;
        *address = block->address + into;
        return true;
    }
    return false;
}

static void follow_with_segments(WsElfImage *image, const GArray *blocks)
{
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, image->segments) {
        WsExtent part = {segment->p_offset, segment->p_filesz};
        if (!ws_elf_segment_is_block(segment) || !follow(blocks, &part, &segment->p_vaddr))
            continue;
        segment->p_offset = part.offset;
        segment->p_filesz = segment->p_memsz = part.size;
        segment->p_paddr = segment->p_vaddr;
    }
}

static void follow_with_sections(WsElfImage *image, const GArray *blocks)
{
    WS_EACH_IN_ARRAY (Elf64_Shdr, section, image->sections) {
        WsExtent part = {section->sh_offset, section->sh_size};
        guint64 address = 0;
        if (!ws_elf_section_bytes(image, section).size || !follow(blocks, &part, &address))
            continue;
        section->sh_offset = part.offset;
        section->sh_size = part.size;
        if (section->sh_flags & SHF_ALLOC)
            section->sh_addr = address;
    }
}

static void follow_with_tags(WsElfImage *image, const GArray *blocks)
{
    for (guint table = 0; table < WS_ELF_TABLE_COUNT; table++) {
        Elf64_Dyn *entry = ws_elf_find_tag(image, ws_elf_table_tags[table]);
        if (entry)
            follow(blocks, &image->tables[table], &entry->d_un.d_ptr);
    }
    ws_elf_find_tag(image, DT_STRSZ)->d_un.d_val = image->tables[WS_ELF_STRINGS].size;
}

/* How far `symbol` moved with its section. On some machines ld makes _DYNAMIC absolute. */
static guint64 shift_of(const Elf64_Sym *symbol, const GArray *before, const GArray *after,
                        guint dynamic)
{
    bool is_absolute = symbol->st_shndx == SHN_ABS && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT;
    guint index = is_absolute ? dynamic : symbol->st_shndx;
    if (index >= before->len || (!is_absolute && index >= SHN_LORESERVE))
        return 0;
    /* __ehdr_start and its like only borrow the index of the first section. */
    const Elf64_Shdr *home = &g_array_index(before, Elf64_Shdr, index);
    if (symbol->st_value - home->sh_addr > (is_absolute ? 0 : home->sh_size))
        return 0;
    return g_array_index(after, Elf64_Shdr, index).sh_addr - home->sh_addr;
}

/* _DYNAMIC, __abi_tag and section symbols name places in what moved. */
static bool follow_with_symbols(WsElfDraft *draft, guint32 type, const GArray *before,
                                GError **error)
{
    guint dynamic = before->len;
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, before)
        dynamic = section->sh_type == SHT_DYNAMIC ? section_index : dynamic;
    g_autoptr(WsContent) content = ws_elf_draft_content(draft);
    for (WsExtent rest = ws_elf_find_symbols(draft->image, content, type); rest.size > 0;) {
        guint64 offset = rest.offset;
        g_autoptr(GArray) symbols = ws_elf_take_symbols(draft->image, content, &rest, error);
        if (!symbols)
            return false;
        bool changed = false;
        WS_EACH_IN_ARRAY (Elf64_Sym, symbol, symbols) {
            guint64 shift = shift_of(symbol, before, draft->image->sections, dynamic);
            symbol->st_value += shift;
            changed |= shift != 0;
        }
        if (changed && !ws_elf_draft_write_records(draft, offset, WS_ELF_SYMBOL, symbols->data,
                                                   symbols->len, error))
            return false;
    }
    return true;
}

bool ws_elf_follow_moves(WsElfDraft *draft, const GArray *blocks, GError **error)
{
    g_autoptr(GArray) before = g_array_copy(draft->image->sections);
    follow_with_segments(draft->image, blocks);
    follow_with_sections(draft->image, blocks);
    follow_with_tags(draft->image, blocks);
    return follow_with_symbols(draft, SHT_DYNSYM, before, error) &&
           follow_with_symbols(draft, SHT_SYMTAB, before, error);
}
