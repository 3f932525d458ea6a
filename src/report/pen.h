/* Writes lines for a terminal or a CI log. Whatever passes through it stays text: neither a
 * terminal nor a CI runner finds a command in it. */
#pragma once

#include "report/report.h"

typedef enum {
    WS_INK_PLAIN,
    WS_INK_BOLD,
    WS_INK_FAINT,
    WS_INK_RED,
    WS_INK_YELLOW,
    WS_INK_GREEN,
    WS_INK_CYAN,
} WsInk;

typedef struct {
    GString *out;
    WsReportStyle style;
    gsize line_start; /* in `out` */
    guint column;
} WsPen;

WsPen ws_pen_start(GString *out, const WsReportStyle *style);

void ws_pen_write(WsPen *pen, WsInk ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ws_pen_end_line(WsPen *pen);
#define ws_pen_line(pen, ink, ...) (ws_pen_write(pen, ink, __VA_ARGS__), ws_pen_end_line(pen))

/* After a blank line. */
void ws_pen_heading(WsPen *pen, const char *title);

/* Pads up to `column`. If that is behind it, one space parts what follows. */
void ws_pen_tab(WsPen *pen, guint column);

/* Writes prose and ends the line. Further lines are indented to the present column. */
void ws_pen_wrap(WsPen *pen, const char *text);

/* The same, but lines break only after a comma. */
void ws_pen_wrap_list(WsPen *pen, const char *text);

/* How many items of a list to show: `most`, or all under -v or if only one would be cut. */
guint ws_pen_limit(const WsPen *pen, gsize count, guint most);

/* A line at `column` that says how many were left out, if any were. */
void ws_pen_rest(WsPen *pen, guint column, gsize count, gsize shown);

WsInk ws_severity_ink(WsSeverity severity);
