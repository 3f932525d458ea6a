/* Appends a LOAD segment for the tables that no longer fit where they are. */
#pragma once

#include "binary/elf/draft.h"

/* Moves the strings there, and the dynamic section if `move_dynamic`. Also leaves room for
 * `extra_headers` more program headers, which the caller appends. */
bool ws_elf_grow(WsElfDraft *draft, bool move_dynamic, guint extra_headers, GError **error);
