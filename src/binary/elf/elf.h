/* All that the rest of src/binary asks of ELF. */
#pragma once

#include "binary/elf/image.h"
#include "binary/relink.h"

WsBinary *ws_elf_describe(const WsElfImage *image, GError **error);

/* The parts of the file (WsExtent) where a compiler puts string literals. */
GArray *ws_elf_find_constants(const WsElfImage *image);

/* The functions (WsFunction) that the file defines among `names`, a set of strings, by address and
 * without aliases. Hidden ones are only in .symtab, if the file still has that. */
GArray *ws_elf_find_functions(const WsElfImage *image, GHashTable *names, GError **error);

/* For two files that ws_binary_resembles(). */
bool ws_elf_is_same_build(const WsContent *a, const WsContent *b);

/* As ws_binary_relink(), but leaves result->binary to the caller. */
bool ws_elf_edit(const WsBinary *binary, WsContent *content, const WsRelink *relink,
                 WsRelinked *result, GError **error);
