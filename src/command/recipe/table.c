#include "command/recipe/table.h"

#include "base/json.h"
#include "command/recipe/toml.h"
#include "command/settings/layer.h"

static char *locate(const WsRecipeFile *file, const json_t *node, const char *key)
{
    return g_strdup_printf("%s:%u%s%s", file->path, ws_toml_line(node), *key ? ": " : "", key);
}

static bool reject(const WsRecipeFile *file, const json_t *node, const char *key,
                   const char *complaint, GError **error)
{
    g_autofree char *origin = locate(file, node, key);
    return ws_fail(error, WS_ERROR_USAGE, "%s: %s", origin, complaint);
}

/* NULL unless it is a string that C can hold. */
static const char *string_of(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

/* A scalar as a flag would have it; NULL if the option takes no value of that type. A version
 * or a GPU target must be a string, since as a number 2.10 would be 2.1. */
static char *spell(const WsOption *option, const json_t *value)
{
    bool is_percentage = g_strcmp0(option->placeholder, "PERCENT") == 0;
    if (option->kind == WS_OPTION_FLAG && json_is_boolean(value))
        return g_strdup(json_is_true(value) ? "true" : "false");
    if (json_is_integer(value) &&
        (option->kind == WS_OPTION_NUMBER || option->kind == WS_OPTION_SIZE || is_percentage))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value) && is_percentage)
        return g_strdup(g_ascii_formatd((char[G_ASCII_DTOSTR_BUF_SIZE]){0}, G_ASCII_DTOSTR_BUF_SIZE,
                                        "%g", json_real_value(value)));
    return option->kind == WS_OPTION_FLAG ? NULL : g_strdup(string_of(value));
}

static bool reject_type(const WsRecipeFile *file, const json_t *node, const WsOption *option,
                        GError **error)
{
    g_autofree char *origin = locate(file, node, option->name);
    if (option->kind == WS_OPTION_FLAG)
        return ws_fail(error, WS_ERROR_USAGE, "%s: expected true or false, without quotes", origin);
    if (option->kind == WS_OPTION_NUMBER)
        return ws_fail(error, WS_ERROR_USAGE, "%s: expected a whole number", origin);
    if (option->kind == WS_OPTION_LIST)
        return ws_fail(error, WS_ERROR_USAGE,
                       "%s: expected an array of strings, as in %s = [\"%s\"]", origin,
                       option->name, option->placeholder);
    return ws_fail(error, WS_ERROR_USAGE, "%s: expected a string, as in %s = \"%s\"", origin,
                   option->name, option->placeholder);
}

static bool read_value(const WsRecipeFile *file, const json_t *node, const WsOption *option,
                       GPtrArray *layer, GError **error)
{
    g_autofree char *written = spell(option, ws_toml_value(node));
    if (!written)
        return reject_type(file, node, option, error);
    /* Else the wheel could go to a folder named "~" or "$HOME". */
    if (option->path && ws_text_matches("(.*[=:])?~(/.*)?|.*\\$[A-Za-z_].*", written))
        return reject(file, node, option->name,
                      "neither ~ nor $NAME expands here; write ${HOME} or ${NAME}", error);

    GError *fault = NULL;
    g_autofree char *origin = locate(file, node, option->name);
    g_autofree char *folder = ws_path_parent(file->path);
    g_autofree char *expanded = option->is_literal
                                    ? g_strdup(written)
                                    : ws_expand_variables(written, file->environment, &fault);
    g_autofree char *value = expanded ? ws_expand_paths(option, expanded, folder, &fault) : NULL;
    if (value)
        return ws_layer_add(layer, option, value, origin, error);
    ws_layer_defer(layer, option, written, origin)->fault = fault;
    return true;
}

static bool read_option(const WsRecipeFile *file, const json_t *node, const WsOption *option,
                        WsRecipeTable *table, GError **error)
{
    if (option->is_flag_only)
        return reject(file, node, option->name, "only the command line can set this", error);
    if (option->is_for_whole_run && table->select)
        return reject(file, node, option->name,
                      "this applies to the whole run; move it above the first [[overrides]]",
                      error);
    if (option->kind != WS_OPTION_LIST)
        return read_value(file, node, option, table->layer, error);

    const json_t *items = ws_toml_value(node);
    if (!json_is_array(items))
        return reject_type(file, node, option, error);
    if (json_array_size(items) == 0)
        ws_layer_defer(table->layer, option, NULL, option->name);
    WS_EACH_IN_JSON (item, items)
        if (!read_value(file, item, option, table->layer, error))
            return false;
    return true;
}

