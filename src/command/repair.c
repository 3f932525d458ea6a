#include "change/repair/repair.h"

#include "change/files.h"
#include "change/repair/sbom.h"
#include "change/tidy.h"
#include "command/jobs.h"
#include "command/publish.h"
#include "wheel/open.h"

/* One root serves all the wheels of a call, so that a library is read and hashed once. */
static WsRoot *open_root(const WsJob *job, GError **error)
{
    const char *sysroot = job->settings->repair.sysroot;
    WsRoot *root = g_hash_table_lookup(job->session->roots, sysroot ? sysroot : "");
    if (root)
        return root;
    root = ws_root_new(sysroot, error);
    if (root)
        g_hash_table_insert(job->session->roots, g_strdup(sysroot ? sysroot : ""), root);
    return root;
}

static bool is_copied(const WsJob *job, const WsWheel *wheel)
{
    return job->settings->repair.allow_pure_python_wheel && ws_wheel_is_for_any_platform(wheel) &&
           ws_wheel_is_pure(wheel);
}

/* --exclude may match a library by its path on this machine, and the rules see only names. */
static bool publish(WsJob *job, const WsRepair *repair, GError **error)
{
    const WsSettings *typed = job->settings;
    WsSettings settings = *typed;
    settings.check.exclude = repair->excluded;
    job->settings = &settings;
    bool is_published = ws_job_publish(job, repair->wheel, WS_OCCASION_REPAIR, error);
    job->settings = typed;
    return is_published;
}

static bool repair_and_publish(WsJob *job, WsWheel *wheel, GError **error)
{
    g_autoptr(GPtrArray) excluded = ws_strings_new();
    WS_EACH (const char, pattern, job->settings->check.exclude)
        ws_strings_add_once(excluded, pattern);
    WsRepair repair = {.wheel = wheel,
                       .options = &job->settings->repair,
                       .rules = &job->settings->check,
                       .verbose = job->settings->verbose,
                       .work = &job->work,
                       .journal = job->result->journal,
                       .excluded = excluded};
    repair.companions = ws_job_companions(job, wheel, error);
    repair.root = repair.companions ? open_root(job, error) : NULL;
    return repair.root && ws_repair(&repair, error) && publish(job, &repair, error);
}

/* A pattern that was meant for the build's files must not undo the last repair. */
static bool edit_files(const WsJob *job, WsWheel *wheel, GError **error)
{
    g_autoptr(GPtrArray) spared = ws_sbom_list_members(wheel);
    return ws_edit_files(wheel, &job->settings->files, job->settings->wheel_dir,
                         job->settings->temp_dir, spared, job->result->journal, error);
}

bool ws_command_repair(WsJob *job, GError **error)
{
    WsJournal *journal = job->result->journal;
    g_autoptr(WsWheel) wheel = ws_wheel_open(job->result->path, error);
    if (!wheel || !ws_edit_require_unambiguous(wheel, error) || !edit_files(job, wheel, error) ||
        !ws_job_scan(job, wheel, (WsScanOptions){.examine_binaries = true, .keep_binaries = true},
                     error))
        return false;
    if (is_copied(job, wheel) && journal->actions->len == 0)
        return ws_job_publish_copy(job, wheel, error);
    if (!ws_edit_tidy(wheel, journal, error) || !ws_wheel_require_sound_binaries(wheel, error))
        return false;
    if (is_copied(job, wheel))
        return ws_job_publish(job, wheel, WS_OCCASION_REPAIR, error);
    return repair_and_publish(job, wheel, error);
}
