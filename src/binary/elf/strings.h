/* The dynamic string table of a draft. Linkers store a name as the tail of any string that ends
 * with it, so nothing is overwritten unless it is proved that nobody points into it. */
#pragma once

#include "binary/elf/draft.h"

/* Returns the offset of `text`, which is stored if the table does not have it. */
guint32 ws_elf_strings_intern(WsElfDraft *draft, const char *text);

/* Erases as much of the string at `offset` as nothing refers to, and frees it for new strings. An
 * old search path is mostly a path on the build machine, which has no business in a wheel. */
void ws_elf_strings_release(WsElfDraft *draft, guint64 offset);
