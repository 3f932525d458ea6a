/* Each command, for one wheel: job->result->path. Findings go to the result. False means that the
 * work could not be done, or was refused. */
#pragma once

#include "command/session.h"

bool ws_command_examine(WsJob *job, GError **error); /* `check` and `show` */
bool ws_command_repair(WsJob *job, GError **error);
bool ws_command_reseal(WsJob *job, GError **error);
bool ws_command_diff(WsJob *job, GError **error);

/* As ws_repair_preview(); NULL if `repair` would not find its libraries. */
WsWheel *ws_job_preview_repair(WsJob *job, const WsWheel *wheel);

/* Seals or copies the wheel, runs the rules on what was written, and gives it its name unless one
 * of them reports an error. A dry run writes a temporary file, and gives it no name. */
bool ws_job_publish(WsJob *job, WsWheel *wheel, WsAuditMode mode, GError **error);