static bool reject_key(const WsRecipeFile *file, const json_t *node, const char *key,
                       const WsRecipeTable *table, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_ptr_array_add(keys, table->select ? "select" : "overrides");
    for (const WsOption *option = ws_options; option->name; option++)
        if (!option->is_flag_only)
            g_ptr_array_add(keys, (char *)option->name);
    g_autofree char *origin = locate(file, node, "");
    return ws_fail_unknown(error, "setting", key, ws_text_nearest(key, keys),
                           "`wheelseal COMMAND --help`") ||
           ws_fail_within(error, origin);
}

/* Takes `select`. */
static bool read_table(const WsRecipeFile *file, const json_t *node, GPtrArray *select,
                       GError **error)
{
    WsRecipeTable table = {select, ws_layer_new()};
    g_array_append_val(file->tables, table);

    const char *key = NULL;
    json_t *child = NULL;
    json_object_foreach (ws_toml_value(node), key, child) {
        if (g_str_equal(key, select ? "select" : "overrides"))
            continue;
        const WsOption *option = ws_option_find(key);
        if (!(option ? read_option(file, child, option, &table, error)
                     : reject_key(file, child, key, &table, error)))
            return false;
    }
    WS_EACH (WsAssignment, assignment, table.layer)
        assignment->source = WS_SOURCE_RECIPE;
    return true;
}

/* As in cibuildwheel, one string may hold several globs. None may be unable to match. */
static bool add_globs(const json_t *node, GPtrArray *globs)
{
    const char *text = string_of(ws_toml_value(node));
    g_autoptr(GPtrArray) words = ws_strings_split(text ? text : "", " \t\r\n");
    WS_EACH (const char, word, words) {
        /* One for cibuildwheel's identifiers, such as cp311-* or *_x86_64, fits no file name. */
        if (!ws_text_matches("|(?![cp]p3\\d+t?-).*[*?\\]l]", word))
            return false;
        if (*word)
            ws_strings_add_once(globs, word);
    }
    return text && !strpbrk(text, "/{}");
}

static GPtrArray *read_select(const json_t *node)
{
    g_autoptr(GPtrArray) globs = ws_strings_new();
    const json_t *items = ws_toml_value(node);
    bool is_valid = json_is_array(items) || add_globs(node, globs);
    for (gsize i = 0; is_valid && i < json_array_size(items); i++)
        is_valid = add_globs(json_array_get(items, i), globs);
    return is_valid && globs->len ? g_steal_pointer(&globs) : NULL;
}

static bool read_override(const WsRecipeFile *file, const json_t *node, GError **error)
{
    const json_t *select = ws_toml_child(node, "select");
    if (!select)
        return reject(
            file, node, "overrides",
            "each needs a glob for the wheels' file names, as in select = \"*_aarch64.whl\"",
            error);
    GPtrArray *globs = read_select(select);
    if (!globs)
        return reject(file, select, "select",
                      "expected one or more globs for a whole file name, without a folder or "
                      "braces, as in [\"*-cp312-*\", \"*-cp313-*\"]",
                      error);
    return read_table(file, node, globs, error);
}

bool ws_recipe_table_read(const WsRecipeFile *file, const json_t *node, GError **error)
{
    if (!json_is_object(ws_toml_value(node)))
        return reject(file, node, "tool.wheelseal", "expected a table, under [tool.wheelseal]",
                      error);
    if (!read_table(file, node, NULL, error))
        return false;
    const json_t *overrides = ws_toml_child(node, "overrides");
    const json_t *items = ws_toml_value(overrides);
    if (overrides && !json_is_array(items))
        return reject(file, overrides, "overrides",
                      "expected tables, each under double brackets: [[overrides]]", error);
    WS_EACH_IN_JSON (item, items)
        if (!read_override(file, item, error))
            return false;
    return true;
}
