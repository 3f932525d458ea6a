#include "change/identity.h"
#include "command/jobs.h"
#include "command/publish.h"
#include "command/unused.h"
#include "wheel/open.h"

static WsWheel *open_input(const char *path, const WsSettings *settings, GError **error)
{
    return g_file_test(path, G_FILE_TEST_IS_DIR)
               ? ws_wheel_open_folder(path, settings->wheel_dir, error)
               : ws_wheel_open(path, error);
}

bool ws_command_reseal(WsJob *job, GError **error)
{
    const WsSettings *settings = job->settings;
    g_autoptr(WsWheel) wheel = open_input(job->result->path, settings, error);
    if (!wheel)
        return ws_label_refusal(error, &ws_rule_file_unsupported);
    if (!ws_job_edit_files(job, wheel, false, error))
        return false;

    ws_job_report_unused_tags(job, wheel->name);
    /* Only new tags make a new promise about the binaries. */
    bool retags = ws_identity_changes_tags(wheel, &settings->name);
    return ws_job_scan(job, wheel, (WsScanOptions){.examine_binaries = retags}, error) &&
           ws_job_tidy(job, wheel, error) &&
           ws_plan_identity(wheel, &settings->name, job->result->plan, error) &&
           ws_job_execute(job, wheel, NULL, error) &&
           ws_job_publish(job, wheel, retags ? WS_AUDIT_RETAG : WS_AUDIT_RESEAL, error);
}
