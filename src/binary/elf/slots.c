/* Finds room in the program header table for new entries. Where that table ends up decides whether
 * a file still runs under qemu and old kernels and survives strip, so it stays put if at all it
 * can. */
#include "binary/elf/blocks.h"

static Elf64_Phdr *last_load(const WsElfImage *image)
{
    Elf64_Phdr *last = NULL;
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, image->segments)
        if (segment->p_type == PT_LOAD && (!last || segment->p_vaddr >= last->p_vaddr))
            last = segment;
    return last;
}

static guint index_of(const WsElfImage *image, const Elf64_Phdr *segment)
{
    return (guint)(segment - &g_array_index(image->segments, Elf64_Phdr, 0));
}

void ws_elf_add_load(WsElfImage *image, const Elf64_Phdr *segment)
{
    g_array_insert_vals(image->segments, index_of(image, last_load(image)) + 1, segment, 1);
}

static bool remove_segment(WsElfImage *image, const Elf64_Phdr *segment)
{
    if (segment)
        g_array_remove_index(image->segments, index_of(image, segment));
    return segment != NULL;
}

/* Is there nothing in `range` but `load`, blocks and padding? */
static bool can_vacate(const WsElfImage *image, const GArray *blocks, const Elf64_Phdr *load,
                       WsExtent range)
{
    WS_EACH_IN_ARRAY (const Elf64_Phdr, other, image->segments)
        if (other->p_type == PT_LOAD && other != load &&
            ws_ranges_overlap(range.offset, range.size, other->p_offset, other->p_filesz))
            return false;
    guint64 table_size = (guint64)image->header.e_phnum * image->header.e_phentsize;
    return range.offset > 0 &&
           !ws_ranges_overlap(range.offset, range.size, image->header.e_phoff, table_size) &&
           ws_elf_range_is_movable(image, blocks, range);
}

/* Segments that earlier edits added, ours or patchelf's, are merged into the new one. So edits do
 * not pile up, and a file that patchelf left unfit for strip is mended. Such a segment has only
 * blocks, and either holds the strings or follows all that the linker wrote. */
static bool reclaim_last_load(WsElfDraft *draft, GArray *blocks)
{
    WsElfImage *image = draft->image;
    const Elf64_Phdr *last = last_load(image);
    WsExtent range = {last->p_offset, last->p_filesz};
    if (last == ws_elf_find_segment(image, PT_LOAD) || last->p_flags & PF_X ||
        last->p_filesz != last->p_memsz || last->p_offset >= draft->size ||
        !can_vacate(image, blocks, last, range))
        return false;
    WsExtent rest = {range.offset, draft->size - range.offset};
    bool ends_file = can_vacate(image, blocks, last, rest);
    bool holds_strings =
        ws_ranges_overlap(range.offset, range.size, image->tables[WS_ELF_STRINGS].offset, 1);
    if (!holds_strings && !(ends_file && image->sections->len > 0))
        return false;
    ws_elf_evict_range(blocks, ends_file ? rest : range);
    if (ends_file)
        draft->size = rest.offset;
    return remove_segment(image, last);
}

static Elf64_Phdr *load_holding(const WsElfImage *image, guint64 offset)
{
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, image->segments)
        if (segment->p_type == PT_LOAD &&
            ws_ranges_overlap(segment->p_offset, segment->p_filesz, offset, 1))
            return segment;
    return NULL;
}

/* Can `home`, the LOAD segment of the table if it has one, cover `range` as well? */
static bool can_cover(const WsElfImage *image, const Elf64_Phdr *home, WsExtent range)
{
    bool must_grow = home && range.offset + range.size > home->p_offset + home->p_filesz;
    if (must_grow && home->p_filesz != home->p_memsz)
        return false;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, other, image->segments) {
        if (other->p_type != PT_LOAD || other == home)
            continue;
        guint64 lead = other->p_vaddr % MAX(other->p_align, WS_SMALLEST_PAGE_BYTES);
        if (ws_ranges_overlap(range.offset, range.size, other->p_offset, other->p_filesz) ||
            (must_grow &&
             ws_ranges_overlap(home->p_vaddr + (range.offset - home->p_offset), range.size,
                               other->p_vaddr - lead, other->p_memsz + lead)))
            return false;
    }
    return true;
}

static bool grow_in_place(WsElfDraft *draft, GArray *blocks, guint extra)
{
    WsElfImage *image = draft->image;
    const Elf64_Ehdr *header = &image->header;
    WsExtent range = {header->e_phoff + (guint64)header->e_phnum * header->e_phentsize,
                      (guint64)extra * header->e_phentsize};
    Elf64_Phdr *home = load_holding(image, header->e_phoff);
    /* The dynamic section may be copied, but code still reads the old one through _DYNAMIC. */
    const WsElfBlock *dynamic = ws_elf_block_of_kind(blocks, WS_ELF_BLOCK_DYNAMIC);
    if (ws_ranges_overlap(range.offset, range.size, dynamic->offset, dynamic->size) ||
        !ws_elf_range_is_movable(image, blocks, range) || !can_cover(image, home, range))
        return false;
    ws_elf_evict_range(blocks, range);
    guint64 end = range.offset + range.size;
    if (home && end > home->p_offset + home->p_filesz)
        home->p_filesz = home->p_memsz = end - home->p_offset;
    draft->size = MAX(draft->size, end);
    return true;
}

/* A note that PT_GNU_PROPERTY also describes is no loss. Failing that the last standard notes go,
 * since properties, which the loader heeds, come first. A program may look for its own by their
 * header. */
static bool take_note_slot(WsElfDraft *draft)
{
    WsElfImage *image = draft->image;
    const Elf64_Phdr *property = ws_elf_find_segment(image, WS_ELF_PT_GNU_PROPERTY);
    const Elf64_Phdr *last = NULL;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, note, image->segments) {
        if (note->p_type != PT_NOTE)
            continue;
        if (property && note->p_offset == property->p_offset &&
            note->p_filesz == property->p_filesz)
            return remove_segment(image, note);
        if (ws_elf_notes_are_standard(image, note))
            last = note;
    }
    if (!remove_segment(image, last))
        return false;
    draft->warning = "code or data follows its program headers directly, so its PT_NOTE header was "
                     "reused for the new segment; a core dump will not show its build id";
    return true;
}

bool ws_elf_find_slots(WsElfDraft *draft, GArray *blocks, guint count)
{
    WsElfImage *image = draft->image;
    while (reclaim_last_load(draft, blocks))
        continue;
    while (image->segments->len + count > image->header.e_phnum) {
        guint missing = image->segments->len + count - image->header.e_phnum;
        if (remove_segment(image, ws_elf_find_segment(image, PT_NULL)))
            continue;
        if (grow_in_place(draft, blocks, missing))
            break;
        if (!take_note_slot(draft))
            return false;
    }
    return true;
}
