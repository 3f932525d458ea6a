/* Interprets an ELF image as the facts that every format has. */
#pragma once

#include "binary/elf/image.h"

WsBinary *ws_elf_describe(const WsElfImage *image, GError **error);

/* The parts of the file (WsExtent) where a compiler puts string literals. */
GArray *ws_elf_find_constants(const WsElfImage *image);
