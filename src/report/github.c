/* Annotations and the job summary of GitHub Actions, within what it shows of one step. */
#include "report/formats.h"

#define MOST_ANNOTATIONS 10 /* of one severity; it drops the rest without a word */
#define LONGEST_ANNOTATION_BYTES 4096
#define CUT_SHORT "\n(the log has the rest)"

static const char *const commands[] = {"notice", "warning", "error"};

static void write_command(WsPrinter *printer, WsSeverity severity, const char *title, GString *text)
{
    g_string_replace(text, "%", "%25", 0);
    g_string_replace(text, "\n", "%0A", 0);
    g_string_append_printf(printer->out, "::%s title=%s::%s\n", commands[severity], title,
                           text->str);
    printer->line_start = printer->out->len;
}

bool ws_annotate(WsPrinter *printer, WsSeverity severity, const char *title, const GString *lines)
{
    /* The last one is kept to tell of those that had no room. */
    if (++printer->annotations[severity] >= MOST_ANNOTATIONS)
        return false;
    g_autoptr(GString) text = g_string_new_len(lines->str, (gssize)lines->len - 1);
    bool is_whole = text->len <= LONGEST_ANNOTATION_BYTES;
    if (!is_whole)
        ws_cut_lines(text, LONGEST_ANNOTATION_BYTES, CUT_SHORT);
    write_command(printer, severity, title, text);
    return is_whole;
}

void ws_annotate_rest(WsPrinter *printer)
{
    for (guint severity = WS_SEVERITY_ERROR + 1; severity-- > 0;) {
        if (printer->annotations[severity] < MOST_ANNOTATIONS)
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text,
                        "the log has %u more, since GitHub shows only %d annotations of a kind",
                        printer->annotations[severity] - (MOST_ANNOTATIONS - 1), MOST_ANNOTATIONS);
        write_command(printer, severity, "wheelseal", text);
    }
}

void ws_annotate_error(WsPrinter *printer, const WsResult *result)
{
    g_autoptr(GString) draft = g_string_new(NULL);
    WsPrinter drafting = ws_printer_draft(printer, draft);
    ws_print_line(&drafting, WS_COLOR_PLAIN, "%s: %s", result->path, result->error->message);
    const WsRule *refusal = ws_rule_of_refusal(result->error);
    if (!ws_annotate(printer, WS_SEVERITY_ERROR, refusal ? refusal->id : "wheelseal", draft))
        ws_print_line(printer, WS_COLOR_PLAIN, "%s: %s", result->path, result->error->message);
}
