#include "command/session.h"

#include "command/symbol_list.h"
#include "wheel/open.h"

#include <stdlib.h>

static GHashTable *new_table(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

WsSession *ws_session_new(const GPtrArray *inputs, WsProgress *progress)
{
    WsSession *session = g_new(WsSession, 1);
    *session = (WsSession){
        .progress = progress,
        .packs = ws_pack_cache_new(),
        .releases = ws_releases_new(),
        .roots = new_table((GDestroyNotify)ws_root_free),
        .companions = new_table((GDestroyNotify)ws_wheel_free),
        .claims = new_table(g_free),
    };
    WS_EACH (const char, input, inputs) {
        char *real = realpath(input, NULL);
        if (real)
            g_hash_table_replace(session->claims, real, g_strdup(input));
    }
    return session;
}

void ws_session_free(WsSession *session)
{
    if (!session)
        return;
    ws_pack_cache_free(session->packs);
    g_hash_table_unref(session->releases);
    g_hash_table_unref(session->roots);
    g_hash_table_unref(session->companions);
    g_hash_table_unref(session->claims);
    g_free(session);
}

WsJob ws_job_start(WsSession *session, const WsSettings *settings, WsResult *result)
{
    WsWork work = {
        .jobs = settings->jobs == WS_UNSET ? ws_usable_cpus() : (guint)settings->jobs,
        .max_memory = settings->max_memory == WS_UNSET ? 0 : MAX(settings->max_memory, 1),
        .temp_dir = settings->temp_dir,
        .progress = session->progress,
    };
    GPtrArray *excluded = ws_strings_new();
    WS_EACH (const char, pattern, settings->check.exclude)
        g_ptr_array_add(excluded, g_strdup(pattern));
    return (WsJob){session, settings, result, work, excluded};
}

void ws_job_clear(WsJob *job)
{
    g_clear_pointer(&job->excluded, g_ptr_array_unref);
    g_clear_pointer(&job->hot_symbols, g_hash_table_unref);
    g_clear_pointer(&job->companions, g_ptr_array_unref);
    g_clear_pointer(&job->baseline, ws_wheel_free);
}

bool ws_job_scan(WsJob *job, WsWheel *wheel, WsScanOptions options, GError **error)
{
    if (job->settings->hot_symbols && !job->hot_symbols) {
        job->hot_symbols = ws_symbol_list_read(job->settings->hot_symbols, error);
        if (!job->hot_symbols)
            return false;
    }
    options.query.hot_symbols = job->hot_symbols;
    return ws_work_fit_memory(&job->work, wheel->members->len, error) &&
           ws_wheel_scan(wheel, &options, &job->work, error);
}

static WsWheel *open_companion(WsJob *job, const char *path, GError **error)
{
    WsWheel *known = g_hash_table_lookup(job->session->companions, path);
    if (known)
        return known;
    g_autoptr(WsWheel) wheel = ws_wheel_open(path, error);
    if (!wheel || !ws_job_scan(job, wheel, (WsScanOptions){.examine_binaries = true}, error)) {
        g_prefix_error(error, "--with %s: ", path);
        return NULL;
    }
    g_hash_table_insert(job->session->companions, g_strdup(path), wheel);
    return g_steal_pointer(&wheel);
}

static bool require_same_machine(const WsWheel *wheel, const WsWheel *companion, GError **error)
{
    const WsArch *own = ws_wheel_platform(wheel).arch;
    const WsArch *other = ws_wheel_platform(companion).arch;
    return !own || !other || own == other ||
           ws_fail(error, WS_ERROR_USAGE,
                   "--with %s: it is for %s, and the wheel is for %s; name one that can be "
                   "installed beside it",
                   companion->file_name, other->name, own->name);
}

const GPtrArray *ws_job_companions(WsJob *job, const WsWheel *wheel, GError **error)
{
    if (job->companions)
        return job->companions;
    g_autoptr(GPtrArray) companions = g_ptr_array_new();
    WS_EACH (const char, path, job->settings->with) {
        WsWheel *companion = open_companion(job, path, error);
        if (!companion || !require_same_machine(wheel, companion, error))
            return NULL;
        g_ptr_array_add(companions, companion);
    }
    job->companions = g_steal_pointer(&companions);
    return job->companions;
}

WsAudit *ws_job_audit(WsJob *job, const WsWheel *wheel, WsAuditMode mode, GError **error)
{
    const WsSettings *settings = job->settings;
    if (settings->baseline && !job->baseline)
        job->baseline = ws_wheel_open(settings->baseline, error);
    if (settings->baseline && !job->baseline) {
        g_prefix_error(error, "--baseline %s: ", settings->baseline);
        return NULL;
    }
    const GPtrArray *companions = ws_job_companions(job, wheel, error);
    WsAuditInput input = {
        .wheel = wheel,
        .options = &settings->check,
        .excluded = job->excluded,
        .added_libraries = settings->repair.add_lib,
        .mode = mode,
        .companions = companions,
        .baseline = job->baseline,
        .hot_symbols = job->hot_symbols,
        .releases = job->session->releases,
        .planned = job->result->plan->findings,
    };
    WsAudit *audit = companions ? ws_audit_run(&input, error) : NULL;
    if (!audit)
        return NULL;
    g_ptr_array_unref(job->result->findings);
    job->result->findings = g_ptr_array_ref(audit->findings);
    job->result->waived = audit->waived;
    return audit;
}
