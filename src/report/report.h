/* Writes results in the form that the settings ask for. */
#pragma once

#include "report/result.h"

#include <stdio.h>

typedef struct {
    WsCommand command;
    const char *format; /* as for --format */
    bool has_color;
    bool quiet;
    bool verbose;
} WsReportStyle;

/* Appends what can be said as soon as one wheel is done, which in most formats is nothing.
 * result->error is left to the caller's stderr, except as an annotation. */
void ws_report_result(GString *out, const WsReportStyle *style, const WsResult *result);

/* Appends the rest, given every WsResult: the closing summary, or the whole document. */
void ws_report_finish(GString *out, const WsReportStyle *style, const GPtrArray *results);

/* Appends the Markdown for GitHub's job summary. */
void ws_report_job_summary(GString *out, const WsReportStyle *style, const GPtrArray *results);

/* For `wheelseal rules`: explains `rule`, or lists all if it is NULL. */
void ws_report_rules(GString *out, const WsReportStyle *style, const WsRule *rule);
