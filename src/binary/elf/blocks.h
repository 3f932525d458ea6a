/* The parts of a file that may be moved: loader metadata that is only ever found through a header
 * or a dynamic tag. Code and data are never among them. */
#pragma once

#include "binary/elf/image.h"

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
    bool moves;
} WsElfBlock;

/* In file order, none overlapping another. */
GArray *ws_elf_find_blocks(const WsElfImage *image, GError **error);

WsElfBlock *ws_elf_block_of_kind(const GArray *blocks, WsElfBlockKind kind);

/* Is there nothing in this range of the file but blocks and padding? */
bool ws_elf_range_is_movable(const WsElfImage *image, const GArray *blocks, WsExtent range);

void ws_elf_evict_range(GArray *blocks, WsExtent range);

bool ws_elf_segment_is_block(const Elf64_Phdr *segment);
