/* Finds the options and variables that have no effect, and reports them as `option-unused`. A guard
 * or a waiver that meets nothing has had its effect. What a planner leaves unused, it reports
 * itself. */
#pragma once

#include "change/repair/repair.h"
#include "command/session.h"

/* `names` are variables that set no option. A misspelling that could do harm is a usage error. */
bool ws_report_stray_variables(const GPtrArray *names, const WsSettings *settings, WsPlan *plan,
                               GError **error);

/* For a scanned wheel, before the rules run. */
bool ws_job_report_unused(WsJob *job, const WsWheel *wheel, GError **error);

/* For a pure wheel that `repair` copies as it is. */
void ws_job_report_unused_by_copy(WsJob *job);

/* For `reseal`: a tag that is to be removed, and that the name lacks. */
void ws_job_report_unused_tags(WsJob *job, const WsWheelName *name);

/* For `repair`: a pattern of --exclude or --keep-name that has matched nothing. */
void ws_job_report_unused_patterns(WsJob *job, const WsRepair *repair);
