#include "command/session.h"

#include "change/execute.h"
#include "change/planners.h"
#include "platform/audience.h"
#include "wheel/open.h"
#include "wheel/sdist.h"
#include "wheel/version.h"

#include <stdlib.h>

#define SECTION_PREFIX ".text."

WsSession ws_session_start(const GPtrArray *inputs, WsProgress *progress)
{
    WsSession session = {
        .progress = progress,
        .wheel_count = inputs->len,
        .packs = ws_pack_cache_new(),
        .repacks = ws_repack_cache_new(),
        .roots = ws_table_new((GDestroyNotify)ws_sysroot_free),
        .companions = ws_table_new((GDestroyNotify)ws_wheel_free),
        .donors = ws_table_new((GDestroyNotify)ws_wheel_free),
        .claims = ws_table_new(g_free),
    };
    WS_EACH (const char, input, inputs) {
        char *real = realpath(input, NULL);
        if (real)
            g_hash_table_replace(session.claims, real, g_strdup(input));
    }
    return session;
}

void ws_session_clear(WsSession *session)
{
    g_hash_table_unref(session->packs);
    g_hash_table_unref(session->repacks);
    g_hash_table_unref(session->roots);
    g_hash_table_unref(session->companions);
    g_hash_table_unref(session->donors);
    g_hash_table_unref(session->claims);
}

WsJob ws_job_start(WsCommand command, WsSession *session, const WsSettings *settings,
                   WsResult *result)
{
    WsWork work = {
        .jobs = settings->jobs == WS_UNSET ? ws_usable_cpus() : (guint)settings->jobs,
        .max_memory = settings->max_memory == WS_UNSET ? 0 : MAX(settings->max_memory, 1),
        .temp_dir = settings->temp_dir,
        .progress = session->progress,
    };
    GPtrArray *excluded = ws_strings_new();
    ws_strings_add_all(excluded, settings->check.exclude);
    GPtrArray *old = g_ptr_array_new_with_free_func((GDestroyNotify)ws_release_file_free);
    WS_EACH (const char, path, settings->baseline_paths)
        g_ptr_array_add(old, ws_release_file_from_name(ws_path_base(path)));
    return (WsJob){command,
                   session,
                   settings,
                   result,
                   work,
                   .excluded = excluded,
                   .baseline_files = old,
                   .debug_files = ws_debug_files_new()};
}

void ws_job_clear(WsJob *job)
{
    g_clear_pointer(&job->excluded, g_ptr_array_unref);
    g_clear_pointer(&job->debug_files, g_array_unref);
    g_clear_pointer(&job->removed, g_hash_table_unref);
    g_clear_pointer(&job->inherited, g_ptr_array_unref);
    g_clear_pointer(&job->hot_symbols, g_hash_table_unref);
    g_clear_pointer(&job->companions, g_ptr_array_unref);
    g_clear_pointer(&job->donors, g_ptr_array_unref);
    g_clear_pointer(&job->baseline, ws_wheel_free);
    g_clear_pointer(&job->baseline_files, g_ptr_array_unref);
    g_clear_pointer(&job->file, ws_release_file_free);
}

/* A line may be a section's name, as in a linker script. */
static bool read_hot_symbols(const char *path, GHashTable *names, GError **error)
{
    g_autoptr(WsContent) content = ws_content_open(path, error);
    g_autofree char *text =
        content ? ws_content_dup(content, 0, ws_content_size(content), error) : NULL;
    if (!text)
        return false;
    if (!g_utf8_validate_len(text, ws_content_size(content), NULL))
        return ws_fail(error, WS_ERROR_USAGE, "it is not UTF-8 text; save it as that");
    g_autoptr(GPtrArray) lines = ws_strings_split(ws_text_skip_bom(text), "\r\n");
    WS_EACH (char, line, lines) {
        line[strcspn(line, "#")] = '\0';
        gsize skipped =
            g_str_has_prefix(g_strstrip(line), SECTION_PREFIX) ? strlen(SECTION_PREFIX) : 0;
        if (*line)
            g_hash_table_add(names, g_strdup(line + skipped));
    }
    return g_hash_table_size(names) > 0 ||
           ws_fail(error, WS_ERROR_USAGE, "it names no function; list one on each line");
}

bool ws_job_scan(WsJob *job, WsWheel *wheel, WsScanOptions options, GError **error)
{
    const char *path = job->settings->hot_symbols;
    if (path && !job->hot_symbols) {
        job->hot_symbols = ws_table_new(NULL);
        if (!read_hot_symbols(path, job->hot_symbols, error))
            return ws_fail_prefix(error, "--hot-symbols %s: ", path);
    }
    options.query.hot_symbols = job->hot_symbols;
    return ws_work_fit_memory(&job->work, wheel->members->len, error) &&
           ws_wheel_scan(wheel, &options, &job->work, error);
}

/* `known` are the wheels that have been opened in this way. */
static WsWheel *open_beside(WsJob *job, const WsWheel *wheel, GHashTable *known, const char *path,
                            WsScanOptions scan, GError **error)
{
    WsWheel *other = g_hash_table_lookup(known, path);
    if (!other) {
        g_autoptr(WsWheel) opened = ws_wheel_open(path, error);
        if (!opened || !ws_job_scan(job, opened, scan, error))
            return NULL;
        g_hash_table_insert(known, g_strdup(path), other = g_steal_pointer(&opened));
    }
    const WsArch *own = ws_wheel_platform(wheel).arch;
    const WsArch *others = ws_wheel_platform(other).arch;
    if (own && others && own != others)
        return ws_fail_null(error, WS_ERROR_USAGE,
                            "it is for %s, and the wheel is for %s; name one that can be installed "
                            "beside it",
                            others->name, own->name);
    return other;
}

