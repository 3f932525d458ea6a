#include "command/config.h"

void ws_config_clear(WsConfig *config)
{
    g_clear_pointer(&config->recipe, ws_recipe_free);
    g_clear_pointer(&config->environment, g_ptr_array_unref);
    g_clear_pointer(&config->stray_variables, g_ptr_array_unref);
    g_clear_pointer(&config->flags, g_ptr_array_unref);
}

static GPtrArray *stack_layers(const WsConfig *config, const char *wheel_name)
{
    GPtrArray *layers = g_ptr_array_new();
    if (config->recipe)
        WS_EACH_IN_ARRAY (const WsRecipeTable, table, config->recipe->tables)
            if (!table->select || (wheel_name && ws_globs_match(table->select, wheel_name)))
                g_ptr_array_add(layers, table->layer);
    if (config->environment)
        g_ptr_array_add(layers, config->environment);
    g_ptr_array_add(layers, config->flags);
    return layers;
}

WsSettings *ws_config_for_run(const WsConfig *config, WsCommand command, GError **error)
{
    g_autoptr(GPtrArray) layers = stack_layers(config, NULL);
    g_autoptr(WsSettings) settings = ws_layers_resolve(layers, command, WS_SCOPE_RUN, error);
    if (settings && command != WS_SHOW && g_str_equal(settings->format, "html"))
        return ws_fail_null(error, WS_ERROR_USAGE,
                            "only show has --format html; use text, json or github");
    return g_steal_pointer(&settings);
}

/* A misspelt waiver would waive nothing. The rules lie above the settings, so it is caught here. */
static bool check_waivers(const GPtrArray *layer, GError **error)
{
    WS_EACH (const WsAssignment, assignment, layer) {
        if (!g_str_equal(assignment->option->name, "ignore") || !assignment->value ||
            assignment->fault)
            continue;
        const char *glob = strchrnul(assignment->value, ':');
        g_autofree char *id = g_strndup(assignment->value, (gsize)(glob - assignment->value));
        const WsRule *rule = ws_rule_find(id, error);
        if (!rule)
            return ws_fail_within(error, assignment->origin);
        if (rule->flags & WS_RULE_REFUSAL)
            return ws_fail(error, WS_ERROR_USAGE, "%s: %s is a refusal, which cannot be waived; %s",
                           assignment->origin, id, rule->remedy);
        if (g_str_equal(glob, ":"))
            return ws_fail(error, WS_ERROR_USAGE, "%s: no pattern follows \"%s\"",
                           assignment->origin, assignment->value);
    }
    return true;
}

static bool expand_list(const char *option, GPtrArray **paths, GError **error)
{
    g_autoptr(GPtrArray) patterns = *paths;
    *paths = ws_strings_new();
    WS_EACH (const char, pattern, patterns)
        if (!ws_pattern_expand(pattern, *paths, error))
            return ws_fail_prefix(error, "%s: %s: ", option, pattern);
    return true;
}

/* Whatever else lies beside the files, such as their signatures, is left out. */
static bool list_baseline(const char *baseline, GPtrArray *paths, GError **error)
{
    bool is_folder = g_file_test(baseline, G_FILE_TEST_IS_DIR);
    g_autofree char *pattern = g_build_filename(baseline, is_folder ? "*" : NULL, NULL);
    g_autoptr(GPtrArray) matches = ws_strings_new();
    if (!ws_pattern_expand(pattern, matches, error))
        return false;
    WS_EACH (const char, path, matches) {
        g_autoptr(WsWheelName) name = ws_file_name_parse(ws_path_base(path));
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            return ws_fail(error, WS_ERROR_USAGE, "there is no such file");
        if (name)
            g_ptr_array_add(paths, g_strdup(path));
    }
    return paths->len > 0 || ws_fail(error, WS_ERROR_USAGE, "this names no wheel and no sdist");
}

static bool expand_patterns(WsSettings *settings, WsCommand command, GError **error)
{
    /* Only `check` has another use for a baseline. */
    if (settings->check.max_growth ? !settings->baseline
                                   : settings->baseline && command != WS_CHECK)
        return ws_fail(error, WS_ERROR_USAGE, "--baseline and --max-growth go together; add %s",
                       settings->baseline ? "--max-growth PERCENT" : "--baseline FILES");
    if (settings->baseline && !list_baseline(settings->baseline, settings->baseline_paths, error))
        return ws_fail_prefix(error, "--baseline %s: ", settings->baseline);
    return expand_list("--with", &settings->with, error) &&
           expand_list("--bundle-from", &settings->repair.bundle_from, error);
}

WsSettings *ws_config_for_wheel(const WsConfig *config, WsCommand command, const char *path,
                                GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GPtrArray) layers = stack_layers(config, name);
    WS_EACH (const GPtrArray, layer, layers)
        if (!check_waivers(layer, error))
            return NULL;
    g_autoptr(WsSettings) settings = ws_layers_resolve(layers, command, WS_SCOPE_WHEEL, error);
    return settings && expand_patterns(settings, command, error) ? g_steal_pointer(&settings)
                                                                 : NULL;
}
