/* Looks functions up by name, hidden ones too if the file still has its .symtab. */
#pragma once

#include "binary/elf/image.h"

typedef struct {
    guint64 address;
    guint64 size;
} WsElfFunction;

/* The functions that the file defines among `names` (a set of strings), by address and without
 * aliases. */
GArray *ws_elf_find_functions(const WsElfImage *image, GHashTable *names, GError **error);
