/* Keeps everything that points at a block in step when the block moves. */
#pragma once

#include "binary/elf/blocks.h"
#include "binary/elf/draft.h"

typedef struct {
    const WsElfBlock *block;
    WsExtent target;
    guint64 address; /* of the target */
} WsElfMove;

/* Repoints program headers, section headers, dynamic tags and symbols. One block's target may be
 * another's old place, so all `moves` (WsElfMove) are followed at once. The draft must already hold
 * the bytes at their targets. */
bool ws_elf_follow_moves(WsElfDraft *draft, const GArray *moves, GError **error);
