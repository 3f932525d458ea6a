#include "report/report.h"

#include "check/table.h"
#include "report/html.h"
#include "report/json.h"
#include "report/text.h"

#include <string.h>

static bool is_format(const WsReportStyle *style, const char *format)
{
    return g_str_equal(style->format, format);
}

static void append_document(GString *out, json_t *document)
{
    ws_json_append(out, document, JSON_INDENT(2));
    json_decref(document);
}

void ws_report_result(GString *out, const WsReportStyle *style, const WsResult *result)
{
    WsPen pen = ws_pen_start(out, style);
    if (is_format(style, "text") || is_format(style, "github"))
        ws_write_result(&pen, result);
}

void ws_report_finish(GString *out, const WsReportStyle *style, const GPtrArray *results)
{
    WsPen pen = ws_pen_start(out, style);
    if (is_format(style, "json"))
        append_document(out, ws_json_of_results(style->command, results));
    else if (is_format(style, "html"))
        ws_html_append(out, results);
    else
        ws_write_totals(&pen, results);
}

static void list_rules(WsPen *pen)
{
    guint width = 0;
    for (const WsRule *const *rule = ws_rules; *rule; rule++)
        width = MAX(width, (guint)strlen((*rule)->id));
    for (const WsRule *const *rule = ws_rules; *rule; rule++) {
        ws_pen_write(pen, WS_INK_BOLD, "%s", (*rule)->id);
        ws_pen_tab(pen, width + 2);
        ws_pen_write(pen, ws_severity_ink((*rule)->severity), "%-9s",
                     ws_severity_name((*rule)->severity));
        ws_pen_line(pen, WS_INK_PLAIN, "%s", (*rule)->summary);
    }
}

static void explain_rule(WsPen *pen, const WsRule *rule)
{
    ws_pen_write(pen, ws_severity_ink(rule->severity), "%s[%s]", ws_severity_name(rule->severity),
                 rule->id);
    ws_pen_line(pen, WS_INK_BOLD, ": %s", rule->summary);
    ws_pen_end_line(pen);
    g_autofree char *explanation = ws_rule_explain(rule);
    ws_pen_wrap(pen, explanation);
    ws_pen_end_line(pen);
    ws_pen_write(pen, WS_INK_GREEN, "remedy: ");
    ws_pen_wrap(pen, rule->remedy);
}

void ws_report_rules(GString *out, const WsReportStyle *style, const WsRule *rule)
{
    WsPen pen = ws_pen_start(out, style);
    if (is_format(style, "json"))
        append_document(out, ws_json_of_rules(rule));
    else if (rule)
        explain_rule(&pen, rule);
    else
        list_rules(&pen);
}
