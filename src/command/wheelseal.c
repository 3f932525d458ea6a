/* The public functions. */
#include <wheelseal/wheelseal.h>

#include "command/run.h"
#include "report/report.h"

#include <unistd.h>

struct wheelseal_options {
    WsConfig config;
    char *message;
};

struct wheelseal_report {
    WsCommand command;
    WsSettings *settings;
    GPtrArray *results;
};

const char *wheelseal_version(void)
{
    return WS_VERSION;
}

wheelseal_options *wheelseal_options_new(void)
{
    wheelseal_options *options = g_new0(wheelseal_options, 1);
    options->config.flags = ws_layer_new();
    return options;
}

static bool set_option(WsConfig *config, const char *name, const char *value, GError **error)
{
    const WsOption *option = ws_option_find(name);
    if (!option)
        return ws_fail_unknown(error, "option", name, ws_option_suggest(name, WS_EVERY_COMMAND),
                               "wheelseal(1)");
    if (!g_str_equal(name, "config"))
        return ws_layer_add(config->flags, option, value, name, error);
    WsRecipe *recipe = value ? ws_recipe_read(value, environ, error) : NULL;
    if (value && !recipe)
        return false;
    ws_recipe_free(config->recipe);
    config->recipe = recipe;
    return true;
}

const char *wheelseal_options_set(wheelseal_options *options, const char *name, const char *value)
{
    g_autoptr(GError) error = NULL;
    bool is_set = set_option(&options->config, name, value, &error);
    g_free(options->message);
    options->message = is_set ? NULL : ws_text_printable(error->message);
    return options->message;
}

void wheelseal_options_free(wheelseal_options *options)
{
    if (!options)
        return;
    ws_config_clear(&options->config);
    g_free(options->message);
    g_free(options);
}

static wheelseal_report *run(WsCommand command, const wheelseal_options *options,
                             const char *const *paths, size_t count)
{
    g_auto(WsConfig) defaults = {.flags = ws_layer_new()};
    const WsConfig *config = options ? &options->config : &defaults;
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(operands, (char *)paths[i]);

    GError *error = NULL;
    wheelseal_report *report = g_new0(wheelseal_report, 1);
    report->command = command;
    report->settings = ws_config_for_run(config, command, &error);
    if (report->settings)
        report->results = ws_run(command, config, operands, &(WsObserver){0}, &error);
    else
        report->settings = ws_settings_new();
    if (!report->results) {
        WsResult *result = ws_result_new(count ? paths[0] : "");
        result->error = error;
        report->results = ws_results_new();
        g_ptr_array_add(report->results, result);
    }
    return report;
}

wheelseal_report *wheelseal_repair(const wheelseal_options *options, const char *const *wheels,
                                   size_t count)
{
    return run(WS_REPAIR, options, wheels, count);
}

wheelseal_report *wheelseal_check(const wheelseal_options *options, const char *const *wheels,
                                  size_t count)
{
    return run(WS_CHECK, options, wheels, count);
}

wheelseal_report *wheelseal_reseal(const wheelseal_options *options, const char *const *wheels,
                                   size_t count)
{
    return run(WS_RESEAL, options, wheels, count);
}

wheelseal_report *wheelseal_shrink(const wheelseal_options *options, const char *const *wheels,
                                   size_t count)
{
    return run(WS_SHRINK, options, wheels, count);
}

wheelseal_report *wheelseal_show(const wheelseal_options *options, const char *wheel)
{
    return run(WS_SHOW, options, &wheel, 1);
}

wheelseal_report *wheelseal_diff(const wheelseal_options *options, const char *old_wheel,
                                 const char *new_wheel)
{
    return run(WS_DIFF, options, (const char *[]){old_wheel, new_wheel}, 2);
}

wheelseal_status wheelseal_report_status(const wheelseal_report *report)
{
    return (wheelseal_status)ws_results_status(report->results);
}

int wheelseal_report_write(const wheelseal_report *report, FILE *stream)
{
    WsReportStyle style = ws_style_of(report->command, report->settings, false);
    g_autoptr(GString) text = g_string_new(NULL);
    WS_EACH (const WsResult, result, report->results) {
        ws_report_result(text, &style, result);
        if (result->error && g_str_equal(style.format, "text")) {
            g_autofree char *line = ws_error_line(result->path, result->error);
            g_string_append(text, line);
        }
    }
    ws_report_finish(text, &style, report->results);
    bool is_written = fwrite(text->str, 1, text->len, stream) == text->len && fflush(stream) == 0 &&
                      ws_append_job_summary(report->settings, &style, report->results, NULL);
    return is_written ? 0 : -1;
}

void wheelseal_report_free(wheelseal_report *report)
{
    if (!report)
        return;
    ws_settings_free(report->settings);
    g_ptr_array_unref(report->results);
    g_free(report);
}
