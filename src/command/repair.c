#include "change/repair/repair.h"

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

static bool repair_and_publish(WsJob *job, WsWheel *wheel, GError **error)
{
    WsRepair repair = {.wheel = wheel,
                       .options = &job->settings->repair,
                       .rules = &job->settings->check,
                       .verbose = job->settings->verbose,
                       .work = &job->work,
                       .steps = job->result->plan,
                       .excluded = job->excluded};
    repair.companions = ws_job_companions(job, wheel, error);
    repair.root = repair.companions ? open_root(job, error) : NULL;
    return repair.root && ws_repair(&repair, error) &&
           ws_job_publish(job, wheel, WS_AUDIT_REPAIR, error);
}

bool ws_command_repair(WsJob *job, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_open(job->result->path, error);
    WsScanOptions scan = {.examine_binaries = true, .keep_binaries = true};
    if (!wheel || !ws_job_edit_files(job, wheel, true, error) ||
        !ws_job_scan(job, wheel, scan, error))
        return false;
    if (is_copied(job, wheel) && !ws_plan_has_effect(job->result->plan))
        return ws_job_publish_copy(job, wheel, error);
    if (!ws_job_tidy(job, wheel, error))
        return false;
    return is_copied(job, wheel) ? ws_job_publish(job, wheel, WS_AUDIT_REPAIR, error)
                                 : repair_and_publish(job, wheel, error);
}
