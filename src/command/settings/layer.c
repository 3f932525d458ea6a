#include "command/settings/layer.h"

static void free_assignment(void *pointer)
{
    WsAssignment *assignment = pointer;
    g_free(assignment->value);
    g_free(assignment->origin);
    g_clear_error(&assignment->fault);
    g_free(assignment);
}

GPtrArray *ws_layer_new(void)
{
    return g_ptr_array_new_with_free_func(free_assignment);
}

WsAssignment *ws_layer_defer(GPtrArray *layer, const WsOption *option, const char *value,
                             const char *origin)
{
    WsAssignment *assignment = g_new(WsAssignment, 1);
    *assignment = (WsAssignment){option, g_strdup(value), g_strdup(origin)};
    g_ptr_array_add(layer, assignment);
    return assignment;
}

/* Does it choose its option over that option's rival? Switching a flag off does not. */
static bool takes_sides(const WsOption *option, const char *value)
{
    return option->rival && value && !ws_option_is_off(option, value);
}

bool ws_layer_add(GPtrArray *layer, const WsOption *option, const char *value, const char *origin,
                  GError **error)
{
    g_autoptr(WsSettings) scratch = ws_settings_new();
    if (!ws_settings_assign(scratch, option, value, error))
        return ws_fail_within(error, origin);
    WS_EACH (const WsAssignment, earlier, layer)
        if (takes_sides(option, value) && takes_sides(earlier->option, earlier->value) &&
            g_str_equal(option->rival, earlier->option->name))
            return ws_fail(error, WS_ERROR_USAGE, "%s: it contradicts %s; give only one of them",
                           origin, earlier->origin);
    ws_layer_defer(layer, option, value, origin);
    return true;
}

static void read_variable(GPtrArray *layer, const WsOption *option, char **environment)
{
    g_autofree char *name = ws_option_variable(option);
    const char *value = g_environ_getenv(environment, name);
    if (!value || !*value)
        return;
    g_auto(GStrv) words = NULL;
    if (option->kind != WS_OPTION_LIST)
        ws_layer_defer(layer, option, value, name);
    else if (!g_shell_parse_argv(value, NULL, &words, NULL))
        g_set_error(&ws_layer_defer(layer, option, value, name)->fault, WS_ERROR, WS_ERROR_USAGE,
                    "\"%s\" is not a list of words as a shell would read it", value);
    for (char **word = words; word && *word; word++)
        ws_layer_defer(layer, option, *word, name);
}

/* As other tools take them: MAX_JOBS=0 asks for the default, and so does a TMPDIR that is gone. */
static void read_common_variable(GPtrArray *layer, const WsOption *option, char **environment)
{
    const char *value = g_environ_getenv(environment, option->variable);
    if (!value || !*value ||
        (g_str_equal(option->name, "jobs") && ws_text_matches("0+|-1|auto", value)) ||
        (g_str_equal(option->name, "temp-dir") && !g_file_test(value, G_FILE_TEST_IS_DIR)))
        return;
    ws_layer_defer(layer, option, value, option->variable)->source = WS_SOURCE_COMMON_VARIABLE;
}

GPtrArray *ws_layer_from_environment(char **environment)
{
    GPtrArray *layer = ws_layer_new();
    for (const WsOption *option = ws_options; option->name; option++) {
        if (option->is_flag_only)
            continue;
        if (option->variable)
            read_common_variable(layer, option, environment);
        read_variable(layer, option, environment);
    }
    return layer;
}

GPtrArray *ws_environment_find_strays(char **environment)
{
    g_autoptr(GPtrArray) known = ws_strings_new();
    for (const WsOption *option = ws_options; option->name; option++)
        if (!option->is_flag_only)
            g_ptr_array_add(known, ws_option_variable(option));
    GPtrArray *strays = ws_strings_new();
    for (char **entry = environment; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        if (ws_glob_matches(WS_VARIABLE_PREFIX "*=?*", *entry) && !ws_strings_contain(known, name))
            ws_strings_add_once(strays, name);
    }
    ws_strings_sort(strays);
    return strays;
}

static bool is_superseded(const GPtrArray *assignments, guint index)
{
    const WsOption *option = ((const WsAssignment *)assignments->pdata[index])->option;
    while (++index < assignments->len) {
        const WsAssignment *later = assignments->pdata[index];
        if (later->option == option && (option->kind != WS_OPTION_LIST || !later->value))
            return true;
        if (takes_sides(later->option, later->value) &&
            g_str_equal(later->option->rival, option->name))
            return true;
    }
    return false;
}

bool ws_settings_name_a_step(const WsSettings *settings)
{
    WS_EACH (const WsAssignment, assignment, settings->assignments)
        if (assignment->option->is_step && !ws_option_is_off(assignment->option, assignment->value))
            return true;
    return false;
}

static bool has_flag(const GPtrArray *layer, const char *name)
{
    bool is_on = false;
    WS_EACH (const WsAssignment, assignment, layer)
        if (g_str_equal(assignment->option->name, name))
            is_on = assignment->value && !ws_option_is_off(assignment->option, assignment->value);
    return is_on;
}

/* A variable that is meant for auditwheel names no step. The flags are the last layer. */
static bool is_unwanted_step(const WsAssignment *assignment, const GPtrArray *layers, guint index)
{
    return assignment->option->is_step &&
           (assignment->source == WS_SOURCE_COMMON_VARIABLE ||
            (index + 1 < layers->len && has_flag(layers->pdata[layers->len - 1], "only")));
}

WsSettings *ws_layers_resolve(const GPtrArray *layers, WsCommand command, WsScope scope,
                              GError **error)
{
    g_autoptr(GPtrArray) assignments = g_ptr_array_new();
    WS_EACH (const GPtrArray, layer, layers)
        WS_EACH (WsAssignment, assignment, layer)
            if ((assignment->option->commands & command) &&
                !(command == WS_SHRINK && is_unwanted_step(assignment, layers, layer_index)) &&
                (scope == WS_SCOPE_WHEEL || assignment->option->is_for_whole_run))
                g_ptr_array_add(assignments, assignment);

    g_autoptr(WsSettings) settings = ws_settings_new();
    WS_EACH (WsAssignment, assignment, assignments) {
        /* `show` foresees a repair, also where the variables of its recipe are not set. */
        bool is_foreseen = command == WS_SHOW && !(assignment->option->commands & WS_CHECK);
        if (is_superseded(assignments, assignment_index) || (is_foreseen && assignment->fault))
            continue;
        if (assignment->fault)
            g_propagate_error(error, g_error_copy(assignment->fault));
        if (assignment->fault ||
            !ws_settings_assign(settings, assignment->option, assignment->value, error)) {
            g_prefix_error(error, "%s: ", assignment->origin);
            return NULL;
        }
        if (assignment->value)
            g_ptr_array_add(settings->assignments, assignment);
    }
    return g_steal_pointer(&settings);
}
