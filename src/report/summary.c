/* GitHub's job summary: the verdict, and under it the report as text that no markup can leave. */
#include "report/formats.h"

#define LONGEST_BYTES (900 * WS_KIB) /* over 1 MiB, GitHub shows none of it */

void ws_report_job_summary(GString *out, const WsReportStyle *style, const GPtrArray *results)
{
    static const char *const headings[] = {"passed", "failed", "could not finish"};
    g_autoptr(GString) text = g_string_new(NULL);
    WsPrinter printer =
        ws_printer_start(text, &(WsReportStyle){style->command, "text", .verbose = style->verbose});
    ws_write_results(&printer, results);
    WS_EACH (const WsResult, result, results) {
        if (!result->error)
            continue;
        g_autofree char *line = g_strconcat(result->path, ": ", result->error->message, NULL);
        ws_print_flow(&printer, WS_COLOR_PLAIN, line, 4);
        ws_print_end_line(&printer);
    }
    g_autofree char *escaped = g_markup_escape_text(text->str, (gssize)text->len);
    g_string_assign(text, escaped);
    if (text->len > LONGEST_BYTES)
        ws_cut_lines(text, LONGEST_BYTES, "\n(the log has the rest)\n");
    g_string_append_printf(out, "\n### wheelseal %s\n\n<pre>\n%s</pre>\n",
                           headings[ws_results_status(results)], text->str);
}
