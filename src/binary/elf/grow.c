/* Appends a LOAD segment for the tables that no longer fit where they are. */
#include "binary/elf/blocks.h"

#define SPARE_DYNAMIC_ENTRIES 4
#define NO_ADDRESS_SPACE "its address space has no room for a segment"

typedef struct {
    WsElfDraft *draft;
    GArray *blocks;
    Elf64_Phdr segment; /* the new one; its sizes grow as blocks are placed */
} Growth;

/* The segment gets pages of its own above everything else, and the file gets no padding. */
static bool start_segment(Growth *growth, bool holds_headers, GError **error)
{
    const WsElfImage *image = growth->draft->image;
    guint64 alignment = growth->draft->page_size;
    guint64 highest = 0;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        if (segment->p_type == PT_LOAD) {
            alignment = MAX(alignment, segment->p_align);
            highest = MAX(highest, segment->p_vaddr + segment->p_memsz);
        }
    }
    guint64 room = image->format.is_64 ? G_MAXINT64 : G_MAXUINT32;
    if (alignment > WS_GIB || (alignment & (alignment - 1)) || highest > room - 2 * alignment)
        return ws_fail(error, WS_ERROR_REFUSED, NO_ADDRESS_SPACE);
    guint64 offset = ws_round_up(growth->draft->size, 8);
    guint64 address = ws_round_up(highest, alignment) + offset % alignment;

    /* qemu, kernels before 5.18 and code that starts from __ehdr_start look for the headers at the
     * base plus e_phoff. */
    if (holds_headers) {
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

/* Returns `size` new bytes, at an offset congruent to `like` modulo `alignment`. */
static WsExtent allocate(Growth *growth, guint64 size, guint64 alignment, guint64 like)
{
    Elf64_Phdr *segment = &growth->segment;
    guint64 offset = segment->p_offset + segment->p_filesz;
    offset += (like - offset) % alignment;
    segment->p_filesz = segment->p_memsz = offset + size - segment->p_offset;
    growth->draft->size = offset + size;
    return (WsExtent){offset, size};
}

static guint64 address_of(const Growth *growth, guint64 offset)
{
    return growth->segment.p_vaddr + (offset - growth->segment.p_offset);
}

static void place_block(Growth *growth, WsElfBlock *block)
{
    const WsElfDraft *draft = growth->draft;
    if (block->kind == WS_ELF_BLOCK_STRINGS) {
        block->target = allocate(growth, draft->strings->len, 1, 0);
    } else if (block->kind == WS_ELF_BLOCK_DYNAMIC) {
        guint64 size = (draft->image->dynamic->len + 1 + SPARE_DYNAMIC_ENTRIES) *
                       ws_elf_record_size(draft->image->format, WS_ELF_DYNAMIC);
        block->target = allocate(growth, size, block->alignment, 0);
        growth->segment.p_flags |= PF_W; /* the loader writes into it */
    } else {
        block->target = allocate(growth, block->size, block->alignment, block->offset);
    }
    block->address = address_of(growth, block->target.offset);
}

/* The strings go first. If a segment with a smaller alignment started where the new one does,
 * llvm-strip would place both by that alignment. */
static void place_blocks(Growth *growth)
{
    place_block(growth, ws_elf_block_of_kind(growth->blocks, WS_ELF_BLOCK_STRINGS));
    WS_EACH_IN_ARRAY (WsElfBlock, block, growth->blocks)
        if (block->moves &&
            (block->kind == WS_ELF_BLOCK_PLAIN || block->kind == WS_ELF_BLOCK_DYNAMIC))
            place_block(growth, block);
}

static void place_program_headers(Growth *growth, guint count)
{
    WsElfImage *image = growth->draft->image;
    image->header.e_phoff =
        allocate(growth, (guint64)count * image->header.e_phentsize, 8, 0).offset;
    Elf64_Phdr *self = ws_elf_find_segment(image, PT_PHDR);
    if (self) {
        self->p_offset = image->header.e_phoff;
        self->p_vaddr = self->p_paddr = address_of(growth, self->p_offset);
    }
    growth->draft->warning =
        "there was no room for another program header, so the table moved to the end of the file; "
        "the binary loads, but must not be stripped afterwards";
}

static void place_section_headers(Growth *growth)
{
    WsElfDraft *draft = growth->draft;
    const WsElfBlock *table = ws_elf_block_of_kind(growth->blocks, WS_ELF_BLOCK_SECTION_TABLE);
    if (table && table->moves) {
        draft->image->header.e_shoff = ws_round_up(draft->size, 8);
        draft->size = draft->image->header.e_shoff + table->size;
    }
}

/* The segment is assembled apart, because it may lie where the blocks come from. The dynamic
 * entries and the header tables are written last, by the caller. */
static bool write_segment(Growth *growth, const WsContent *before, GError **error)
{
    WsElfDraft *draft = growth->draft;
    const Elf64_Phdr *segment = &growth->segment;
    if (segment->p_filesz > 2 * WS_MAX_BINARY_TABLE_BYTES)
        return ws_fail(error, WS_ERROR_REFUSED, "its loader tables are too large to move");
    if (!draft->image->format.is_64 &&
        MAX(draft->size, segment->p_vaddr + segment->p_memsz) > G_MAXUINT32)
        return ws_fail(error, WS_ERROR_REFUSED, NO_ADDRESS_SPACE);
    g_autofree guint8 *bytes = g_malloc0(segment->p_filesz);
    WS_EACH_IN_ARRAY (const WsElfBlock, block, growth->blocks) {
        if (block->target.size == 0)
            continue;
        guint8 *target = bytes + (block->target.offset - segment->p_offset);
        if (block->kind == WS_ELF_BLOCK_STRINGS)
            memcpy(target, draft->strings->data, block->target.size);
        else if (block->kind == WS_ELF_BLOCK_PLAIN &&
                 !ws_content_read(before, block->offset, target, block->size, error))
            return false;
    }
    ws_patches_add(draft->patches, segment->p_offset, bytes, segment->p_filesz);
    return true;
}

/* Code reaches the old place through _DYNAMIC, and must not be led to where a table used to be. The
 * entries that no longer fit are those that the edit appended. */
static bool update_old_dynamic(WsElfDraft *draft, const Elf64_Phdr *old, GError **error)
{
    guint capacity =
        (guint)(old->p_filesz / ws_elf_record_size(draft->image->format, WS_ELF_DYNAMIC));
    return ws_elf_draft_write_records(draft, old->p_offset, WS_ELF_DYNAMIC,
                                      draft->image->dynamic->data, capacity - 1, error);
}

bool ws_elf_grow(WsElfDraft *draft, bool move_dynamic, guint extra_headers, GError **error)
{
    WsElfImage *image = draft->image;
    g_autoptr(GArray) blocks = ws_elf_find_blocks(image, error);
    if (!blocks)
        return false;
    g_autoptr(WsContent) before = ws_elf_draft_content(draft);
    Growth growth = {draft, blocks};

    ws_elf_block_of_kind(blocks, WS_ELF_BLOCK_DYNAMIC)->moves = move_dynamic;
    bool headers_move = !ws_elf_find_slots(draft, blocks, 1 + extra_headers);
    Elf64_Phdr dynamic = *ws_elf_find_segment(image, PT_DYNAMIC);
    bool leaves_dynamic = move_dynamic && ws_elf_map_address(image, dynamic.p_vaddr).size > 0;
    if (!start_segment(&growth, headers_move, error))
        return false;
    place_blocks(&growth);
    if (headers_move)
        place_program_headers(&growth, image->segments->len + 1 + extra_headers);
    place_section_headers(&growth);
    ws_elf_add_load(image, &growth.segment);
    return write_segment(&growth, before, error) && ws_elf_follow_moves(draft, blocks, error) &&
           (!leaves_dynamic || update_old_dynamic(draft, &dynamic, error));
}
