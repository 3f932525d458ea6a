/* Conveniences over GLib's arrays. */
#pragma once

#include <glib.h>
#include <stdbool.h>

static inline guint ws_length(const GPtrArray *array)
{
    return array ? array->len : 0;
}

/* WS_EACH (WsMember, member, members) { ... } visits a GPtrArray, which may be NULL and may grow
 * meanwhile. The position is `member_index`. */
#define WS_EACH(Type, item, array)                                                               \
    for (guint item##_index = 0, item##_more = 1; item##_more; item##_more = 0)                  \
        for (Type *item = NULL; item##_index < ws_length(array) &&                               \
                                (item = (Type *)(array)->pdata[item##_index], (void)item, true); \
             item##_index++)

/* The same for a GArray of Type; `item` points into the array, which must not grow. */
#define WS_EACH_IN_ARRAY(Type, item, array)                                               \
    for (guint item##_index = 0, item##_more = 1; item##_more; item##_more = 0)           \
        for (Type *item = NULL; item##_index < (array)->len &&                            \
                                (item = &g_array_index(array, Type, item##_index), true); \
             item##_index++)

/* For comparison functions. */
#define WS_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* A "string list" is a GPtrArray that owns its strings. */
GPtrArray *ws_strings_new(void);
GPtrArray *ws_strings_split(const char *text, const char *separators);
bool ws_strings_contain(const GPtrArray *strings, const char *text);
bool ws_strings_equal(const GPtrArray *a, const GPtrArray *b);
void ws_strings_add(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ws_strings_add_all(GPtrArray *strings, const GPtrArray *more);

/* The first searches the list; for one that a wheel can make long, add all and use the second. */
void ws_strings_add_once(GPtrArray *strings, const char *text);
void ws_strings_remove_repeats(GPtrArray *strings);

/* A set that borrows the strings. */
GHashTable *ws_strings_to_set(const GPtrArray *strings);

void ws_strings_sort(GPtrArray *strings);
char *ws_strings_join(const GPtrArray *strings, const char *separator);

/* "a, b, c and 4 more", for messages. */
char *ws_strings_summarize(const GPtrArray *strings, guint most);

/* Does `text` match one of these shell patterns? `*` crosses slashes. */
bool ws_globs_match(const GPtrArray *globs, const char *text);
bool ws_glob_matches(const char *glob, const char *text);

GArray *ws_array_new(guint item_size, GDestroyNotify clear_item);
