/* Keeps everything that points at a block in step when the block moves. */
#include "binary/elf/blocks.h"

typedef struct {
    WsElfDraft *draft;
    const Elf64_Shdr *before;
    const Elf64_Shdr *after;
    guint count;
    const Elf64_Shdr *dynamic; /* among `before`, or NULL */
} Sections;

/* If `part` starts in a block that moved, makes it and `address` tell its new place. */
static bool follow(const GArray *moves, WsExtent *part, guint64 *address)
{
    WS_EACH_IN_ARRAY (const WsElfMove, move, moves) {
        const WsElfBlock *block = move->block;
        if (part->size == 0 || !ws_ranges_overlap(block->offset, block->size, part->offset, 1))
            continue;
        guint64 into = part->offset - block->offset;
        part->offset = move->target.offset + into;
        if (block->kind != WS_ELF_BLOCK_PLAIN)
            part->size = move->target.size;
        *address = move->address + into;
        return true;
    }
    return false;
}

static void follow_with_segments(WsElfImage *image, const GArray *moves)
{
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, image->segments) {
        WsExtent part = {segment->p_offset, segment->p_filesz};
        if (!ws_elf_segment_is_block(segment) || !follow(moves, &part, &segment->p_vaddr))
            continue;
        segment->p_offset = part.offset;
        segment->p_filesz = segment->p_memsz = part.size;
        segment->p_paddr = segment->p_vaddr;
    }
}

static void follow_with_sections(WsElfImage *image, const GArray *moves)
{
    WS_EACH_IN_ARRAY (Elf64_Shdr, section, image->sections) {
        WsExtent part = {section->sh_offset, section->sh_size};
        guint64 address = 0;
        if (!ws_elf_section_bytes(image, section).size || !follow(moves, &part, &address))
            continue;
        section->sh_offset = part.offset;
        section->sh_size = part.size;
        if (section->sh_flags & SHF_ALLOC)
            section->sh_addr = address;
    }
}

static void follow_with_tags(WsElfImage *image, const GArray *moves)
{
    for (guint table = 0; table < WS_ELF_TABLE_COUNT; table++) {
        Elf64_Dyn *entry = ws_elf_find_tag(image, ws_elf_table_tags[table]);
        if (entry)
            follow(moves, &image->tables[table], &entry->d_un.d_ptr);
    }
    ws_elf_find_tag(image, DT_STRSZ)->d_un.d_val = image->tables[WS_ELF_STRINGS].size;
}

/* The section that `symbol` lies in, or NULL. On some machines ld makes _DYNAMIC absolute. */
static const Elf64_Shdr *home_of(const Elf64_Sym *symbol, const Sections *sections)
{
    if (symbol->st_shndx == SHN_ABS && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT &&
        sections->dynamic && symbol->st_value == sections->dynamic->sh_addr)
        return sections->dynamic;
    if (symbol->st_shndx >= MIN(sections->count, SHN_LORESERVE))
        return NULL;
    /* __ehdr_start and its like only borrow the index of the first section. */
    const Elf64_Shdr *section = &sections->before[symbol->st_shndx];
    return symbol->st_value - section->sh_addr <= section->sh_size ? section : NULL;
}

/* _DYNAMIC, __abi_tag and section symbols name places in what moved. */
static bool follow_with_symbols(GArray *symbols, guint64 offset, void *data, GError **error)
{
    const Sections *sections = data;
    bool changed = false;
    WS_EACH_IN_ARRAY (Elf64_Sym, symbol, symbols) {
        const Elf64_Shdr *home = home_of(symbol, sections);
        guint64 shift = home ? sections->after[home - sections->before].sh_addr - home->sh_addr : 0;
        symbol->st_value += shift;
        changed |= shift != 0;
    }
    return !changed || ws_elf_draft_write_records(sections->draft, offset, WS_ELF_SYMBOL,
                                                  symbols->data, symbols->len, error);
}

bool ws_elf_follow_moves(WsElfDraft *draft, const GArray *moves, GError **error)
{
    WsElfImage *image = draft->image;
    g_autoptr(GArray) before = g_array_copy(image->sections);
    Sections sections = {draft, (const Elf64_Shdr *)before->data,
                         (const Elf64_Shdr *)image->sections->data, before->len};
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, before)
        if (section->sh_type == SHT_DYNAMIC)
            sections.dynamic = section;
    follow_with_segments(image, moves);
    follow_with_sections(image, moves);
    follow_with_tags(image, moves);
    g_autoptr(WsContent) content = ws_elf_draft_content(draft);
    return ws_elf_visit_symbols(image, content, SHT_DYNSYM, follow_with_symbols, &sections,
                                error) &&
           ws_elf_visit_symbols(image, content, SHT_SYMTAB, follow_with_symbols, &sections, error);
}
