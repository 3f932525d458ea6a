#include "elf/grow.h"

#include "base/cursor.h"
#include "base/limits.h"
#include "base/list.h"
#include "elf/payload.h"
#include "elf/slots.h"

#include <string.h>

#define SPARE_DYNAMIC_ENTRIES 4
#define SYMBOLS_PER_READ 65536

typedef struct {
    WsElfDraft *draft;
    GArray *blocks;
    WsContent *before;      /* the draft before anything moved */
    Elf64_Phdr segment;     /* the new one; its sizes grow as blocks are placed */
    GArray *section_shifts; /* guint64 for each section: how far its address moved */
} Growth;

/* The segment gets pages of its own above everything else, and the file gets no padding. */
static bool start_segment(Growth *growth, bool holds_headers, GError **error)
{
    const WsElfImage *image = growth->draft->image;
    guint64 alignment = growth->draft->edit->page_size;
    guint64 highest = 0;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        if (segment->p_type == PT_LOAD) {
            alignment = MAX(alignment, segment->p_align);
            highest = MAX(highest, segment->p_vaddr + segment->p_memsz);
        }
    }
    guint64 room = image->format.is_64 ? G_MAXINT64 : G_MAXUINT32;
    if (alignment > WS_GIB || (alignment & (alignment - 1)) || highest > room - 2 * alignment)
        return ws_fail(error, WS_ERROR_REFUSED, "its address space has no room for a segment");
    guint64 offset = ws_round_up(growth->draft->size, 8);
    guint64 address = ws_round_up(highest, alignment) + offset % alignment;

    /* qemu and kernels before 5.18 look for a program's headers at its base plus e_phoff. */
    if (holds_headers && ws_elf_find_segment(image, PT_INTERP)) {
        const Elf64_Phdr *first = ws_elf_find_segment(image, PT_LOAD);
        guint64 bias = first->p_vaddr - first->p_offset;
        offset = MAX(offset, ws_round_up(highest, alignment) - bias);
        address = offset + bias;
        alignment = MAX(first->p_align, 1);
        if (offset - growth->draft->size > WS_GIB)
            return ws_fail(error, WS_ERROR_REFUSED, "it would have to be padded by over 1 GiB");
    }
    growth->segment = (Elf64_Phdr){.p_type = PT_LOAD,
                                   .p_flags = PF_R,
                                   .p_offset = offset,
                                   .p_vaddr = address,
                                   .p_paddr = address,
                                   .p_align = alignment};
    return true;
}

/* Returns the offset of `size` new bytes, congruent to `like` modulo `alignment`. */
static guint64 allocate(Growth *growth, guint64 size, guint64 alignment, guint64 like)
{
    Elf64_Phdr *segment = &growth->segment;
    guint64 offset = segment->p_offset + segment->p_filesz;
    offset += (like - offset) % alignment;
    segment->p_filesz = segment->p_memsz = offset + size - segment->p_offset;
    growth->draft->size = offset + size;
    return offset;
}

static guint64 address_of(const Growth *growth, guint64 offset)
{
    return growth->segment.p_vaddr + (offset - growth->segment.p_offset);
}

static bool starts_in(const WsElfBlock *block, guint64 offset, guint64 size)
{
    return size > 0 && offset >= block->offset && offset - block->offset < block->size;
}

