/* Version needs name their library a second time, and glibc aborts if that name is not loaded. */
#pragma once

#include "binary/elf/draft.h"

/* Renames and drops version needs along with the needed libraries. */
bool ws_elf_edit_version_needs(WsElfDraft *draft, GError **error);
