/* Writes a result, and gives it its name without losing any other file. */
#include "change/execute.h"
#include "command/jobs.h"
#include "wheel/seal.h"

#include <errno.h>
#include <stdlib.h>

static bool is_same_file(const char *a, const char *b)
{
    g_autofree char *first = realpath(a, NULL);
    g_autofree char *second = realpath(b, NULL);
    return first && second && g_str_equal(first, second);
}

/* Without links, or as it is spelled if there is no such file yet. */
static char *locate(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : g_canonicalize_filename(path, NULL);
}

/* An earlier run's output is replaced. Nothing that this call was given or has made is. */
static bool require_free(const WsJob *job, const char *path, GError **error)
{
    const char *input = job->result->path;
    if (job->settings->in_place && g_file_test(input, G_FILE_TEST_IS_DIR))
        return ws_fail(error, WS_ERROR_USAGE,
                       "a folder cannot be replaced by a wheel; use -w instead of --in-place");
    if (!job->settings->in_place && g_file_test(job->settings->wheel_dir, G_FILE_TEST_IS_REGULAR))
        return ws_fail(error, WS_ERROR_USAGE, "%s is a file; give -w a folder",
                       job->settings->wheel_dir);
    if (is_same_file(path, input))
        return job->settings->in_place || ws_fail(error, WS_ERROR_USAGE,
                                                  "the result would replace the input; choose "
                                                  "another folder with -w, or use --in-place");
    g_autofree char *real = locate(path);
    const char *owner = g_hash_table_lookup(job->session->claims, real);
    return !owner || is_same_file(owner, input) ||
           ws_fail(error, WS_ERROR_USAGE,
                   "the result would replace %s, which %s %s; use another folder for it", path,
                   is_same_file(owner, path) ? "is an input" : "was just made from",
                   is_same_file(owner, path) ? "too" : owner);
}

/* Then nothing is lost by replacing it, as when a run that was killed is repeated. */
static bool has_digest(const char *path, const WsSha256 *sha256)
{
    g_autoptr(WsContent) content = ws_content_open(path, NULL);
    WsSha256 present;
    return content && ws_sha256_of_content(content, &present, NULL) &&
           ws_sha256_equal(&present, sha256);
}

static bool copy_mode(const char *from, const WsOutput *output, GError **error)
{
    struct stat status;
    /* EPERM: this file system has no modes. */
    return (stat(from, &status) == 0 &&
            (fchmod(ws_output_fd(output), status.st_mode & ACCESSPERMS) == 0 || errno == EPERM)) ||
           ws_fail_errno(error, "cannot give its mode to %s", ws_output_path(output));
}

static bool publish_debug_files(const WsJob *job, GError **error)
{
    WS_EACH_IN_ARRAY (const WsDebugFile, file, job->debug_files) {
        if (file->has_only_symbols && g_file_test(file->path, G_FILE_TEST_EXISTS))
            continue;
        g_autoptr(WsOutput) output = ws_output_new(file->path, error);
        if (!output || !ws_content_write(file->content, ws_output_fd(output), file->path, error) ||
            !ws_output_publish(output, NULL, true, error))
            return false;
    }
    return true;
}

/* `original` is the input if the output takes its place, and else NULL. */
static bool publish(WsJob *job, WsOutput *output, const WsContent *original, bool may_replace,
                    const WsSha256 *sha256, GError **error)
{
    WsResult *result = job->result;
    const char *path = ws_output_path(output);
    bool replaces_input = is_same_file(path, result->path);
    if ((original && !copy_mode(result->path, output, error)) ||
        !ws_output_publish(output, original, may_replace, error))
        return false;
    result->output = g_strdup(path);
    result->sha256 = ws_sha256_hex(sha256);
    g_hash_table_replace(job->session->claims, locate(path), g_strdup(result->path));
    return !original || replaces_input ||
           ws_output_remove_original(output, original, result->path, error);
}