/* Makes every header and tag that points into `block` point into its new place. */
static void repoint(Growth *growth, const WsElfBlock *block, guint64 new_offset, guint64 new_size)
{
    WsElfImage *image = growth->draft->image;
    guint64 shift = new_offset - block->offset;
    bool resized = block->kind != WS_ELF_BLOCK_PLAIN;
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, image->segments) {
        if (!ws_elf_segment_is_block(segment) || !starts_in(block, segment->p_offset, 1))
            continue;
        segment->p_offset += shift;
        segment->p_vaddr = segment->p_paddr = address_of(growth, segment->p_offset);
        if (resized)
            segment->p_filesz = segment->p_memsz = new_size;
    }
    WS_EACH_IN_ARRAY (Elf64_Shdr, section, image->sections) {
        if (section->sh_type == SHT_NOBITS || !(section->sh_flags & SHF_ALLOC) ||
            !starts_in(block, section->sh_offset, section->sh_size))
            continue;
        guint64 address = address_of(growth, section->sh_offset + shift);
        g_array_index(growth->section_shifts, guint64, section_index) += address - section->sh_addr;
        section->sh_offset += shift;
        section->sh_addr = address;
        section->sh_size = resized ? new_size : section->sh_size;
    }
    for (guint table = 0; table < WS_ELF_TABLE_COUNT; table++) {
        WsElfExtent *extent = &image->tables[table];
        Elf64_Dyn *entry = ws_elf_find_tag(image, ws_elf_table_tags[table]);
        if (!entry || !starts_in(block, extent->offset, extent->size))
            continue;
        extent->offset += shift;
        entry->d_un.d_ptr = address_of(growth, extent->offset);
    }
}

/* Blocks are first parked above any real offset, since a reclaimed segment's old and new places
 * overlap, and a block that has moved must not be taken for the next one. */
#define PARKED (G_GUINT64_CONSTANT(1) << 62)

static void park_moving_blocks(Growth *growth)
{
    WS_EACH_IN_ARRAY (WsElfBlock, block, growth->blocks)
        if (block->moves && block->kind != WS_ELF_BLOCK_SECTION_TABLE)
            repoint(growth, block, block->offset + PARKED, block->size);
}

static bool move_block(Growth *growth, const WsElfBlock *block, GError **error)
{
    WsElfDraft *draft = growth->draft;
    guint64 size = block->size;
    guint64 offset = 0;
    if (block->kind == WS_ELF_BLOCK_STRINGS) {
        size = draft->strings->len;
        offset = allocate(growth, size, 1, 0);
        ws_patches_add(draft->patches, offset, draft->strings->data, size);
        ws_elf_find_tag(draft->image, DT_STRSZ)->d_un.d_val = size;
    } else if (block->kind == WS_ELF_BLOCK_DYNAMIC) {
        size = (draft->image->dynamic->len + 1 + SPARE_DYNAMIC_ENTRIES) *
               ws_elf_record_size(draft->image->format, WS_ELF_DYNAMIC);
        offset = allocate(growth, size, block->alignment, 0);
        growth->segment.p_flags |= PF_W; /* the loader writes into it */
    } else {
        g_autofree guint8 *bytes = ws_elf_read_bytes(growth->before, block->offset, size, error);
        if (!bytes)
            return false;
        offset = allocate(growth, size, block->alignment, block->offset);
        ws_patches_add(draft->patches, offset, bytes, size);
    }
    WsElfBlock parked = *block;
    parked.offset += PARKED;
    repoint(growth, &parked, offset, size);
    return true;
}

/* The strings go first. If a segment with a smaller alignment started where the new one does,
 * llvm-strip would place both by that alignment. */
static bool move_blocks(Growth *growth, GError **error)
{
    park_moving_blocks(growth);
    if (!move_block(growth, ws_elf_block_of_kind(growth->blocks, WS_ELF_BLOCK_STRINGS), error))
        return false;
    WS_EACH_IN_ARRAY (const WsElfBlock, block, growth->blocks)
        if (block->moves && block->kind != WS_ELF_BLOCK_STRINGS &&
            block->kind != WS_ELF_BLOCK_SECTION_TABLE && !move_block(growth, block, error))
            return false;
    return true;
}

static void move_program_headers(Growth *growth, guint count)
{
    WsElfImage *image = growth->draft->image;
    image->header.e_phoff = allocate(growth, (guint64)count * image->header.e_phentsize, 8, 0);
    Elf64_Phdr *self = ws_elf_find_segment(image, PT_PHDR);
    if (self) {
        self->p_offset = image->header.e_phoff;
        self->p_vaddr = self->p_paddr = address_of(growth, self->p_offset);
    }
    growth->draft->caveat = "there was no room for a program header, so their table moved to the "
                            "end of the file; it loads, but must not be stripped afterwards";
}

