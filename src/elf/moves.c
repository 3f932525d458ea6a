#include "elf/moves.h"

#include "base/cursor.h"
#include "base/list.h"
#include "elf/payload.h"

#define SYMBOLS_PER_READ 8192

/* If `part` starts in a block that moved, makes it and `address` tell its new place. */
static bool follow(const GArray *moves, WsElfExtent *part, guint64 *address)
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
        WsElfExtent part = {segment->p_offset, segment->p_filesz};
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
        WsElfExtent part = {section->sh_offset, section->sh_size};
        guint64 address = 0;
        if (!ws_elf_section_is_in_file(section, ws_content_size(image->content)) ||
            !follow(moves, &part, &address))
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

/* _DYNAMIC, __abi_tag and section symbols name places in what moved. __ehdr_start and its like only
 * borrow the index of the first section, and lie outside it. */
static bool follow_with_symbol(Elf64_Sym *symbol, const GArray *old_sections,
                               const GArray *new_sections)
{
    if (symbol->st_shndx >= MIN(old_sections->len, SHN_LORESERVE))
        return false;
    const Elf64_Shdr *old = &g_array_index(old_sections, Elf64_Shdr, symbol->st_shndx);
    const Elf64_Shdr *new = &g_array_index(new_sections, Elf64_Shdr, symbol->st_shndx);
    guint64 into = symbol->st_value - old->sh_addr;
    if (new->sh_addr == old->sh_addr || into > old->sh_size)
        return false;
    symbol->st_value = new->sh_addr + into;
    return true;
}

static bool follow_with_symbols(WsElfDraft *draft, guint32 section_type, const GArray *old_sections,
                                GError **error)
{
    const WsElfImage *image = draft->image;
    const Elf64_Shdr *table = ws_elf_find_section(image, section_type);
    if (!table || !ws_elf_section_is_in_file(table, draft->size))
        return true;
    g_autoptr(WsContent) content = ws_elf_draft_content(draft);
    guint64 each = ws_elf_record_size(image->format, WS_ELF_SYMBOL);
    guint64 count = table->sh_size / each;
    for (guint64 done = 0; done < count; done += SYMBOLS_PER_READ) {
        guint64 offset = table->sh_offset + done * each;
        g_autoptr(GArray) symbols =
            ws_elf_read_records(content, image->format, WS_ELF_SYMBOL, offset,
                                MIN(count - done, SYMBOLS_PER_READ), error);
        if (!symbols)
            return false;
        bool changed = false;
        WS_EACH_IN_ARRAY (Elf64_Sym, symbol, symbols)
            changed |= follow_with_symbol(symbol, old_sections, image->sections);
        if (changed && !ws_elf_draft_write_records(draft, offset, WS_ELF_SYMBOL, symbols->data,
                                                   symbols->len, error))
            return false;
    }
    return true;
}

bool ws_elf_follow_moves(WsElfDraft *draft, const GArray *moves, GError **error)
{
    g_autoptr(GArray) old_sections = g_array_copy(draft->image->sections);
    follow_with_segments(draft->image, moves);
    follow_with_sections(draft->image, moves);
    follow_with_tags(draft->image, moves);
    return follow_with_symbols(draft, SHT_DYNSYM, old_sections, error) &&
           follow_with_symbols(draft, SHT_SYMTAB, old_sections, error);
}
