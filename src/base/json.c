#include "base/json.h"

json_t *ws_json_text(const char *text)
{
    if (!text)
        return NULL;
    g_autoptr(GString) valid = g_string_new(NULL);
    for (const char *end = NULL; !g_utf8_validate(text, -1, &end); text = end + 1) {
        g_string_append_len(valid, text, end - text);
        g_string_append_printf(valid, "\\x%02x", (guint8)*end);
    }
    return json_string(g_string_append(valid, text)->str);
}

json_t *ws_json_take_text(char *text)
{
    json_t *string = ws_json_text(text);
    g_free(text);
    return string;
}

json_t *ws_json_texts(const GPtrArray *strings)
{
    json_t *array = json_array();
    WS_EACH (const char, text, strings)
        json_array_append_new(array, ws_json_text(text));
    return array;
}

json_t *ws_json_count(guint64 count)
{
    return json_integer((json_int_t)MIN(count, G_MAXINT64));
}

const char *ws_json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_t *ws_json_require(const json_t *object, const char *key)
{
    json_t *field = json_object_get(object, key);
    if (!field)
        g_error("a JSON object of our own lacks \"%s\"", key);
    return field;
}

json_t *ws_json_sorted(const json_t *array, GCompareFunc compare)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    WS_EACH_IN_JSON (item, array)
        g_ptr_array_add(items, item);
    g_ptr_array_sort(items, compare);
    json_t *sorted = json_array();
    WS_EACH (json_t, item, items)
        json_array_append(sorted, item);
    return sorted;
}
