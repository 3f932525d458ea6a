/* What the dynamic relocations tell of the symbols. */
#pragma once

#include "binary/elf/image.h"

/* For a symbol table whose size nothing else gives away: raises `count` until it covers every
 * symbol that a relocation refers to. */
bool ws_elf_count_relocated_symbols(const WsElfImage *image, guint64 *count, GError **error);

/* Adds to a set the indexes of the variables that a program defines, and that the loader fills in
 * from a library. */
bool ws_elf_find_copied_symbols(const WsElfImage *image, GHashTable *indexes, GError **error);
