/* The steps that `repair` and `reseal` share. */
#pragma once

#include "command/session.h"

/* Carries out what has been planned since the last call. `root` is as in WsExecutor. */
bool ws_job_execute(WsJob *job, WsWheel *wheel, const WsSysroot *root, GError **error);

/* The first stage, before the scan: --remove and --add. */
bool ws_job_edit_files(WsJob *job, WsWheel *wheel, bool is_repair, GError **error);

/* The second, after it: mends what is irregular. */
bool ws_job_tidy(WsJob *job, WsWheel *wheel, GError **error);

/* Seals the wheel, runs the rules on what was written, and gives it its name unless one of them
 * reports an error. A dry run seals it into a temporary file, and gives it no name. */
bool ws_job_publish(WsJob *job, WsWheel *wheel, WsAuditMode mode, GError **error);

/* Publishes the input's own bytes instead. */
bool ws_job_publish_copy(WsJob *job, WsWheel *wheel, GError **error);
