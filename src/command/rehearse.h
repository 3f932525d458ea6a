/* Finds the size that `shrink` would give a wheel, by doing the work on a copy in --temp-dir. */
#pragma once

#include "command/session.h"

typedef struct {
    guint64 size;
    guint64 doubt; /* how far off that may be: 0, unless -z was worked out from samples */
    guint64 unpacked_size;
} WsOutcome;

/* `wheel` is the job's, scanned and unchanged. `options` are strings as in WsOffer. */
bool ws_job_rehearse(const WsJob *job, const WsWheel *wheel, const GPtrArray *options,
                     WsOutcome *outcome, GError **error);

/* Does the option bear on what a step does, without being a step? */
bool ws_option_guides_steps(const WsOption *option);
