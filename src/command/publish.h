/* The last step of `repair` and `reseal`. */
#pragma once

#include "command/session.h"

/* Seals the wheel, runs the rules on what was written, and gives it its name unless one of them
 * reports an error. A dry run does only the second. */
bool ws_job_publish(WsJob *job, WsWheel *wheel, WsOccasion occasion, GError **error);

/* Publishes the input's own bytes instead. */
bool ws_job_publish_copy(WsJob *job, WsWheel *wheel, GError **error);
