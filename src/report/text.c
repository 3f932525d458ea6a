/* The formats text and github. */
#include "report/facts.h"
#include "report/formats.h"
#include "wheel/name.h"

#define MOST_ACTIONS 40   /* of one kind */
#define WIDEST_MEMBER 56u /* a longer name does not widen its column */

static char *explain_action(const WsOperation *action, bool is_detailed)
{
    if (action->brief && *action->brief && !is_detailed)
        return g_strdup(action->brief);
    if (!action->source)
        return g_strdup(action->reason);
    return g_strconcat("from ", action->source, *action->reason ? "; " : "", action->reason, NULL);
}

static void write_action(WsPrinter *printer, const WsOperation *action, bool is_detailed,
                         guint member_column, guint rest_column)
{
    g_autofree char *explanation = explain_action(action, is_detailed);
    ws_print(printer, WS_COLOR_CYAN, "  %s", action->verb);
    ws_print_tab(printer, member_column);
    if (!ws_action_member(action)) {
        ws_print_wrap(printer, explanation);
        return;
    }
    ws_print(printer, WS_COLOR_PLAIN, "%s", ws_action_member(action));
    ws_print_beside(printer, explanation, rest_column, member_column + 2);
}

/* Kind by kind, in the order in which each first occurs. A dry run is made for the details. */
static void write_actions(WsPrinter *printer, const WsResult *result)
{
    bool is_detailed = printer->style.verbose || result->planned_output;
    g_autoptr(GPtrArray) actions = ws_plan_actions(result->plan);
    g_autoptr(GPtrArray) kinds = ws_strings_new();
    g_autoptr(GHashTable) by_kind = ws_index_new();
    guint kind_width = 0;
    guint member_width = 0;
    WS_EACH (WsOperation, action, actions) {
        if (action->is_routine && !is_detailed)
            continue;
        ws_strings_add_once(kinds, action->verb);
        ws_index_add(by_kind, action->verb, action);
        kind_width = MAX(kind_width, (guint)strlen(action->verb));
        guint width = ws_action_member(action) ? (guint)strlen(ws_action_member(action)) : 0;
        member_width = MAX(member_width, MIN(width, WIDEST_MEMBER));
    }
    guint member_column = 2 + kind_width + 2;
    WS_EACH (const char, kind, kinds) {
        const GPtrArray *alike = g_hash_table_lookup(by_kind, kind);
        guint shown = ws_printer_limit(printer, alike->len, MOST_ACTIONS);
        for (guint i = 0; i < shown; i++)
            write_action(printer, alike->pdata[i], is_detailed, member_column,
                         member_column + member_width + 2);
        ws_print_rest(printer, member_column, alike->len, shown);
    }
}

static void write_verdict(WsPrinter *printer, const WsResult *result)
{
    bool has_passed = ws_result_status(result) == WS_STATUS_PASSED;
    ws_print(printer, has_passed ? WS_COLOR_GREEN : WS_COLOR_RED, has_passed ? "passed" : "failed");
    g_autofree char *counts = ws_result_counts(result);
    const char *none = result->findings->len > 0 ? "" : *counts ? "no findings, " : "no findings";
    bool is_withheld = !has_passed && (printer->style.command & WS_WRITERS);
    ws_print_line(printer, WS_COLOR_PLAIN, ": %s%s%s", none, counts,
                  is_withheld ? "; nothing was written" : "");
}

static void write_output(WsPrinter *printer, const WsResult *result)
{
    if (result->output_size > 0 && !printer->style.quiet)
        ws_print_line(printer, WS_COLOR_PLAIN, "size   %s, which is %.1f%% of the input's %s",
                      ws_size_brief(result->output_size).text,
                      100 * (double)result->output_size / (double)result->input_size,
                      ws_size_brief(result->input_size).text);
    if (result->output && printer->style.quiet) {
        ws_print_line(printer, WS_COLOR_PLAIN, "%s", result->output);
    } else if (result->output) {
        ws_print(printer, WS_COLOR_PLAIN, "wrote  ");
        ws_print_line(printer, WS_COLOR_BOLD, "%s", result->output);
        ws_print_line(printer, WS_COLOR_PLAIN, "sha256 %s", result->sha256);
    } else if (result->planned_output && ws_result_status(result) == WS_STATUS_PASSED) {
        ws_print(printer, WS_COLOR_PLAIN, "would write ");
        ws_print_line(printer, WS_COLOR_BOLD, "%s", result->planned_output);
    }
}