static bool write_wheel(WsJob *job, WsWheel *wheel, WsOutput *output, WsSha256 *sha256,
                        GError **error)
{
    if (job->copies_input)
        return ws_sha256_of_content(wheel->zip->content, sha256, error) &&
               ws_content_write(wheel->zip->content, ws_output_fd(output), ws_output_path(output),
                                error);
    const char *folder = job->settings->cache_dir;
    g_autoptr(WsCache) cache =
        folder ? ws_cache_new(folder, job->settings->cache_size, job->settings->dry_run) : NULL;
    guint64 level = job->settings->zip_compression_level;
    guint64 epoch = job->settings->source_date_epoch;
    WsSealOptions options = {
        .pack = {level == WS_UNSET ? WS_LEVEL_UNSET : (int)level, &job->work, job->session->packs,
                 cache},
        .time = epoch == WS_UNSET ? 0 : ws_dos_time_from_unix((gint64)epoch),
    };
    bool is_sealed = ws_wheel_seal(wheel, output, &options, sha256, error);
    g_autoptr(GError) failure = NULL;
    if (!ws_cache_trim(cache, &failure))
        ws_plan_report(job->result->plan, &ws_rule_cache_unwritable, NULL, "--cache-dir %s: %s",
                       folder, failure->message);
    return is_sealed;
}

typedef struct {
    WsJob *job;
    WsWheel *wheel;
    WsOutput *output;
    WsAudit *audit;
    WsSha256 sha256;
} Sealing;

/* Sealing waits for one long hash or for the disk, and the walk has the processor meanwhile. */
static bool write_or_walk(guint index, void *data, GError **error)
{
    Sealing *it = data;
    return index == 0 ? write_wheel(it->job, it->wheel, it->output, &it->sha256, error)
                      : ws_audit_walk(it->audit, error);
}

static void compare_sizes(WsResult *result, const WsWheel *wheel)
{
    result->output_size = ws_content_size(wheel->zip->content);
    if (result->output_size > result->input_size)
        ws_plan_report(result->plan, &ws_rule_size_grown, NULL, "the wheel has grown by %s",
                       ws_size_exact(result->output_size - result->input_size).text);
}

bool ws_job_writes_beside_input(const WsJob *job)
{
    g_autofree char *beside = g_path_get_dirname(job->result->path);
    return is_same_file(beside, job->settings->wheel_dir);
}

bool ws_job_publish(WsJob *job, WsWheel *wheel, WsAuditMode mode, GError **error)
{
    g_autofree char *beside = g_path_get_dirname(job->result->path);
    g_autofree char *path = g_build_filename(
        job->settings->in_place ? beside : job->settings->wheel_dir, wheel->file_name, NULL);
    if (!require_free(job, path, error) || !ws_job_report_unused(job, wheel, error))
        return false;
    g_autoptr(WsContent) original =
        job->settings->in_place ? ws_content_ref(wheel->zip->content) : NULL;
    bool is_dry = job->settings->dry_run;
    g_autoptr(WsOutput) output =
        is_dry ? ws_output_new_scratch(job->work.temp_dir, error) : ws_output_new(path, error);
    g_autoptr(WsAudit) audit = output ? ws_job_begin_audit(job, wheel, mode, error) : NULL;
    Sealing sealing = {job, wheel, output, audit};
    if (!audit || !ws_work_run(job->work.jobs, 2, write_or_walk, &sealing, error))
        return false;
    if (job->command == WS_SHRINK)
        compare_sizes(job->result, wheel);
    /* A wheel of another version beside the input is another build, and no earlier result. */
    g_autofree char *stem = g_strdup_printf("*-%s-*", wheel->name->version);
    bool is_neighbour = wheel->zip && ws_job_writes_beside_input(job) &&
                        g_str_has_suffix(job->result->path, ".whl") &&
                        !ws_glob_matches(stem, ws_path_base(job->result->path));
    bool may_replace = !(original || is_neighbour) || is_same_file(path, job->result->path) ||
                       has_digest(path, &sealing.sha256);
    if (!may_replace && g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return ws_fail(error, WS_ERROR_USAGE,
                       "the result would replace %s, which is another wheel; remove that, or write "
                       "to another folder with -w",
                       path);
    if (!ws_job_finish_audit(job, audit, error))
        return false;
    if (ws_result_count(job->result, WS_SEVERITY_ERROR) > 0)
        return true;
    if (!is_dry) /* The debug files come first, since the wheel may replace their source. */
        return publish_debug_files(job, error) &&
               publish(job, output, original, may_replace, &sealing.sha256, error);
    g_hash_table_replace(job->session->claims, locate(path), g_strdup(job->result->path));
    job->result->planned_output = g_steal_pointer(&path);
    return true;
}
