/* `shrink`: the steps that are named or, without any, an estimate of each. */
#include "command/jobs.h"
#include "command/settings/layer.h"
#include "wheel/open.h"

#define MOST_GPU_JOBS 8 /* with more, the work on GPU code can take over 256 MiB */

/* What `check` says of the input when it is given no budget and no demand. */
static bool find_inherited(WsJob *job, const WsWheel *wheel, GError **error)
{
    g_autoptr(WsSettings) defaults = ws_settings_new();
    WsCheckOptions options = defaults->check;
    options.max_lib_size = WS_UNSET;
    options.preload = job->settings->check.preload;
    WsAuditInput input = {
        .wheel = wheel,
        .options = &options,
        .mode = WS_AUDIT_CHECK,
        .excluded = job->excluded,
        .companions = job->companions,
        .jobs = job->work.jobs,
    };
    g_autoptr(WsAudit) audit = ws_audit_run(ws_rules, &input, error);
    job->inherited = audit ? g_ptr_array_ref(audit->findings) : NULL;
    return audit != NULL;
}

/* Carries out the steps, and notes which libraries they take away with no copy in their place. */
static bool take_steps(WsJob *job, WsWheel *wheel, GError **error)
{
    g_autoptr(GHashTable) libraries = ws_table_new((GDestroyNotify)ws_binary_unref);
    WS_EACH (const WsMember, member, wheel->members)
        if (member->binary && member->binary->kind == WS_BINARY_LIBRARY)
            g_hash_table_insert(libraries, g_strdup(member->name), ws_binary_ref(member->binary));
    if (!ws_job_shrink(job, wheel, error))
        return false;
    job->removed = ws_table_new((GDestroyNotify)ws_binary_unref);
    WS_EACH (const WsOperation, operation, job->result->plan->operations) {
        void *name = NULL, *binary = NULL;
        if (operation->kind == WS_OP_REMOVE && !operation->destination &&
            g_hash_table_steal_extended(libraries, operation->member, &name, &binary))
            g_hash_table_insert(job->removed, name, binary);
    }
    return true;
}

bool ws_command_shrink(WsJob *job, GError **error)
{
    const WsSettings *settings = job->settings;
    bool estimates = settings->shrink.estimate || !ws_settings_name_a_step(settings);
    if (!estimates && settings->shrink.prune_gpu && !settings->check.cuda_arch)
        return ws_fail(error, WS_ERROR_USAGE,
                       "--prune-gpu must know which GPUs to keep; add them, as in --cuda-arch 9.0");
    if (settings->jobs == WS_UNSET &&
        (estimates || settings->shrink.prune_gpu || settings->shrink.compress_gpu))
        job->work.jobs = MIN(job->work.jobs, MOST_GPU_JOBS);
    g_autoptr(WsWheel) wheel = ws_wheel_open(job->result->path, error);
    if (!wheel)
        return false;
    WsScanOptions scan = {.examine_binaries = ws_wheel_is_for_known_platform(wheel),
                          .keep_binaries = true,
                          .query.with_paths = estimates || settings->repair.dedupe};
    if (!ws_job_scan(job, wheel, scan, error) || !ws_job_companions(job, wheel, error))
        return false;
    if (estimates)
        return ws_job_estimate(job, wheel, error);

    job->result->input_size = ws_content_size(wheel->zip->content);
    if (!find_inherited(job, wheel, error) || !take_steps(job, wheel, error))
        return false;
    ws_job_report_unused_steps(job);
    return ws_job_publish(job, wheel, WS_AUDIT_CHECK, error);
}
