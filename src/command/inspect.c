/* The commands that only read: `check`, `show` (which keeps what the rules saw) and `diff`. */
#include "command/jobs.h"
#include "report/facts.h"
#include "wheel/open.h"
#include "wheel/sdist.h"

static bool examine_sdist(WsJob *job, GError **error)
{
    g_autoptr(WsWheel) sdist = ws_sdist_open(job->result->path, error);
    g_autoptr(WsAudit) audit = sdist ? ws_job_begin_audit(job, sdist, WS_AUDIT_CHECK, error) : NULL;
    if (!audit || !ws_job_finish_audit(job, audit, error))
        return false;
    job->file = ws_release_file_new(sdist);
    return true;
}

bool ws_command_examine(WsJob *job, GError **error)
{
    bool keeps_facts = job->command == WS_SHOW;
    if (!keeps_facts && ws_is_sdist_name(ws_path_base(job->result->path)))
        return examine_sdist(job, error);
    g_autoptr(WsWheel) wheel = ws_wheel_open(job->result->path, error);
    if (!wheel)
        return false;
    WsScanOptions scan = {.examine_binaries = ws_wheel_is_for_known_platform(wheel),
                          .keep_code = true,
                          .query = {.with_paths = keeps_facts, .with_cpu_features = keeps_facts}};
    scan.twins = scan.examine_binaries && !job->settings->hot_symbols ? job->twins : NULL;
    if (!ws_job_scan(job, wheel, scan, error) || !ws_job_report_unused(job, wheel, error))
        return false;
    g_autoptr(WsAudit) audit = ws_job_begin_audit(job, wheel, WS_AUDIT_CHECK, error);
    if (!audit || !ws_job_finish_audit(job, audit, error))
        return false;
    job->file = keeps_facts ? NULL : ws_release_file_new(wheel);
    job->result->has_unexamined_binaries = !audit->platform.arch;
    g_autoptr(WsWheel) repaired = keeps_facts ? ws_job_preview_repair(job, wheel) : NULL;
    job->result->facts = keeps_facts ? ws_show_facts(audit, repaired ? repaired : wheel) : NULL;
    /* The findings stand, but they cannot be a verdict on a library that could not be read. */
    return !audit->platform.arch ||
           ws_wheel_require_sound_binaries(wheel, ws_audit_os(audit), error);
}

static WsWheel *read_wheel(WsJob *job, const char *path, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_open(path, error);
    WsScanOptions options = {
        .examine_binaries = true, .keep_code = true, .query.with_digests = true};
    if (!wheel || !ws_job_scan(job, wheel, options, error))
        return NULL;
    WS_EACH (const WsMember, member, wheel->members)
        if (member->damage)
            return ws_fail_null(error, WS_ERROR_CORRUPT,
                                "%s: %s; download or build the wheel again", member->name,
                                member->damage);
    return g_steal_pointer(&wheel);
}

/* The facts that the rules would see. */
static WsAudit *gather_facts(const WsJob *job, const WsWheel *wheel, GError **error)
{
    WsAuditInput input = {wheel, &job->settings->check, WS_AUDIT_CHECK};
    return ws_audit_run((const WsRule *const[]){NULL}, &input, error);
}

bool ws_command_diff(WsJob *job, GError **error)
{
    WsResult *result = job->result;
    g_autoptr(WsWheel) before = read_wheel(job, result->old_path, error);
    g_autoptr(WsAudit) was = before ? gather_facts(job, before, error) : NULL;
    if (!was)
        return ws_fail_prefix(error, "cannot be compared with %s: ", result->old_path);
    g_autoptr(WsWheel) after = read_wheel(job, result->path, error);
    g_autoptr(WsAudit) is = after ? gather_facts(job, after, error) : NULL;
    if (!is)
        return false;
    result->facts = ws_diff_facts(was, is);
    result->differs = json_array_size(ws_fact(result->facts, members)) > 0;
    return true;
}
