#include "report/result.h"

WsResult *ws_result_new(const char *path)
{
    WsResult *result = g_new0(WsResult, 1);
    result->path = g_strdup(path);
    result->findings = g_ptr_array_new();
    result->plan = ws_plan_new();
    return result;
}

void ws_result_free(WsResult *result)
{
    g_free(result->path);
    g_free(result->old_path);
    g_free(result->recipe);
    g_free(result->output);
    g_free(result->sha256);
    g_free(result->planned_output);
    g_clear_error(&result->error);
    g_ptr_array_unref(result->findings);
    ws_plan_free(result->plan);
    json_decref(result->facts);
    json_decref(result->estimates);
    g_free(result);
}

guint ws_result_count(const WsResult *result, WsSeverity severity)
{
    guint count = 0;
    WS_EACH (const WsFinding, finding, result->findings)
        count += finding->severity == severity;
    return count;
}

WsStatus ws_result_status(const WsResult *result)
{
    if (result->error)
        return ws_rule_of_refusal(result->error) ? WS_STATUS_FAILED : WS_STATUS_NOT_RUN;
    /* `show` and `diff` explain, and do not judge. */
    bool has_failed =
        result->facts ? result->differs : ws_result_count(result, WS_SEVERITY_ERROR) > 0;
    return has_failed ? WS_STATUS_FAILED : WS_STATUS_PASSED;
}

bool ws_result_is_unexamined(const WsResult *result)
{
    return result->has_unexamined_binaries && !g_str_has_suffix(result->path, "-any.whl");
}

WsStatus ws_results_status(const GPtrArray *results)
{
    WsStatus status = WS_STATUS_PASSED;
    WS_EACH (const WsResult, result, results)
        status = MAX(status, ws_result_status(result));
    return status;
}

char *ws_result_counts(const WsResult *result)
{
    g_autoptr(GPtrArray) counts = ws_strings_new();
    for (guint severity = WS_SEVERITY_ERROR + 1; severity-- > 0;) {
        guint count = ws_result_count(result, severity);
        if (count > 0)
            ws_strings_add(counts, "%s %s%s", ws_count_text(count).text, ws_severity_name(severity),
                           ws_plural(count));
    }
    if (result->waived > 0)
        ws_strings_add(counts, "%s waived", ws_count_text(result->waived).text);
    return ws_strings_join(counts, ", ");
}
