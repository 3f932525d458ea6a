/* One command over all of its wheels. */
#pragma once

#include "base/work.h"
#include "command/config.h"
#include "report/report.h"

typedef struct {
    WsProgress *progress;                                  /* may be NULL */
    void (*on_result)(const WsResult *result, void *data); /* as each wheel is done; may be NULL */
    void *data;
} WsObserver;

/* `operands` are paths or patterns: one for `show`, and two for `diff`. Every wheel is tried, and
 * gets a WsResult. NULL means that the request makes no sense, and that nothing was touched. */
GPtrArray *ws_run(WsCommand command, const WsConfig *config, const GPtrArray *operands,
                  const WsObserver *observer, GError **error);

GPtrArray *ws_results_new(void);

/* A line for a terminal: "wheelseal: PATH: cause; what to do". `path` may be empty. */
char *ws_error_line(const char *path, const GError *error);

/* Borrows from `settings`. `suits_color` decides what "auto" means. */
WsReportStyle ws_style_of(WsCommand command, const WsSettings *settings, bool suits_color);

/* Does nothing unless the settings ask for one. */
bool ws_append_job_summary(const WsSettings *settings, const WsReportStyle *style,
                           const GPtrArray *results, GError **error);
