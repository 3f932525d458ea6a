#include "report/printer.h"

#define PROSE_COLUMNS 100

WsPrinter ws_printer_start(GString *out, const WsReportStyle *style)
{
    return (WsPrinter){out, *style, out->len, .width = PROSE_COLUMNS};
}

WsPrinter ws_printer_draft(const WsPrinter *printer, GString *draft)
{
    WsPrinter drafting = *printer;
    drafting.out = draft;
    drafting.line_start = draft->len;
    drafting.style.has_color = false;
    return drafting;
}

void ws_cut_lines(GString *lines, gsize most, const char *ending)
{
    const char *limit = lines->str + most - strlen(ending);
    const char *end = memrchr(lines->str, '\n', (gsize)(limit - lines->str));
    end = end ? end : g_utf8_prev_char(limit);
    g_string_append(g_string_truncate(lines, (gsize)(end - lines->str)), ending);
}

void ws_print(WsPrinter *printer, WsColor color, const char *format, ...)
{
    static const char *const codes[] = {"", "1", "2", "1;31", "1;33", "32", "36"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = ws_text_printable(raw);
    if (printer->style.has_color && color != WS_COLOR_PLAIN && *text)
        g_string_append_printf(printer->out, "\033[%sm%s\033[0m", codes[color], text);
    else
        g_string_append(printer->out, text);
    printer->column += (guint)g_utf8_strlen(text, -1);
}

/* GitHub's runner obeys "::name::" at the start of a line and "##[name]" anywhere, and Azure's
 * obeys "##vso[name]". The "::" within a C++ name or a classifier is left alone. */
static bool starts_command(const char *line, const char *place)
{
    if (place[0] == ':' && place[1] == ':') {
        const char *after_word = place - (place > line && place[-1] == ' ' && place[2] == ' ');
        return after_word == line ||
               !(g_ascii_isalnum(after_word[-1]) || strchr("_>)", after_word[-1]));
    }
    return strncmp(place, "##[", 3) == 0 || g_ascii_strncasecmp(place, "##vso[", 6) == 0;
}

/* Only a whole line can be judged, since two harmless pieces may meet to make a command. */
void ws_print_end_line(WsPrinter *printer)
{
    g_autofree char *line = g_strchomp(g_strdup(printer->out->str + printer->line_start));
    g_string_truncate(printer->out, printer->line_start);
    for (const char *place = line; *place; place++) {
        if (starts_command(line, place))
            g_string_append_printf(printer->out, "\\x%02x", (guint8)*place);
        else
            g_string_append_c(printer->out, *place);
    }
    g_string_append_c(printer->out, '\n');
    printer->line_start = printer->out->len;
    printer->column = 0;
}

void ws_print_heading(WsPrinter *printer, const char *title)
{
    ws_print_end_line(printer);
    ws_print_line(printer, WS_COLOR_BOLD, "%s", title);
}

void ws_print_tab(WsPrinter *printer, guint column)
{
    guint width = column > printer->column ? column - printer->column : printer->column > 0;
    ws_print(printer, WS_COLOR_PLAIN, "%*s", (int)width, "");
}

void ws_print_flow(WsPrinter *printer, WsColor color, const char *text, guint margin)
{
    g_autofree char *printable = ws_text_printable(text);
    guint width = printer->width - 1; /* a colon may follow */
    for (const char *rest = printable; *rest;) {
        const char *end = rest;
        const char *space = NULL;
        for (guint column = printer->column; *end && column < width; column++) {
            end = g_utf8_next_char(end);
            space = *end == ' ' ? end : space;
        }
        if (*end && space)
            end = space;
        else if (*end && strcspn(rest, " ") <= width - margin && printer->column > margin)
            end = rest;
        ws_print(printer, color, "%.*s", (int)(end - rest), rest);
        rest = end + (*end == ' ');
        if (*rest) {
            ws_print_end_line(printer);
            ws_print_tab(printer, margin);
        }
    }
}

void ws_print_beside(WsPrinter *printer, const char *text, guint column, guint margin)
{
    g_autofree char *printable = ws_text_printable(text);
    guint length = (guint)g_utf8_strlen(printable, -1);
    column = MAX(column, printer->column + 2);
    if (length == 0 || column + length <= printer->width) {
        ws_print_tab(printer, column);
        ws_print_line(printer, WS_COLOR_PLAIN, "%s", text);
        return;
    }
    ws_print_end_line(printer);
    g_auto(GStrv) clauses = g_strsplit(text, "; ", -1);
    for (char **clause = clauses; *clause; clause++) {
        g_autofree char *line = g_strconcat(*clause, clause[1] ? ";" : "", NULL);
        ws_print_tab(printer, margin);
        ws_print_wrap(printer, line);
    }
}

void ws_print_remark(WsPrinter *printer, const char *text)
{
    g_autofree char *printable = ws_text_printable(text);
    guint room = printer->width - MIN(printer->column, printer->width);
    if (printer->style.verbose || g_utf8_strlen(printable, -1) <= room)
        ws_print(printer, WS_COLOR_FAINT, "%s", printable);
    else if (room > 0)
        ws_print(printer, WS_COLOR_FAINT, "%.*s…",
                 (int)(g_utf8_offset_to_pointer(printable, room - 1) - printable), printable);
}

/* A line may break at a space that follows `ending`. */
static void wrap(WsPrinter *printer, const char *text, const char *ending)
{
    guint margin = printer->column;
    g_autofree char *separator = g_strconcat(ending, " ", NULL);
    g_auto(GStrv) pieces = g_strsplit(text, separator, -1);
    for (char **piece = pieces; *piece; piece++) {
        if (piece != pieces &&
            printer->column + strlen(*piece) + strlen(separator) > printer->width)
            ws_print_end_line(printer);
        if (piece != pieces)
            ws_print_tab(printer, margin);
        ws_print(printer, WS_COLOR_PLAIN, "%s%s", *piece, piece[1] ? ending : "");
    }
    ws_print_end_line(printer);
}

void ws_print_wrap(WsPrinter *printer, const char *text)
{
    wrap(printer, text, "");
}

void ws_print_list(WsPrinter *printer, const GPtrArray *strings, guint most)
{
    g_autofree char *text = ws_strings_summarize(strings, most);
    wrap(printer, text, ",");
}

guint ws_printer_limit(const WsPrinter *printer, gsize count, guint most)
{
    return printer->style.verbose || count <= most + 1 ? (guint)count : most;
}

void ws_print_rest(WsPrinter *printer, guint column, gsize count, gsize shown)
{
    if (count <= shown)
        return;
    ws_print_tab(printer, column);
    ws_print_line(printer, WS_COLOR_FAINT, "and %s more (-v lists all)",
                  ws_count_text(count - shown).text);
}

WsColor ws_severity_color(WsSeverity severity)
{
    static const WsColor colors[] = {WS_COLOR_CYAN, WS_COLOR_YELLOW, WS_COLOR_RED};
    return colors[severity];
}
