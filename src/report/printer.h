/* Writes lines for a terminal or a CI log. Whatever passes through it stays text: neither a
 * terminal nor a CI runner finds a command in it. */
#pragma once

#include "report/report.h"

typedef enum {
    WS_COLOR_PLAIN,
    WS_COLOR_BOLD,
    WS_COLOR_FAINT,
    WS_COLOR_RED,
    WS_COLOR_YELLOW,
    WS_COLOR_GREEN,
    WS_COLOR_CYAN,
} WsColor;

typedef struct {
    GString *out;
    WsReportStyle style;
    gsize line_start; /* in `out` */
    guint column;
    guint width;        /* at which text is wrapped */
    bool names_files;   /* a finding says which of several files it concerns */
    bool shows_folders; /* since two of them have one name */
    guint annotations[WS_SEVERITY_ERROR + 1]; /* that were wanted so far */
} WsPrinter;

WsPrinter ws_printer_start(GString *out, const WsReportStyle *style);

/* One like `printer` but without colour, which writes into `draft`. */
WsPrinter ws_printer_draft(const WsPrinter *printer, GString *draft);

/* Shortens what a printer wrote to `most` bytes, of which `ending` is the last. */
void ws_cut_lines(GString *lines, gsize most, const char *ending);

void ws_print(WsPrinter *printer, WsColor color, const char *format, ...) G_GNUC_PRINTF(3, 4);
void ws_print_end_line(WsPrinter *printer);
#define ws_print_line(printer, color, ...) \
    (ws_print(printer, color, __VA_ARGS__), ws_print_end_line(printer))

/* After a blank line. */
void ws_print_heading(WsPrinter *printer, const char *title);

/* Pads up to `column`. If that is behind it, one space parts what follows. */
void ws_print_tab(WsPrinter *printer, guint column);

/* Writes text that goes on at `margin` of a new line where a word would pass the width. A word
 * that no line can hold is cut. */
void ws_print_flow(WsPrinter *printer, WsColor color, const char *text, guint margin);

/* Writes text at `column` and ends the line. If there is no room, each clause up to a semicolon
 * starts a new line at `margin`. */
void ws_print_beside(WsPrinter *printer, const char *text, guint column, guint margin);

/* Writes faint text that matters little: without -v, an ellipsis stands for what does not fit. */
void ws_print_remark(WsPrinter *printer, const char *text);

/* Writes prose and ends the line. Further lines are indented to the present column. */
void ws_print_wrap(WsPrinter *printer, const char *text);

/* The same for the first `most` of a list, whose lines break only after a comma. */
void ws_print_list(WsPrinter *printer, const GPtrArray *strings, guint most);

/* How many items of a list to show: `most`, or all under -v or if only one would be cut. */
guint ws_printer_limit(const WsPrinter *printer, gsize count, guint most);

/* A line at `column` that says how many were left out, if any were. */
void ws_print_rest(WsPrinter *printer, guint column, gsize count, gsize shown);

WsColor ws_severity_color(WsSeverity severity);
