#include "report/diff/change.h"

#include "base/hash.h"
#include "base/list.h"

void ws_diff_value(json_t *object, const char *key, const char *before, const char *after)
{
    if (g_strcmp0(before, after) != 0)
        json_object_set_new(
            object, key,
            json_pack("{so? so?}", "old", ws_json_text(before), "new", ws_json_text(after)));
}

static json_t *subtract(const GPtrArray *these, const GPtrArray *those)
{
    g_autoptr(GHashTable) known = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (char, text, those)
        g_hash_table_add(known, text);
    json_t *rest = json_array();
    WS_EACH (char, text, these)
        if (g_hash_table_add(known, text))
            json_array_append_new(rest, ws_json_text(text));
    return rest;
}

void ws_diff_set(json_t *object, const char *key, const GPtrArray *before, const GPtrArray *after)
{
    json_auto_t *added = subtract(after, before);
    json_auto_t *removed = subtract(before, after);
    if (json_array_size(added) + json_array_size(removed) > 0)
        json_object_set_new(object, key, json_pack("{sO sO}", "added", added, "removed", removed));
}

json_t *ws_diff_item(const char *name, const guint64 *old_size, const guint64 *new_size)
{
    return json_pack("{so ss so so}", "name", ws_json_text(name), "change",
                     !old_size   ? "added"
                     : !new_size ? "removed"
                                 : "changed",
                     "old_size", ws_json_count(old_size ? *old_size : 0), "new_size",
                     ws_json_count(new_size ? *new_size : 0));
}

static guint64 size_change(const json_t *item)
{
    guint64 before = ws_json_get_count(item, "old_size");
    guint64 after = ws_json_get_count(item, "new_size");
    return MAX(before, after) - MIN(before, after);
}

static int compare_items(const void *a_place, const void *b_place)
{
    const json_t *a = *(const json_t *const *)a_place;
    const json_t *b = *(const json_t *const *)b_place;
    int order = WS_COMPARE(size_change(b), size_change(a));
    return order ? order
                 : WS_COMPARE(ws_json_get_count(b, "new_size"), ws_json_get_count(a, "new_size"));
}

json_t *ws_diff_sort_items(json_t *items)
{
    json_t *sorted = ws_json_sorted(items, compare_items);
    json_decref(items);
    return sorted;
}

/* Maps each name to a WsDiffPart that stands for all the parts of that name. */
static GHashTable *merge_parts(const GArray *parts)
{
    GHashTable *merged = g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, g_free);
    WS_EACH_IN_ARRAY (const WsDiffPart, part, parts) {
        WsDiffPart *whole = g_hash_table_lookup(merged, part->name);
        if (!whole) {
            g_hash_table_insert(merged, (char *)part->name, g_memdup2(part, sizeof *part));
            continue;
        }
        /* A sum, because the order of a wheel's members is no difference. */
        for (gsize i = 0; i < sizeof whole->sha256.bytes; i++)
            whole->sha256.bytes[i] += part->sha256.bytes[i];
        whole->size += part->size;
    }
    return merged;
}

void ws_diff_parts(json_t *object, const char *key, const GArray *before, const GArray *after)
{
    g_autoptr(GHashTable) old_parts = merge_parts(before);
    g_autoptr(GHashTable) new_parts = merge_parts(after);
    json_t *items = json_array();
    for (guint side = 0; side < 2; side++) {
        const GArray *parts = side == 0 ? after : before;
        WS_EACH_IN_ARRAY (const WsDiffPart, part, parts) {
            const WsDiffPart *was = g_hash_table_lookup(old_parts, part->name);
            const WsDiffPart *is = g_hash_table_lookup(new_parts, part->name);
            bool is_same = was && is
                               ? was->size == is->size && ws_sha256_equal(&was->sha256, &is->sha256)
                               : was == is;
            if (!is_same)
                json_array_append_new(items, ws_diff_item(part->name, was ? &was->size : NULL,
                                                          is ? &is->size : NULL));
            g_hash_table_remove(old_parts, part->name);
            g_hash_table_remove(new_parts, part->name);
        }
    }
    json_auto_t *sorted = ws_diff_sort_items(items);
    if (json_array_size(sorted) > 0)
        json_object_set(object, key, sorted);
}
