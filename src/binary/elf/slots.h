/* Finds room in the program header table for new entries. Where that table ends up decides whether
 * a file still runs under qemu and old kernels and survives strip, so it stays put if at all it
 * can. */
#pragma once

#include "binary/elf/blocks.h"
#include "binary/elf/draft.h"

/* Makes room for `count` more headers, marking the blocks that must move for it. Returns false if
 * there is none, and the table itself must move. */
bool ws_elf_find_slots(WsElfDraft *draft, GArray *blocks, guint count);

/* Lists `segment` after the LOAD segment with the highest address. */
void ws_elf_add_load(WsElfImage *image, const Elf64_Phdr *segment);
