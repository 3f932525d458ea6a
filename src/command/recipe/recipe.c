#include "command/recipe/recipe.h"

#include "command/recipe/table.h"
#include "command/recipe/toml.h"

#define OWN_FILE "wheelseal.toml"
#define SHARED_FILE "pyproject.toml"
#define OWN_NAME "(?i)wheel[-_]?seal" /* however it is misspelt */

static void clear_table(void *pointer)
{
    WsRecipeTable *table = pointer;
    g_clear_pointer(&table->select, g_ptr_array_unref);
    g_ptr_array_unref(table->layer);
}

static WsRecipe *new_recipe(void)
{
    WsRecipe *recipe = g_new0(WsRecipe, 1);
    recipe->tables = ws_array_new(sizeof(WsRecipeTable), clear_table);
    return recipe;
}

void ws_recipe_free(WsRecipe *recipe)
{
    if (!recipe)
        return;
    g_free(recipe->path);
    g_array_unref(recipe->tables);
    g_free(recipe);
}

static GString *read_text(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    g_autoptr(GError) failure = NULL;
    if (g_file_get_contents(path, &text, &size, &failure))
        return g_string_new_len(text, (gssize)size);
    /* GLib's message repeats the path, in quotes that depend on the locale. */
    const char *cause = strrchr(failure->message, ':');
    return ws_fail_null(error, WS_ERROR_SYSTEM, "%s: cannot read the recipe%s", path,
                        cause ? cause : "");
}

static json_t *parse(const char *path, const GString *text, GError **error)
{
    const char *end = NULL;
    guint line = 1;
    g_autofree char *message = NULL;
    if (!g_utf8_validate_len(text->str, text->len, &end)) {
        for (const char *byte = text->str; byte < end; byte++)
            line += *byte == '\n';
        return ws_fail_null(error, WS_ERROR_USAGE,
                            "%s:%u: this is not UTF-8 text, as TOML must be; save it as UTF-8",
                            path, line);
    }
    json_t *root = ws_toml_parse(text->str, text->len, &line, &message);
    return root ? root
                : ws_fail_null(error, WS_ERROR_USAGE, "%s:%u: invalid TOML: %s", path, line,
                               message);
}

/* Most often [[overrides]], which would otherwise be passed over as another tool's. */
static bool check_for_strays(const char *path, const json_t *root, GError **error)
{
    const char *key = NULL;
    json_t *node = NULL;
    json_object_foreach (ws_toml_value(root), key, node)
        if (ws_option_find(key) || g_str_equal(key, "overrides"))
            return ws_fail(error, WS_ERROR_USAGE,
                           "%s:%u: %s is outside [tool.wheelseal]; make it tool.wheelseal.%s", path,
                           ws_toml_line(node), key, key);
    return true;
}

/* [tool.WheelSeal] or [tools.wheelseal] would be passed over likewise, and a gate with them. */
static bool check_spelling(const char *path, const json_t *root, GError **error)
{
    const char *top = NULL;
    const char *key = NULL;
    json_t *table = NULL;
    json_t *node = NULL;
    json_object_foreach (ws_toml_value(root), top, table) {
        if (ws_text_matches(OWN_NAME, top))
            return ws_fail(error, WS_ERROR_USAGE, "%s:%u: spell [%s] as [tool.wheelseal]", path,
                           ws_toml_line(table), top);
        json_object_foreach (ws_toml_value(table), key, node)
            if (ws_text_matches("(?i)tools?", top) && ws_text_matches(OWN_NAME, key) &&
                !(g_str_equal(top, "tool") && g_str_equal(key, "wheelseal")))
                return ws_fail(error, WS_ERROR_USAGE, "%s:%u: spell [%s.%s] as [tool.wheelseal]",
                               path, ws_toml_line(node), top, key);
    }
    return true;
}

/* A file of any name may keep its settings under [tool.wheelseal], and pyproject.toml must. */
static WsRecipe *interpret(const char *path, const GString *text, char **environment,
                           GError **error)
{
    json_auto_t *root = parse(path, text, error);
    const json_t *table = ws_toml_child(ws_toml_child(root, "tool"), "wheelseal");
    if (!root || !check_spelling(path, root, error) ||
        (table && !check_for_strays(path, root, error)))
        return NULL;
    if (!table && !g_str_equal(ws_path_base(path), SHARED_FILE))
        table = root;
    g_autoptr(WsRecipe) recipe = new_recipe();
    recipe->path = g_strdup(path);
    WsRecipeFile file = {path, environment, recipe->tables};
    return !table || ws_recipe_table_read(&file, table, error) ? g_steal_pointer(&recipe) : NULL;
}

WsRecipe *ws_recipe_read(const char *path, char **environment, GError **error)
{
    g_autoptr(GString) text = read_text(path, error);
    g_autoptr(WsRecipe) recipe = text ? interpret(path, text, environment, error) : NULL;
    if (recipe && recipe->tables->len == 0)
        return ws_fail_null(error, WS_ERROR_USAGE, "%s: it has no [tool.wheelseal] table", path);
    return g_steal_pointer(&recipe);
}

WsRecipe *ws_recipe_find(char **environment, GError **error)
{
    if (g_file_test(OWN_FILE, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return ws_recipe_read(OWN_FILE, environment, error);
    if (!g_file_test(SHARED_FILE, G_FILE_TEST_EXISTS))
        return new_recipe();
    g_autoptr(GString) text = read_text(SHARED_FILE, error);
    if (!text)
        return NULL;
    /* A file that says nothing to us must not stop us, whatever is wrong with it. */
    if (!g_regex_match_simple(OWN_NAME, text->str, G_REGEX_RAW, 0) &&
        strlen(text->str) == text->len)
        return new_recipe();
    return interpret(SHARED_FILE, text, environment, error);
}
