/* `check`, and `show`, which also keeps the facts that the rules saw. */
#include "command/jobs.h"
#include "report/show/show.h"
#include "wheel/open.h"

static bool examine(WsJob *job, bool keeps_facts, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_open(job->result->path, error);
    if (!wheel ||
        !ws_job_scan(job, wheel,
                     (WsScanOptions){.examine_binaries = ws_wheel_may_run_on_linux(wheel)}, error))
        return false;
    g_autoptr(WsAudit) audit = ws_job_audit(job, wheel, WS_AUDIT_CHECK, error);
    if (!audit)
        return false;
    job->result->has_unexamined_binaries = !audit->platform.arch;
    job->result->facts = keeps_facts ? ws_show_facts(audit) : NULL;
    /* The findings stand, but they cannot be a verdict on a library that could not be read. */
    return !audit->platform.arch || ws_wheel_require_sound_binaries(wheel, error);
}

bool ws_command_check(WsJob *job, GError **error)
{
    return examine(job, false, error);
}

bool ws_command_show(WsJob *job, GError **error)
{
    return examine(job, true, error);
}
