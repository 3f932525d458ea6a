#include "report/pen.h"

#include "base/size.h"
#include "base/text.h"

#include <string.h>

#define PROSE_COLUMNS 100

WsPen ws_pen_start(GString *out, const WsReportStyle *style)
{
    return (WsPen){out, *style, out->len};
}

void ws_pen_write(WsPen *pen, WsInk ink, const char *format, ...)
{
    static const char *const codes[] = {"", "1", "2", "1;31", "1;33", "32", "36"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = ws_text_printable(raw);
    if (pen->style.has_color && ink != WS_INK_PLAIN && *text)
        g_string_append_printf(pen->out, "\033[%sm%s\033[0m", codes[ink], text);
    else
        g_string_append(pen->out, text);
    pen->column += (guint)g_utf8_strlen(text, -1);
}

/* GitHub's runner obeys "::name::" at the start of a line and "##[name]" anywhere, and Azure's
 * obeys "##vso[name]". The "::" within a C++ name is left alone. */
static bool starts_command(const char *line, const char *place)
{
    if (place[0] == ':' && place[1] == ':')
        return place == line || !(g_ascii_isalnum(place[-1]) || strchr("_>)", place[-1]));
    return strncmp(place, "##[", 3) == 0 || g_ascii_strncasecmp(place, "##vso[", 6) == 0;
}

/* Only a whole line can be judged, since two harmless pieces may meet to make a command. */
void ws_pen_end_line(WsPen *pen)
{
    g_autofree char *line = g_strchomp(g_strdup(pen->out->str + pen->line_start));
    g_string_truncate(pen->out, pen->line_start);
    for (const char *place = line; *place; place++) {
        if (starts_command(line, place))
            g_string_append_printf(pen->out, "\\x%02x", (guint8)*place);
        else
            g_string_append_c(pen->out, *place);
    }
    g_string_append_c(pen->out, '\n');
    pen->line_start = pen->out->len;
    pen->column = 0;
}

void ws_pen_heading(WsPen *pen, const char *title)
{
    ws_pen_end_line(pen);
    ws_pen_line(pen, WS_INK_BOLD, "%s", title);
}

void ws_pen_tab(WsPen *pen, guint column)
{
    guint width = column > pen->column ? column - pen->column : pen->column > 0;
    ws_pen_write(pen, WS_INK_PLAIN, "%*s", (int)width, "");
}

/* A line may break at a space that follows `ending`. */
static void wrap(WsPen *pen, const char *text, const char *ending)
{
    guint margin = pen->column;
    g_autofree char *separator = g_strconcat(ending, " ", NULL);
    g_auto(GStrv) pieces = g_strsplit(text, separator, -1);
    for (char **piece = pieces; *piece; piece++) {
        if (piece != pieces && pen->column + strlen(*piece) + strlen(separator) > PROSE_COLUMNS)
            ws_pen_end_line(pen);
        if (piece != pieces)
            ws_pen_tab(pen, margin);
        ws_pen_write(pen, WS_INK_PLAIN, "%s%s", *piece, piece[1] ? ending : "");
    }
    ws_pen_end_line(pen);
}

void ws_pen_wrap(WsPen *pen, const char *text)
{
    wrap(pen, text, "");
}

void ws_pen_wrap_list(WsPen *pen, const char *text)
{
    wrap(pen, text, ",");
}

guint ws_pen_limit(const WsPen *pen, gsize count, guint most)
{
    return pen->style.verbose || count <= most + 1 ? (guint)count : most;
}

void ws_pen_rest(WsPen *pen, guint column, gsize count, gsize shown)
{
    if (count <= shown)
        return;
    ws_pen_tab(pen, column);
    ws_pen_line(pen, WS_INK_FAINT, "and %s more (-v lists all)", ws_count_text(count - shown).text);
}

WsInk ws_severity_ink(WsSeverity severity)
{
    static const WsInk inks[] = {WS_INK_CYAN, WS_INK_YELLOW, WS_INK_RED};
    return inks[severity];
}
