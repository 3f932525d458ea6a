/* Tables that are keyed by text. Strings that collide under g_str_hash are easy to make, and a
 * wheel full of them would take quadratic time. */
#pragma once

#include "base/error.h"

/* A GHashFunc. Its secret is drawn for each process, so no output may follow a table's order. */
guint ws_hash_text(const void *text);

/* A table or a set that owns its keys. `free_value` may be NULL. */
GHashTable *ws_table_new(GDestroyNotify free_value);

/* Lends the first value that was given for `key`, which it takes; NULL if that is this one. */
void *ws_table_find_earlier(GHashTable *table, char *key, const void *value);

/* A table from text to a GPtrArray of the items, which it borrows, that were added under it. */
GHashTable *ws_index_new(void);
void ws_index_add(GHashTable *index, const char *name, void *item);
