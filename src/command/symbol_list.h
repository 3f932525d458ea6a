/* The file of --hot-symbols. */
#pragma once

#include <glib.h>

/* Returns the set of its names. A line may be a section's name, as in a linker script. */
GHashTable *ws_symbol_list_read(const char *path, GError **error);
