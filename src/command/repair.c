#include "change/repair/repair.h"

#include "command/jobs.h"
#include "command/publish.h"
#include "command/unused.h"
#include "platform/target.h"
#include "wheel/open.h"

/* One sysroot serves all the wheels of a call, so that a library is read and hashed once. */
static WsSysroot *open_sysroot(const WsJob *job, GError **error)
{
    const char *sysroot = job->settings->repair.sysroot;
    WsSysroot *root = g_hash_table_lookup(job->session->roots, sysroot ? sysroot : "");
    if (root)
        return root;
    root = ws_sysroot_new(sysroot, error);
    if (root)
        g_hash_table_insert(job->session->roots, g_strdup(sysroot ? sysroot : ""), root);
    return root;
}

static bool is_copied(const WsJob *job, const WsWheel *wheel)
{
    return job->settings->repair.allow_pure_python_wheel && ws_wheel_is_for_any_platform(wheel) &&
           !ws_wheel_guess_platform(wheel, NULL).arch;
}

static bool make_request(WsJob *job, const WsWheel *wheel, WsRepairRequest *request, GError **error)
{
    *request = (WsRepairRequest){wheel, &job->settings->repair, &job->settings->check,
                                 .work = &job->work, .verbose = job->settings->verbose};
    request->companions = ws_job_companions(job, wheel, error);
    request->sysroot = request->companions ? open_sysroot(job, error) : NULL;
    return request->sysroot && ws_repair_choose_platform(request, error);
}

WsWheel *ws_job_preview_repair(WsJob *job, const WsWheel *wheel)
{
    WsRepairRequest request;
    WsPlan *plan = ws_plan_new();
    g_autoptr(WsRepair) repair =
        make_request(job, wheel, &request, NULL) ? ws_repair_new(&request, plan, NULL) : NULL;
    ws_plan_free(plan);
    return repair ? ws_repair_preview(repair) : NULL;
}

static bool repair_libraries(WsJob *job, WsWheel *wheel, GError **error)
{
    WsPlan *plan = job->result->plan;
    WsRepairRequest request;
    if (!make_request(job, wheel, &request, error))
        return false;
    ws_plan_platlib(&request, plan);
    if (!ws_job_execute(job, wheel, request.sysroot, error))
        return false;
    g_autoptr(WsRepair) repair = ws_repair_new(&request, plan, error);
    if (!repair || !ws_plan_libraries(repair, error) ||
        !ws_job_execute(job, wheel, request.sysroot, error) || !ws_repair_verify(repair, error))
        return false;
    ws_job_report_unused_patterns(job, repair);
    WS_EACH (const char, name, ws_repair_excluded(repair))
        ws_strings_add_once(job->excluded, name);
    return ws_plan_tags(&request, plan, error) &&
           ws_job_execute(job, wheel, request.sysroot, error);
}

bool ws_command_repair(WsJob *job, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_open(job->result->path, error);
    WsScanOptions scan = {
        .examine_binaries = true, .keep_binaries = true, .query.with_paths = true};
    if (!wheel || !ws_job_edit_files(job, wheel, true, error) ||
        !ws_job_scan(job, wheel, scan, error))
        return false;
    if (is_copied(job, wheel) && !ws_plan_has_effect(job->result->plan))
        return ws_job_publish_copy(job, wheel, error);
    if (!ws_job_tidy(job, wheel, error))
        return false;
    return (is_copied(job, wheel) || repair_libraries(job, wheel, error)) &&
           ws_job_publish(job, wheel, WS_AUDIT_REPAIR, error);
}