/* The new RECORD is to vouch for its libraries. */
static bool require_intact(const WsWheel *donor, GError **error)
{
    WS_EACH (const WsMember, member, donor->members) {
        const WsRecordRow *row = ws_record_find(donor->record, member->name);
        if (member->damage ||
            (member->binary && row &&
             ws_record_compare_row(row, &member->sums.sha256) == WS_DIGEST_DIFFERS))
            return ws_fail(error, WS_ERROR_CORRUPT, "%s: %s; download the wheel again",
                           member->name,
                           member->damage ? member->damage : "it does not match RECORD");
    }
    return ws_wheel_require_unambiguous(donor, error) &&
           ws_wheel_require_sound_binaries(donor, WS_OS_LINUX, error);
}

const GPtrArray *ws_job_donors(WsJob *job, const WsWheel *wheel, GError **error)
{
    if (job->donors)
        return job->donors;
    g_autoptr(GPtrArray) donors = g_ptr_array_new();
    WsScanOptions scan = {
        .examine_binaries = true, .keep_binaries = true, .query.with_paths = true};
    WS_EACH (const char, path, job->settings->repair.bundle_from) {
        WsWheel *donor = open_beside(job, wheel, job->session->donors, path, scan, error);
        if (!donor || !require_intact(donor, error)) {
            g_prefix_error(error, "--bundle-from %s: ", path);
            return NULL;
        }
        /* A folder of downloads may hold the wheel itself. */
        if (!ws_projects_equal(donor->name->project, wheel->name->project))
            g_ptr_array_add(donors, donor);
    }
    job->donors = g_steal_pointer(&donors);
    return job->donors;
}

static bool is_donor(const WsJob *job, const char *path)
{
    WS_EACH (const char, donor, job->settings->repair.bundle_from)
        if (g_str_equal(ws_path_base(donor), ws_path_base(path)))
            return true;
    return false;
}

/* Of the builds of one project, as a pattern may name them, installers bring one that fits. */
static void remove_passed_over(GPtrArray *companions, const WsWheel *wheel)
{
    for (guint i = companions->len; i-- > 0;) {
        const WsWheelName *name = ((const WsWheel *)companions->pdata[i])->name;
        bool has_better = false;
        WS_EACH (const WsWheel, other, companions)
            has_better |= ws_projects_equal(other->name->project, name->project) &&
                          ws_names_share_users(other->name, wheel->name);
        if (has_better && !ws_names_share_users(name, wheel->name))
            g_ptr_array_remove_index(companions, i);
    }
}

const GPtrArray *ws_job_companions(WsJob *job, const WsWheel *wheel, GError **error)
{
    if (job->companions)
        return job->companions;
    g_autoptr(GPtrArray) companions = g_ptr_array_new();
    WS_EACH (const char, path, job->settings->with) {
        if (is_donor(job, path))
            continue;
        WsWheel *companion = open_beside(job, wheel, job->session->companions, path,
                                         (WsScanOptions){.examine_binaries = true}, error);
        if (!companion) {
            g_prefix_error(error, "--with %s: ", path);
            return NULL;
        }
        g_ptr_array_add(companions, companion);
    }
    remove_passed_over(companions, wheel);
    job->companions = g_steal_pointer(&companions);
    return job->companions;
}

/* One wheel that is named alone is the baseline of any other. */
static bool open_baseline(WsJob *job, const WsWheel *wheel, GError **error)
{
    const GPtrArray *files = job->baseline_files;
    if (job->baseline || !job->settings->check.max_growth)
        return true;
    g_autoptr(WsReleaseFile) file = ws_release_file_from_name(wheel->file_name);
    const WsReleaseFile *old = files->pdata[0];
    if (files->len > 1 || old->is_sdist || file->is_sdist)
        old = ws_baseline_counterpart(files, file);
    guint index = 0;
    if (!g_ptr_array_find(job->baseline_files, old, &index))
        return true;
    const char *path = job->settings->baseline_paths->pdata[index];
    job->baseline = (file->is_sdist ? ws_sdist_open : ws_wheel_open)(path, error);
    return job->baseline || ws_fail_prefix(error, "--baseline %s: ", path);
}

WsAudit *ws_job_begin_audit(WsJob *job, const WsWheel *wheel, WsAuditMode mode, GError **error)
{
    const WsSettings *settings = job->settings;
    if (!open_baseline(job, wheel, error))
        return NULL;
    const GPtrArray *companions = ws_job_companions(job, wheel, error);
    WsAuditInput input = {
        .wheel = wheel,
        .options = &settings->check,
        .excluded = job->excluded,
        .added_libraries = settings->repair.add_lib,
        .mode = mode,
        .was_pure = job->was_pure,
        .companions = companions,
        .baseline = job->baseline,
        .hot_symbols = job->hot_symbols,
        .planned = job->result->plan->findings,
        .jobs = job->work.jobs,
        .inherited = job->inherited,
        .removed = job->removed,
        .is_shrunk = job->command == WS_SHRINK,
    };
    return companions ? ws_audit_begin(&input, error) : NULL;
}

bool ws_job_finish_audit(WsJob *job, WsAudit *audit, GError **error)
{
    if (!ws_audit_finish(audit, ws_rules, error))
        return false;
    g_ptr_array_unref(job->result->findings);
    job->result->findings = g_ptr_array_ref(audit->findings);
    job->result->waived = audit->waived;
    return true;
}
