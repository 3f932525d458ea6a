/* Each command, for one wheel: job->result->path. Findings go to the result. False means that the
 * work could not be done, or was refused. */
#pragma once

#include "change/repair/repair.h"
#include "command/session.h"

bool ws_command_examine(WsJob *job, GError **error); /* `check` and `show` */
bool ws_command_repair(WsJob *job, GError **error);
bool ws_command_reseal(WsJob *job, GError **error);
bool ws_command_shrink(WsJob *job, GError **error);
bool ws_command_diff(WsJob *job, GError **error);

/* `check` for every one of `results` that is still open. `settings` has a WsSettings for each. */
void ws_check_release(WsSession *session, const GPtrArray *settings, const GPtrArray *results);

/* For a scanned wheel, whose companions are open. The first carries out the steps of `shrink`, and
 * the second sets the result's estimates. */
bool ws_job_shrink(WsJob *job, WsWheel *wheel, GError **error);
bool ws_job_estimate(WsJob *job, const WsWheel *wheel, GError **error);

/* As ws_repair_preview(); NULL if `repair` would not find its libraries. */
WsWheel *ws_job_preview_repair(WsJob *job, const WsWheel *wheel);

/* Seals or copies the wheel, runs the rules on what was written, and gives it its name unless one
 * of them reports an error. A dry run writes a temporary file, and gives it no name. */
bool ws_job_publish(WsJob *job, WsWheel *wheel, WsAuditMode mode, GError **error);

/* Is --wheel-dir the input's own folder? */
bool ws_job_writes_beside_input(const WsJob *job);

/* The rest report options that have no effect. `names` are variables that set no option. A
 * misspelling that could do harm is a usage error. */
bool ws_report_stray_variables(const GPtrArray *names, const WsSettings *settings, WsPlan *plan,
                               GError **error);

/* For a scanned wheel, before the rules run. */
bool ws_job_report_unused(WsJob *job, const WsWheel *wheel, GError **error);

/* For a pure wheel that `repair` copies as it is. */
void ws_job_report_unused_by_copy(WsJob *job);

/* For `reseal`: a tag that is to be removed, and that the name lacks. */
void ws_job_report_unused_tags(WsJob *job, const WsWheelName *name);

/* For `shrink`: a step that has had nothing to act on. */
void ws_job_report_unused_steps(WsJob *job);

/* For `repair`: what has matched nothing, or has had nothing to act on. */
void ws_job_report_unused_by_repair(WsJob *job, const WsSysroot *sysroot, const WsRepair *repair);
