#include "command/settings/settings.h"

static void *field_of(WsSettings *settings, const WsOption *option)
{
    return G_STRUCT_MEMBER_P(settings, option->field);
}

static void clear_field(WsSettings *settings, const WsOption *option)
{
    void *field = field_of(settings, option);
    if (option->kind == WS_OPTION_FLAG)
        *(bool *)field = false;
    else if (option->kind == WS_OPTION_TEXT)
        g_clear_pointer((char **)field, g_free);
    else if (option->kind == WS_OPTION_LIST)
        g_ptr_array_set_size(*(GPtrArray **)field, 0);
    else
        *(guint64 *)field = WS_UNSET;
}

static bool parse_flag(const char *value, bool *flag, GError **error)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (guint i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(value, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return ws_fail(error, WS_ERROR_USAGE, "\"%s\" is neither true nor false", value);
}

bool ws_option_is_off(const WsOption *option, const char *value)
{
    bool is_on = true;
    return option->kind == WS_OPTION_FLAG && parse_flag(value, &is_on, NULL) && !is_on;
}

/* A placeholder such as "a|b" or "A=B" says what form the value has, and so does a pattern. */
static bool check_form(const WsOption *option, const char *value, GError **error)
{
    g_autoptr(GPtrArray) choices = ws_option_choices(option);
    if (choices && !ws_strings_contain(choices, value)) {
        g_autofree char *listed = ws_strings_join(choices, ", ");
        return ws_fail(error, WS_ERROR_USAGE, "\"%s\" is not one of %s", value, listed);
    }
    const char *equals = strchr(value, '=');
    if (option->placeholder && ws_glob_matches("[A-Z]*=*", option->placeholder) &&
        !(equals && equals > value && equals[1]))
        return ws_fail(error, WS_ERROR_USAGE, "\"%s\" is not of the form %s", value,
                       option->placeholder);
    return !option->pattern || ws_text_matches(option->pattern, value) ||
           ws_fail(error, WS_ERROR_USAGE, "\"%s\" is not %s", value, option->form);
}

/* A library has one source, so the last LIB=FILE for it wins. */
static void forget_source(GPtrArray *pairs, const char *pair)
{
    gsize length = strcspn(pair, "=") + 1;
    for (guint i = pairs->len; i-- > 0;)
        if (strncmp(pairs->pdata[i], pair, length) == 0)
            g_ptr_array_remove_index(pairs, i);
}

static bool store(WsSettings *settings, const WsOption *option, const char *value, GError **error)
{
    void *field = field_of(settings, option);
    switch (option->kind) {
    case WS_OPTION_FLAG:
        return parse_flag(value, field, error);
    case WS_OPTION_NUMBER:
        return g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT64, field, NULL) ||
               ws_fail(error, WS_ERROR_USAGE, "\"%s\" is not a whole number from 0 up", value);
    case WS_OPTION_SIZE:
        return ws_size_parse(value, field, error);
    case WS_OPTION_TEXT:
        g_free(*(char **)field);
        *(char **)field = g_strdup(value);
        return true;
    case WS_OPTION_LIST:
        if (option->path == WS_PATH_AFTER_EQUALS)
            forget_source(*(GPtrArray **)field, value);
        ws_strings_add_once(*(GPtrArray **)field, value);
        return true;
    }
    g_assert_not_reached();
}

bool ws_settings_assign(WsSettings *settings, const WsOption *option, const char *value,
                        GError **error)
{
    if (!value) {
        clear_field(settings, option);
        return !option->fallback || store(settings, option, option->fallback, error);
    }
    /* Most often a shell variable that was not set. */
    if (!*value && !option->may_be_empty)
        return ws_fail(error, WS_ERROR_USAGE, "the value is empty");
    /* A shell leaves these on, and a pattern with them would match nothing. */
    GUnicodeType first = g_unichar_type(g_utf8_get_char_validated(value, -1));
    if (first == G_UNICODE_INITIAL_PUNCTUATION || first == G_UNICODE_FINAL_PUNCTUATION)
        return ws_fail(error, WS_ERROR_USAGE, "%s starts with a typographic quote; use ' or \"",
                       value);
    return check_form(option, value, error) && (!option->check || option->check(value, error)) &&
           store(settings, option, value, error);
}

WsSettings *ws_settings_new(void)
{
    WsSettings *settings = g_new0(WsSettings, 1);
    settings->baseline_paths = ws_strings_new();
    settings->assignments = g_ptr_array_new();
    for (const WsOption *option = ws_options; option->name; option++) {
        if (option->kind == WS_OPTION_LIST)
            *(GPtrArray **)field_of(settings, option) = ws_strings_new();
        ws_settings_assign(settings, option, NULL, NULL);
    }
    return settings;
}

void ws_settings_free(WsSettings *settings)
{
    if (!settings)
        return;
    for (const WsOption *option = ws_options; option->name; option++) {
        clear_field(settings, option);
        if (option->kind == WS_OPTION_LIST)
            g_ptr_array_unref(*(GPtrArray **)field_of(settings, option));
    }
    g_ptr_array_unref(settings->baseline_paths);
    g_ptr_array_unref(settings->assignments);
    g_free(settings);
}
