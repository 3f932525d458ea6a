#include "report/requirements.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/list.h"

#include <string.h>

#define MOST_LINES 8

/* Where the versions stand in "name[extras] >=1.0; marker". */
typedef struct {
    int start, end;
} Span;

static Span find_versions(const char *requirement)
{
    return (Span){(int)strcspn(requirement, "(<>=!~@;"), (int)strcspn(requirement, ";")};
}

static char *without_versions(const char *requirement)
{
    Span span = find_versions(requirement);
    return g_strdup_printf("%.*s%s", span.start, requirement, requirement + span.end);
}

static char *phrase_new_versions(const char *before, const char *after)
{
    Span was = find_versions(before);
    Span is = find_versions(after);
    if (is.start == is.end)
        return g_strdup_printf("%.*s -> any version", was.end, before);
    return g_strdup_printf("%.*s -> %.*s", was.end, before, is.end - is.start, after + is.start);
}

/* One that differs only in its versions takes one line, and the others come before it. */
static GPtrArray *list_changes(const json_t *change)
{
    g_autoptr(GHashTable) gone = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    WS_EACH_IN_JSON (removed, json_object_get(change, "removed"))
        g_hash_table_insert(gone, without_versions(json_string_value(removed)), removed);

    GPtrArray *lines = ws_strings_new();
    GPtrArray *updates = ws_strings_new();
    WS_EACH_IN_JSON (added, json_object_get(change, "added")) {
        const char *text = json_string_value(added);
        g_autofree char *key = without_versions(text);
        json_t *earlier = g_hash_table_lookup(gone, key);
        if (earlier && g_hash_table_add(paired, earlier))
            g_ptr_array_add(updates, phrase_new_versions(json_string_value(earlier), text));
        else
            g_ptr_array_add(lines, g_strconcat("+", text, NULL));
    }
    WS_EACH_IN_JSON (removed, json_object_get(change, "removed"))
        if (!g_hash_table_contains(paired, removed))
            g_ptr_array_add(lines, g_strconcat("-", json_string_value(removed), NULL));
    g_ptr_array_extend_and_steal(lines, updates);
    return lines;
}

void ws_write_requirements(WsPen *pen, const json_t *change, guint column)
{
    g_autoptr(GPtrArray) lines = list_changes(change);
    guint shown = ws_pen_limit(pen, lines->len, MOST_LINES);
    for (guint i = 0; i < shown; i++) {
        const char *line = lines->pdata[i];
        WsInk ink = *line == '+' ? WS_INK_GREEN : *line == '-' ? WS_INK_RED : WS_INK_PLAIN;
        ws_pen_tab(pen, column);
        ws_pen_line(pen, ink, "%s", line);
    }
    ws_pen_rest(pen, column, lines->len, shown);
}
