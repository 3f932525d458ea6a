/* The parts of a file that may be moved: loader metadata that is only ever found through a header
 * or a dynamic tag. Code and data are never among them. */
#pragma once

#include "binary/elf/draft.h"

typedef enum {
    WS_ELF_BLOCK_PLAIN, /* copied as it is: the interpreter's name, notes, the other tables */
    WS_ELF_BLOCK_STRINGS,
    WS_ELF_BLOCK_DYNAMIC,
    WS_ELF_BLOCK_SECTION_TABLE,
} WsElfBlockKind;

typedef struct {
    WsElfBlockKind kind;
    guint64 offset;
    guint64 size;
    guint64 alignment;
    bool is_pinned; /* code may read it by its address */
    bool moves;
    WsExtent target; /* in the new segment; empty until it is placed there */
    guint64 address; /* of the target */
} WsElfBlock;

/* In file order, none overlapping another. */
GArray *ws_elf_find_blocks(const WsElfImage *image, GError **error);

WsElfBlock *ws_elf_block_of_kind(const GArray *blocks, WsElfBlockKind kind);

/* Is there nothing in this range of the file but padding, and blocks that are not pinned? */
bool ws_elf_range_is_movable(const WsElfImage *image, const GArray *blocks, WsExtent range);

void ws_elf_evict_range(GArray *blocks, WsExtent range);

bool ws_elf_segment_is_block(const Elf64_Phdr *segment);

/* slots.c: makes room for `count` more headers, marking the blocks that must move for it. Returns
 * false if there is none, and the table itself must move. */
bool ws_elf_find_slots(WsElfDraft *draft, GArray *blocks, guint count);

/* Lists `segment` after the LOAD segment with the highest address. */
void ws_elf_add_load(WsElfImage *image, const Elf64_Phdr *segment);

/* moves.c: repoints program headers, section headers, dynamic tags and symbols. One block's target
 * may be another's old place, so all placed blocks are followed at once. The draft must already
 * hold the bytes at their targets. */
bool ws_elf_follow_moves(WsElfDraft *draft, const GArray *blocks, GError **error);
