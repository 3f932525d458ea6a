/* From a value as a recipe has it to the value that a flag would have. */
#include "command/recipe/table.h"

/* `reference` is what stood between the braces. */
static bool append_variable(GString *out, const char *reference, char **environment, GError **error)
{
    if (!ws_text_matches("[A-Za-z_]\\w*(:-[^${]*)?", reference))
        return ws_fail(error, WS_ERROR_USAGE, "${%s} is neither ${NAME} nor ${NAME:-default}",
                       reference);
    g_auto(GStrv) parts = g_strsplit(reference, ":-", 2);
    const char *value = g_environ_getenv(environment, parts[0]);
    if (!value || !*value)
        value = parts[1];
    if (value) {
        g_string_append(out, value);
        return true;
    }
    g_autoptr(GPtrArray) names = ws_strings_new();
    for (char **entry = environment; entry && *entry; entry++) {
        const char *equals = strchrnul(*entry, '=');
        if (*equals && equals[1])
            g_ptr_array_add(names, g_strndup(*entry, (gsize)(equals - *entry)));
    }
    const char *nearest = ws_text_nearest(parts[0], names);
    if (nearest)
        return ws_fail(error, WS_ERROR_USAGE,
                       "the variable %s is not set; set it, or did you mean %s?", parts[0],
                       nearest);
    return ws_fail(error, WS_ERROR_USAGE,
                   "the variable %s is not set; set it, or write ${%s:-default}", parts[0],
                   parts[0]);
}

char *ws_expand_variables(const char *text, char **environment, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *start; (start = strstr(text, "${"));) {
        const char *end = strchr(start, '}');
        if (!end)
            return ws_fail_null(error, WS_ERROR_USAGE, "\"%s\" lacks its closing }", start);
        g_string_append_len(out, text, start - text);
        g_autofree char *reference = g_strndup(start + 2, (gsize)(end - start - 2));
        if (!append_variable(out, reference, environment, error))
            return NULL;
        text = end + 1;
    }
    return g_strconcat(out->str, text, NULL);
}

static bool is_path(WsOptionPath kind, guint index, const char *part)
{
    if (kind == WS_PATH_BEFORE_EQUALS || kind == WS_PATH_AFTER_EQUALS)
        return index == (kind == WS_PATH_AFTER_EQUALS);
    return kind == WS_PATH_IF_SLASHED ? strchr(part, '/') != NULL : kind != WS_PATH_NONE;
}

char *ws_expand_paths(const WsOption *option, const char *value, const char *folder, GError **error)
{
    bool is_list = option->path == WS_PATH_COLON_LIST;
    bool is_pair = option->path == WS_PATH_BEFORE_EQUALS || option->path == WS_PATH_AFTER_EQUALS;
    const char *separator = is_list ? ":" : "=";
    g_auto(GStrv) parts = g_strsplit(value, separator, is_list ? -1 : is_pair ? 2 : 1);
    for (guint i = 0; parts[i]; i++) {
        if (!*folder || !*parts[i] || *parts[i] == '/' || !is_path(option->path, i, parts[i]))
            continue;
        if ((is_list || option->path == WS_PATH_BEFORE_EQUALS) && strstr(folder, separator))
            return ws_fail_null(error, WS_ERROR_USAGE,
                                "the \"%s\" in the recipe's folder would split this path; run "
                                "wheelseal from that folder",
                                separator);
        g_autofree char *relative = parts[i];
        parts[i] = g_build_filename(folder, relative, NULL);
    }
    return g_strjoinv(separator, parts);
}
