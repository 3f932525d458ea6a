#include "report/diff/diff.h"
#include "command/jobs.h"
#include "wheel/open.h"

static bool require_undamaged(const WsWheel *wheel, GError **error)
{
    WS_EACH (const WsMember, member, wheel->members)
        if (member->damage)
            return ws_fail(error, WS_ERROR_CORRUPT, "%s: %s; download or build the wheel again",
                           member->name, member->damage);
    return true;
}

static WsWheel *read_wheel(WsJob *job, const char *path, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_open(path, error);
    WsScanOptions options = {.examine_binaries = true, .query.with_digests = true};
    return wheel && ws_job_scan(job, wheel, options, error) && require_undamaged(wheel, error)
               ? g_steal_pointer(&wheel)
               : NULL;
}

bool ws_command_diff(WsJob *job, GError **error)
{
    WsResult *result = job->result;
    g_autoptr(WsWheel) before = read_wheel(job, result->old_path, error);
    if (!before) {
        g_prefix_error(error, "cannot be compared with %s: ", result->old_path);
        return false;
    }
    g_autoptr(WsWheel) after = read_wheel(job, result->path, error);
    if (!after)
        return false;
    result->facts = ws_diff_facts(before, after);
    result->differs = ws_diff_facts_differ(result->facts);
    return true;
}
