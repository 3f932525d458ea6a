/* What the relocations tell of a symbol table whose size nothing else gives away. */
#pragma once

#include "elf/image.h"

/* Raises `count` until it covers every symbol that a dynamic relocation refers to. */
bool ws_elf_count_relocated_symbols(const WsElfImage *image, guint64 *count, GError **error);
