#include "base/base.h"

#include <fnmatch.h>

GPtrArray *ws_strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

GPtrArray *ws_strings_split(const char *text, const char *separators)
{
    GPtrArray *strings = ws_strings_new();
    g_autofree char **parts = g_strsplit_set(text, separators, -1);
    for (char **part = parts; *part; part++)
        g_ptr_array_add(strings, *part);
    return strings;
}

bool ws_strings_contain(const GPtrArray *strings, const char *text)
{
    WS_EACH (const char, item, strings)
        if (g_str_equal(item, text))
            return true;
    return false;
}

bool ws_strings_equal(const GPtrArray *a, const GPtrArray *b)
{
    if (a->len != b->len)
        return false;
    WS_EACH (const char, item, a)
        if (!g_str_equal(item, b->pdata[item_index]))
            return false;
    return true;
}

void ws_strings_add(GPtrArray *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(strings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void ws_strings_add_all(GPtrArray *strings, const GPtrArray *more)
{
    WS_EACH (const char, text, more)
        g_ptr_array_add(strings, g_strdup(text));
}

void ws_strings_add_once(GPtrArray *strings, const char *text)
{
    if (!ws_strings_contain(strings, text))
        g_ptr_array_add(strings, g_strdup(text));
}

void ws_strings_remove_repeats(GPtrArray *strings)
{
    if (strings->len < 2)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(ws_hash_text, g_str_equal);
    gsize count = 0;
    g_autofree char **all = (char **)g_ptr_array_steal(strings, &count);
    for (gsize i = 0; i < count; i++) {
        if (g_hash_table_contains(seen, all[i])) {
            g_free(all[i]);
        } else {
            g_hash_table_add(seen, all[i]);
            g_ptr_array_add(strings, all[i]);
        }
    }
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GHashTable *ws_strings_to_set(const GPtrArray *strings)
{
    GHashTable *set = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (char, text, strings)
        g_hash_table_add(set, text);
    return set;
}

void ws_strings_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

static GString *join_first(const GPtrArray *strings, guint count, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(count, strings->len); i++)
        g_string_append_printf(text, "%s%s", i ? separator : "", (const char *)strings->pdata[i]);
    return text;
}

char *ws_strings_join(const GPtrArray *strings, const char *separator)
{
    return g_string_free(join_first(strings, strings->len, separator), false);
}

char *ws_strings_summarize(const GPtrArray *strings, guint most)
{
    GString *text = join_first(strings, most, ", ");
    if (strings->len > most)
        g_string_append_printf(text, " and %u more", strings->len - most);
    return g_string_free(text, false);
}

bool ws_glob_matches(const char *glob, const char *text)
{
    return fnmatch(glob, text, FNM_NOESCAPE) == 0;
}

bool ws_globs_match(const GPtrArray *globs, const char *text)
{
    WS_EACH (const char, glob, globs)
        if (ws_glob_matches(glob, text))
            return true;
    return false;
}

GArray *ws_array_new(guint item_size, GDestroyNotify clear_item)
{
    GArray *array = g_array_new(false, true, item_size);
    g_array_set_clear_func(array, clear_item);
    return array;
}
