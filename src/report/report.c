#include "report/report.h"

#include "base/json.h"
#include "report/formats.h"

/* From cmake/page.cmake. */
extern const char ws_page_body[], ws_page_style[], ws_page_script[];

/* So that a name cannot hide or reorder its own letters. The depth is that of our own schema. */
static void make_printable(json_t *value)
{
    const char *key = NULL;
    json_t *field = NULL;
    json_object_foreach (value, key, field)
        make_printable(field);
    WS_EACH_IN_JSON (item, value)
        make_printable(item);
    if (json_is_string(value)) {
        g_autofree char *printable = ws_text_printable(json_string_value(value));
        json_string_set(value, printable);
    }
}

static char *as_plain_text(const GPtrArray *results)
{
    g_autoptr(GString) text = g_string_new(NULL);
    WsPrinter printer = ws_printer_start(text, &(WsReportStyle){WS_SHOW, "text"});
    WS_EACH (const WsResult, result, results) {
        ws_write_result(&printer, result);
        if (result->error)
            ws_print_line(&printer, WS_COLOR_PLAIN, "%s: %s", result->path, result->error->message);
    }
    return g_markup_escape_text(text->str, (gssize)text->len);
}

/* One page that needs no other file: the JSON of `show`, and a script that draws it. */
static void append_html(GString *out, const GPtrArray *results)
{
    json_auto_t *shared = ws_json_of_results(WS_SHOW, results);
    json_auto_t *document = json_deep_copy(shared);
    make_printable(document);
    g_autofree char *plain = as_plain_text(results);
    g_string_append_printf(out,
                           "<!DOCTYPE html>\n"
                           "<html lang=\"en\">\n"
                           "<meta charset=\"utf-8\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                           "'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                           "<title>wheelseal show</title>\n"
                           "<style>\n%s</style>\n"
                           "<pre id=\"plain\">\n%s</pre>\n"
                           "%s"
                           "<script id=\"report\" type=\"application/json\">\n",
                           ws_page_style, plain, ws_page_body);
    ws_json_append(out, document, JSON_COMPACT);
    g_string_append_printf(out, "</script>\n<script>\n\"use strict\";\n%s</script>\n</html>\n",
                           ws_page_script);
}

static bool is_format(const WsReportStyle *style, const char *format)
{
    return g_str_equal(style->format, format);
}

static void append_document(GString *out, json_t *document)
{
    ws_json_append(out, document, JSON_INDENT(2));
    json_decref(document);
}

/* Annotations are counted over the whole report, and `check` compares its files. */
static bool is_written_as_it_goes(const WsReportStyle *style)
{
    return is_format(style, "text") && style->command != WS_CHECK;
}

void ws_report_result(GString *out, const WsReportStyle *style, const WsResult *result)
{
    WsPrinter printer = ws_printer_start(out, style);
    if (is_written_as_it_goes(style))
        ws_write_result(&printer, result);
}

void ws_report_finish(GString *out, const WsReportStyle *style, const GPtrArray *results)
{
    WsPrinter printer = ws_printer_start(out, style);
    if (is_format(style, "json"))
        append_document(out, ws_json_of_results(style->command, results));
    else if (is_format(style, "html"))
        append_html(out, results);
    else if (is_written_as_it_goes(style))
        ws_write_totals(&printer, results);
    else
        ws_write_results(&printer, results);
}

static void list_rules(WsPrinter *printer)
{
    guint width = 0;
    for (const WsRule *const *rule = ws_rules; *rule; rule++)
        width = MAX(width, (guint)strlen((*rule)->id));
    for (const WsRule *const *rule = ws_rules; *rule; rule++) {
        ws_print(printer, WS_COLOR_BOLD, "%s", (*rule)->id);
        ws_print_tab(printer, width + 2);
        ws_print(printer, ws_severity_color((*rule)->severity), "%-9s",
                 ws_severity_name((*rule)->severity));
        ws_print_line(printer, WS_COLOR_PLAIN, "%s", (*rule)->summary);
    }
}

static void explain_rule(WsPrinter *printer, const WsRule *rule)
{
    ws_print(printer, ws_severity_color(rule->severity), "%s[%s]", ws_severity_name(rule->severity),
             rule->id);
    ws_print_line(printer, WS_COLOR_BOLD, ": %s", rule->summary);
    ws_print_end_line(printer);
    g_autofree char *explanation = ws_rule_explain(rule);
    ws_print_wrap(printer, explanation);
    ws_print_end_line(printer);
    ws_print(printer, WS_COLOR_GREEN, "remedy: ");
    ws_print_wrap(printer, rule->remedy);
}

void ws_report_rules(GString *out, const WsReportStyle *style, const WsRule *rule)
{
    WsPrinter printer = ws_printer_start(out, style);
    if (is_format(style, "json"))
        append_document(out, ws_json_of_rules(rule));
    else if (rule)
        explain_rule(&printer, rule);
    else
        list_rules(&printer);
}
