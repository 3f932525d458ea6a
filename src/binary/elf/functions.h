/* Looks functions up by name. Hidden ones are only in .symtab, if the file still has that. */
#pragma once

#include "binary/elf/image.h"

/* The functions that the file defines among `names` (a set of strings), by address and without
 * aliases. */
GArray *ws_elf_find_functions(const WsElfImage *image, GHashTable *names, bool with_hidden,
                              GError **error);
