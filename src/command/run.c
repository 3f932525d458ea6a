#include "command/run.h"

#include "command/jobs.h"

GPtrArray *ws_results_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ws_result_free);
}

char *ws_error_line(const char *path, const GError *error)
{
    g_autofree char *text = g_strconcat(path, *path ? ": " : "", error->message, NULL);
    g_autofree char *printable = ws_text_printable(text);
    const WsRule *refusal = ws_rule_of_refusal(error);
    return refusal ? g_strdup_printf("wheelseal: %s [%s]\n", printable, refusal->id)
                   : g_strdup_printf("wheelseal: %s\n", printable);
}

WsReportStyle ws_style_of(WsCommand command, const WsSettings *settings, bool suits_color)
{
    return (WsReportStyle){
        .command = command,
        .format = settings->format,
        .has_color = g_str_equal(settings->color, "auto") ? suits_color
                                                          : g_str_equal(settings->color, "always"),
        .quiet = settings->quiet,
        .verbose = settings->verbose,
    };
}

bool ws_append_job_summary(const WsSettings *settings, const WsReportStyle *style,
                           const GPtrArray *results, GError **error)
{
    if (!settings->job_summary || !g_str_equal(style->format, "github"))
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    ws_report_job_summary(text, style, results);
    FILE *file = fopen(settings->job_summary, "ae");
    bool is_written = file && fputs(text->str, file) != EOF;
    return (file && fclose(file) == 0 && is_written) ||
           ws_fail_errno(error, "cannot write the job summary to %s", settings->job_summary);
}

/* A pattern that matches nothing fails as a missing file would, and the others go ahead. */
static void list_many(const GPtrArray *operands, GPtrArray *inputs, GPtrArray *results)
{
    WS_EACH (const char, operand, operands) {
        guint first = inputs->len;
        GError *failure = NULL;
        if (!ws_pattern_expand(operand, inputs, &failure)) {
            WsResult *result = ws_result_new(operand);
            result->error = failure;
            g_ptr_array_add(results, result);
        }
        for (guint i = first; i < inputs->len; i++)
            g_ptr_array_add(results, ws_result_new(inputs->pdata[i]));
    }
}

/* The subject is the last operand; one before it is the old wheel of a `diff`. */
static bool list_one(const GPtrArray *operands, GPtrArray *inputs, GPtrArray *results,
                     GError **error)
{
    WS_EACH (const char, operand, operands) {
        char *path = ws_pattern_expand_one(operand, error);
        if (!path)
            return false;
        g_ptr_array_add(inputs, path);
    }
    WsResult *result = ws_result_new(inputs->pdata[inputs->len - 1]);
    result->old_path = inputs->len > 1 ? g_strdup(inputs->pdata[0]) : NULL;
    g_ptr_array_add(results, result);
    return true;
}

/* Signatures alone must not pass for a release. */
static void pass_over_signatures(const GPtrArray *results)
{
    guint count = 0;
    WS_EACH (WsResult, result, results) {
        result->is_passed_over = ws_is_signature_name(ws_path_base(result->path)) &&
                                 g_file_test(result->path, G_FILE_TEST_IS_REGULAR);
        count += result->is_passed_over;
    }
    if (count < results->len)
        return;
    WS_EACH (WsResult, result, results) {
        result->is_passed_over = false;
        g_set_error(&result->error, WS_ERROR, WS_ERROR_USAGE,
                    "only signatures and attestations were given; name the wheels and the sdist");
    }
}

/* Of a pattern after --baseline, the shell leaves the option one file, and adds the rest to the
 * inputs. */
static bool require_whole_baseline(const WsSettings *settings, const GPtrArray *inputs,
                                   GError **error)
{
    g_auto(GStrv) stem = settings->baseline
                             ? ws_text_capture("(.*/[^-/]+-[^-/]+)-[^/]*\\.whl", settings->baseline)
                             : NULL;
    if (!stem || ws_strings_contain(inputs, settings->baseline))
        return true;
    guint strays = 0;
    WS_EACH (const char, input, inputs)
        strays += g_str_has_prefix(input, stem[1]) &&
                  ws_text_matches("-.*|\\.tar\\.gz", input + strlen(stem[1]));
    return strays == 0 || strays == inputs->len ||
           ws_fail(error, WS_ERROR_USAGE,
                   "--baseline got only %s, and the rest of that release is among the inputs; name "
                   "the folder, or put the pattern in quotes",
                   settings->baseline);
}

static bool (*const jobs[])(WsJob *job, GError **error) = {
    [WS_REPAIR] = ws_command_repair, [WS_RESEAL] = ws_command_reseal,
    [WS_SHOW] = ws_command_examine,  [WS_DIFF] = ws_command_diff,
    [WS_SHRINK] = ws_command_shrink,
};

GPtrArray *ws_run(WsCommand command, const WsConfig *config, const GPtrArray *operands,
                  const WsObserver *observer, GError **error)
{
    g_autoptr(GPtrArray) inputs = ws_strings_new();
    g_autoptr(GPtrArray) results = ws_results_new();
    if (operands->len == 0)
        return ws_fail_null(error, WS_ERROR_USAGE, "no wheel was given");
    if (ws_strings_contain(operands, ""))
        return ws_fail_null(error, WS_ERROR_USAGE,
                            "a wheel's path is empty; is a variable not set?");
    if (command != WS_SHOW && command != WS_DIFF)
        list_many(operands, inputs, results);
    else if (!list_one(operands, inputs, results, error))
        return NULL;
    if (command == WS_CHECK)
        pass_over_signatures(results);

    /* A mistake in the last wheel's settings is found before the first wheel is written. */
    g_autoptr(GPtrArray) settings =
        g_ptr_array_new_with_free_func((GDestroyNotify)ws_settings_free);
    WS_EACH (WsResult, result, results) {
        WsSettings *own = ws_config_for_wheel(config, command, result->path, error);
        if (!own)
            return NULL;
        g_ptr_array_add(settings, own);
        if (!require_whole_baseline(own, inputs, error))
            return NULL;
        if (config->stray_variables &&
            !ws_report_stray_variables(config->stray_variables, own, result->plan, error))
            return NULL;
        WS_EACH (const WsAssignment, assignment, own->assignments)
            if (assignment->source == WS_SOURCE_RECIPE && !result->recipe)
                result->recipe = g_strdup(config->recipe->path);
    }

    g_auto(WsSession) session = ws_session_start(inputs, observer->progress);
    if (command == WS_CHECK)
        ws_check_release(&session, settings, results);
    WS_EACH (WsResult, result, results) {
        if (command != WS_CHECK && !result->error) {
            g_auto(WsJob) job =
                ws_job_start(command, &session, settings->pdata[result_index], result);
            bool is_done = jobs[command](&job, &result->error);
            g_assert(is_done || ws_result_status(result) != WS_STATUS_PASSED);
        }
        if (observer->on_result)
            observer->on_result(result, observer->data);
    }
    return g_steal_pointer(&results);
}
