#include "change/files.h"
#include "change/identity.h"
#include "change/tidy.h"
#include "command/jobs.h"
#include "command/publish.h"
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
    WsJournal *journal = job->result->journal;
    g_autoptr(WsWheel) wheel = open_input(job->result->path, settings, error);
    if (!wheel)
        return ws_label_refusal(error, &ws_rule_file_unsupported);
    if (!ws_edit_require_unambiguous(wheel, error) ||
        !ws_edit_files(wheel, &settings->files, settings->wheel_dir, settings->temp_dir, NULL,
                       journal, error))
        return false;

    /* Only new tags make a new promise about the binaries. */
    bool retags = ws_edit_will_retag(wheel, &settings->name);
    return ws_job_scan(job, wheel, (WsScanOptions){.examine_binaries = retags}, error) &&
           ws_edit_tidy(wheel, journal, error) && ws_wheel_require_sound_binaries(wheel, error) &&
           ws_edit_identity(wheel, &settings->name, journal, error) &&
           ws_job_publish(job, wheel, retags ? WS_OCCASION_RETAG : WS_OCCASION_RESEAL, error);
}
