/* The three shapes in which docs/json.md gives a difference. Each function adds `key` to `object`
 * only if there is one. */
#pragma once

#include "base/digest.h"
#include "base/json.h"

/* {"old", "new"}; either may be NULL. */
void ws_diff_value(json_t *object, const char *key, const char *before, const char *after);

/* {"added", "removed"}, of two string lists. Order is no difference. */
void ws_diff_set(json_t *object, const char *key, const GPtrArray *before, const GPtrArray *after);

/* A section or a GPU target. */
typedef struct {
    const char *name;
    guint64 size;
    WsSha256 sha256;
} WsDiffPart;

/* An array of ws_diff_item(), from two arrays of WsDiffPart. Parts of one name are taken together.
 */
void ws_diff_parts(json_t *object, const char *key, const GArray *before, const GArray *after);

/* {"name", "change", "old_size", "new_size"}. A size is NULL on the side that lacks the item. */
json_t *ws_diff_item(const char *name, const guint64 *old_size, const guint64 *new_size);

/* Takes an array of such items, and returns it with the greatest change of size first. */
json_t *ws_diff_sort_items(json_t *items);
