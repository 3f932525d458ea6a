/* The commands that write, `repair`, `reseal` and `shrink`: each is a series of plans that are
 * carried out. */
#include "change/execute.h"
#include "change/planners.h"
#include "change/requirements.h"
#include "change/shrink/shrink.h"
#include "command/jobs.h"
#include "wheel/open.h"

static bool execute(WsJob *job, WsWheel *wheel, const WsSysroot *root, GError **error)
{
    WsExecutor executor = {&job->work, &job->settings->repair, root, job->debug_files,
                           job->session->repacks};
    return ws_plan_execute(job->result->plan, wheel, &executor, error);
}

static bool edit_files(WsJob *job, WsWheel *wheel, GError **error)
{
    WsFilesRequest request = {&job->settings->files, job->result->path, job->settings->wheel_dir,
                              job->command == WS_REPAIR};
    const char *tag = ws_headers_get(wheel->wheel_file, "Tag"); /* the file may have been renamed */
    job->was_pure = tag && g_str_has_suffix(tag, "-any");
    return ws_wheel_require_unambiguous(wheel, error) &&
           ws_plan_files(wheel, &request, job->result->plan, error) &&
           execute(job, wheel, NULL, error);
}

static bool tidy(WsJob *job, WsWheel *wheel, GError **error)
{
    g_autoptr(GArray) platforms = ws_wheel_platforms(wheel);
    WsOs os = ws_platform_os(g_array_index(platforms, WsPlatform, 0));
    return ws_plan_tidy(wheel, job->result->plan, error) && execute(job, wheel, NULL, error) &&
           ws_wheel_require_sound_binaries(wheel, os, error);
}

static bool edit_requirements(WsJob *job, WsWheel *wheel, GError **error)
{
    return ws_plan_requirements(wheel, &job->settings->requirements, job->result->plan, error) &&
           execute(job, wheel, NULL, error);
}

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

static bool make_request(WsJob *job, const WsWheel *wheel, WsRepairRequest *request, GError **error)
{
    *request = (WsRepairRequest){wheel,
                                 &job->settings->repair,
                                 &job->settings->check,
                                 &job->settings->requirements,
                                 .work = &job->work,
                                 .verbose = job->settings->verbose};
    request->companions = ws_job_companions(job, wheel, error);
    request->donors = request->companions ? ws_job_donors(job, wheel, error) : NULL;
    request->sysroot = request->donors ? open_sysroot(job, error) : NULL;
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
    if (!execute(job, wheel, request.sysroot, error))
        return false;
    g_autoptr(WsRepair) repair = ws_repair_new(&request, plan, error);
    if (!repair || !ws_plan_libraries(repair, error) ||
        !execute(job, wheel, request.sysroot, error) || !ws_repair_verify(repair, error))
        return false;
    ws_job_report_unused_by_repair(job, request.sysroot, repair);
    WS_EACH (const char, name, ws_repair_excluded(repair))
        ws_strings_add_once(job->excluded, name);
    return ws_plan_tags(&request, plan, error) && execute(job, wheel, request.sysroot, error);
}

static bool passes_as_pure(const WsJob *job, const WsWheel *wheel)
{
    return job->settings->repair.allow_pure_python_wheel && ws_wheel_is_for_any_platform(wheel) &&
           !ws_wheel_guess_platform(wheel, NULL).arch;
}

bool ws_command_repair(WsJob *job, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_open(job->result->path, error);
    WsScanOptions scan = {
        .examine_binaries = true, .keep_binaries = true, .query.with_paths = true};
    if (!wheel || !edit_files(job, wheel, error) || !ws_job_scan(job, wheel, scan, error))
        return false;
    const WsRequirementOptions *requirements = &job->settings->requirements;
    job->copies_input = passes_as_pure(job, wheel) && !ws_plan_has_effect(job->result->plan) &&
                        requirements->add->len + requirements->remove->len == 0;
    if (job->copies_input)
        ws_job_report_unused_by_copy(job);
    else if (!tidy(job, wheel, error) || !edit_requirements(job, wheel, error) ||
             (!passes_as_pure(job, wheel) && !repair_libraries(job, wheel, error)))
        return false;
    return ws_job_publish(job, wheel, WS_AUDIT_REPAIR, error);
}

bool ws_command_reseal(WsJob *job, GError **error)
{
    const WsSettings *settings = job->settings;
    const char *path = job->result->path;
    g_autoptr(WsWheel) wheel = g_file_test(path, G_FILE_TEST_IS_DIR)
                                   ? ws_wheel_open_folder(path, settings->wheel_dir, error)
                                   : ws_wheel_open(path, error);
    if (!wheel)
        return ws_label_refusal(error, &ws_rule_file_unsupported);
    if (!edit_files(job, wheel, error))
        return false;

    ws_job_report_unused_tags(job, wheel->name);
    /* Only new tags make a new promise about the binaries. */
    bool retags = ws_identity_changes_tags(wheel, &settings->name);
    return ws_job_scan(job, wheel, (WsScanOptions){.examine_binaries = retags}, error) &&
           tidy(job, wheel, error) && edit_requirements(job, wheel, error) &&
           ws_plan_identity(wheel, &settings->name, job->result->plan, error) &&
           execute(job, wheel, NULL, error) &&
           ws_job_publish(job, wheel, retags ? WS_AUDIT_RETAG : WS_AUDIT_RESEAL, error);
}

bool ws_job_shrink(WsJob *job, WsWheel *wheel, GError **error)
{
    const WsSettings *settings = job->settings;
    WsShrinkRequest request = {wheel, &settings->shrink, &settings->repair, &settings->check,
                               job->companions};
    g_autoptr(WsLoading) before = NULL;
    return edit_files(job, wheel, error) && tidy(job, wheel, error) &&
           ws_plan_shrink(&request, job->result->plan, &before, error) &&
           execute(job, wheel, NULL, error) &&
           (!before || ws_loading_verify(before, &request, error));
}