/* _DYNAMIC, __abi_tag and section symbols name places in what moved. */
static bool follow_with_symbols(Growth *growth, const Elf64_Shdr *table, GError **error)
{
    WsElfDraft *draft = growth->draft;
    g_autoptr(WsContent) content = ws_elf_draft_content(draft);
    guint64 each = ws_elf_record_size(draft->image->format, WS_ELF_SYMBOL);
    guint64 count = ws_elf_section_is_in_file(table, draft->size) ? table->sh_size / each : 0;
    for (guint64 done = 0; done < count; done += SYMBOLS_PER_READ) {
        guint64 start = table->sh_offset + done * each;
        g_autoptr(GArray) symbols =
            ws_elf_read_records(content, draft->image->format, WS_ELF_SYMBOL, start,
                                MIN(count - done, SYMBOLS_PER_READ), error);
        if (!symbols)
            return false;
        WS_EACH_IN_ARRAY (Elf64_Sym, symbol, symbols) {
            guint64 shift = symbol->st_shndx < MIN(growth->section_shifts->len, SHN_LORESERVE)
                                ? g_array_index(growth->section_shifts, guint64, symbol->st_shndx)
                                : 0;
            symbol->st_value += shift;
            if (shift && !ws_elf_draft_write_records(draft, start + symbol_index * each,
                                                     WS_ELF_SYMBOL, symbol, 1, error))
                return false;
        }
    }
    return true;
}

static bool finish(Growth *growth, GError **error)
{
    WsElfDraft *draft = growth->draft;
    WsElfImage *image = draft->image;
    const Elf64_Phdr *first = &g_array_index(image->segments, Elf64_Phdr, 0);
    g_array_insert_val(image->segments, (guint)(ws_elf_last_load(image) - first) + 1,
                       growth->segment);

    const WsElfBlock *sections = ws_elf_block_of_kind(growth->blocks, WS_ELF_BLOCK_SECTION_TABLE);
    if (sections && sections->moves) {
        image->header.e_shoff = ws_round_up(draft->size, 8);
        draft->size = image->header.e_shoff + sections->size;
    }
    if (!image->format.is_64 && MAX(draft->size, address_of(growth, draft->size)) > G_MAXUINT32)
        return ws_fail(error, WS_ERROR_REFUSED, "its address space has no room for a segment");
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections)
        if ((section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM) &&
            !follow_with_symbols(growth, section, error))
            return false;
    return true;
}

bool ws_elf_grow(WsElfDraft *draft, bool move_dynamic, guint extra_headers, GError **error)
{
    WsElfImage *image = draft->image;
    g_autoptr(GArray) blocks = ws_elf_find_blocks(image, error);
    if (!blocks)
        return false;
    g_autoptr(GArray) patches_so_far = g_array_copy(draft->patches);
    g_array_set_clear_func(patches_so_far, NULL);
    g_autoptr(WsContent) before = ws_content_patch(image->content, patches_so_far, draft->size);
    g_autoptr(GArray) section_shifts = ws_array_new(sizeof(guint64), NULL);
    g_array_set_size(section_shifts, image->sections->len);
    Growth growth = {draft, blocks, before, .section_shifts = section_shifts};

    ws_elf_block_of_kind(blocks, WS_ELF_BLOCK_STRINGS)->moves = true;
    ws_elf_block_of_kind(blocks, WS_ELF_BLOCK_DYNAMIC)->moves = move_dynamic;
    bool headers_move = !ws_elf_find_slots(draft, blocks, 1 + extra_headers);
    if (!start_segment(&growth, headers_move, error) || !move_blocks(&growth, error))
        return false;
    if (headers_move)
        move_program_headers(&growth, image->segments->len + 1 + extra_headers);
    return finish(&growth, error);
}
