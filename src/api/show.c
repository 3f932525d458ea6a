#include "show/show.h"
#include "api/commands.h"
#include "wheel/open.h"

bool ws_command_show(WsJob *job, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_open(job->result->path, error);
    if (!wheel ||
        !ws_job_scan(job, wheel,
                     (WsScanOptions){.examine_binaries = ws_wheel_may_run_on_linux(wheel)}, error))
        return false;
    g_autoptr(WsAudit) audit = ws_job_audit(job, wheel, WS_OCCASION_CHECK, error);
    if (!audit)
        return false;
    job->result->has_unexamined_binaries = !audit->platform.arch;
    job->result->facts = ws_show_facts(audit);
    /* What could be read is still shown. */
    return !audit->platform.arch || ws_wheel_require_sound_binaries(wheel, error);
}