static void write_opening(WsPrinter *printer, const WsResult *result)
{
    if (result->old_path) {
        ws_print_line(printer, WS_COLOR_BOLD, "--- %s", result->old_path);
        ws_print_line(printer, WS_COLOR_BOLD, "+++ %s", result->path);
        ws_write_diff(printer, result->facts);
        return;
    }
    ws_print_line(printer, WS_COLOR_BOLD, "%s", result->path);
    if (result->recipe)
        ws_print_line(printer, WS_COLOR_FAINT, "  with the settings of %s", result->recipe);
    write_actions(printer, result);
    if (result->facts)
        ws_write_show(printer, result->facts);
    if (result->facts && result->findings->len > 0)
        ws_print_heading(printer, "Findings, which `wheelseal check` explains");
}

void ws_write_result(WsPrinter *printer, const WsResult *result)
{
    bool annotates = g_str_equal(printer->style.format, "github");
    bool is_full = !printer->style.quiet;
    if (result->error && annotates)
        ws_annotate_error(printer, result);
    if (result->error && result->findings->len == 0 && !result->facts && !result->estimates)
        return;

    if (is_full)
        write_opening(printer, result);
    else if (!annotates && ws_result_count(result, WS_SEVERITY_ERROR) > 0)
        ws_print_line(printer, WS_COLOR_BOLD, "%s", result->path);
    if (result->estimates)
        ws_write_estimates(printer, result->estimates);
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (WsResult *)result);
    ws_write_findings(printer, alone);
    if (is_full && ws_result_is_unexamined(result))
        ws_print_line(
            printer, WS_COLOR_FAINT,
            "the wheel is not for Linux, macOS or Windows, so its binaries were not examined");
    bool is_judged = !result->error || ws_result_count(result, WS_SEVERITY_ERROR) > 0;
    if (is_full && is_judged && !result->facts && !result->estimates)
        write_verdict(printer, result);
    write_output(printer, result);
}

void ws_write_totals(WsPrinter *printer, const GPtrArray *results)
{
    static const char *const names[] = {"passed", "failed", "could not be processed"};
    static const WsColor colors[] = {WS_COLOR_GREEN, WS_COLOR_RED, WS_COLOR_RED};
    if (results->len < 2 || printer->style.quiet || printer->style.command == WS_SHOW)
        return;
    guint counts[G_N_ELEMENTS(names)] = {0};
    guint passed_over = 0, waived = 0;
    bool has_sdist = false;
    WS_EACH (const WsResult, result, results) {
        counts[ws_result_status(result)] += !result->is_passed_over;
        passed_over += result->is_passed_over;
        waived += result->waived;
        has_sdist |= ws_is_sdist_name(ws_path_base(result->path));
    }
    guint total = results->len - passed_over;
    ws_print_end_line(printer);
    ws_print(printer, WS_COLOR_BOLD, "%u %s%s", total, has_sdist ? "file" : "wheel",
             ws_plural(total));
    const char *separator = ": ";
    for (guint status = 0; status < G_N_ELEMENTS(names); status++) {
        if (counts[status] == 0)
            continue;
        ws_print(printer, WS_COLOR_PLAIN, "%s", separator);
        ws_print(printer, colors[status], "%u %s", counts[status], names[status]);
        separator = ", ";
    }
    if (waived > 0)
        ws_print(printer, WS_COLOR_PLAIN, "; %u finding%s waived", waived, ws_plural(waived));
    if (passed_over > 0)
        ws_print(printer, WS_COLOR_PLAIN, "; %u signature%s passed over", passed_over,
                 ws_plural(passed_over));
    ws_print_end_line(printer);
}

static void write_release(WsPrinter *printer, const GPtrArray *results)
{
    g_autoptr(GPtrArray) files = ws_list_files(printer, results);
    bool has_findings = false;
    WS_EACH (const WsResult, file, files)
        has_findings |= file->findings->len > 0;
    if (!printer->style.quiet)
        ws_write_table(printer, files);
    if (!printer->style.quiet && has_findings)
        ws_print_end_line(printer);
    WS_EACH (const WsResult, file, files)
        if (file->error && g_str_equal(printer->style.format, "github"))
            ws_annotate_error(printer, file);
    ws_write_findings(printer, files);
}

void ws_write_results(WsPrinter *printer, const GPtrArray *results)
{
    if (printer->style.command == WS_CHECK && results->len > 1)
        write_release(printer, results);
    else
        WS_EACH (const WsResult, result, results)
            ws_write_result(printer, result);
    ws_annotate_rest(printer);
    ws_write_totals(printer, results);
}
