#include "command/publish.h"

#include "base/output.h"
#include "base/path.h"
#include "change/execute.h"
#include "change/files.h"
#include "change/tidy.h"
#include "command/unused.h"
#include "wheel/seal.h"

#include <errno.h>
#include <stdlib.h>

bool ws_job_execute(WsJob *job, WsWheel *wheel, const WsSysroot *root, GError **error)
{
    WsExecutor executor = {&job->work, &job->settings->repair, root};
    return ws_plan_execute(job->result->plan, wheel, &executor, error);
}

bool ws_job_edit_files(WsJob *job, WsWheel *wheel, bool is_repair, GError **error)
{
    WsFilesRequest request = {&job->settings->files, job->result->path, job->settings->wheel_dir,
                              is_repair};
    return ws_wheel_require_unambiguous(wheel, error) &&
           ws_plan_files(wheel, &request, job->result->plan, error) &&
           ws_job_execute(job, wheel, NULL, error);
}

bool ws_job_tidy(WsJob *job, WsWheel *wheel, GError **error)
{
    return ws_plan_tidy(wheel, job->result->plan, error) &&
           ws_job_execute(job, wheel, NULL, error) && ws_wheel_require_sound_binaries(wheel, error);
}

static char *output_path(const WsJob *job, const WsWheel *wheel)
{
    g_autofree char *beside = g_path_get_dirname(job->result->path);
    return g_build_filename(job->settings->in_place ? beside : job->settings->wheel_dir,
                            wheel->file_name, NULL);
}

static bool is_same_file(const char *a, const char *b)
{
    g_autofree char *first = realpath(a, NULL);
    g_autofree char *second = realpath(b, NULL);
    return first && second && g_str_equal(first, second);
}

/* An earlier run's output is replaced. Nothing that this call was given or has made is. */
static bool require_free(const WsJob *job, const char *path, GError **error)
{
    const char *input = job->result->path;
    if (job->settings->in_place && g_file_test(input, G_FILE_TEST_IS_DIR))
        return ws_fail(error, WS_ERROR_USAGE,
                       "a folder cannot be replaced by a wheel; use -w instead of --in-place");
    if (is_same_file(path, input))
        return job->settings->in_place || ws_fail(error, WS_ERROR_USAGE,
                                                  "the result would replace the input; choose "
                                                  "another folder with -w, or say --in-place");
    g_autofree char *real = realpath(path, NULL);
    const char *owner = real ? g_hash_table_lookup(job->session->claims, real) : NULL;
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
    char *real = realpath(path, NULL);
    if (real)
        g_hash_table_replace(job->session->claims, real, g_strdup(result->path));
    return !original || replaces_input ||
           ws_output_remove_original(output, original, result->path, error);
}

static WsSealOptions seal_options(WsJob *job)
{
    guint64 level = job->settings->zip_compression_level;
    guint64 epoch = job->settings->source_date_epoch;
    return (WsSealOptions){
        .pack = {level == WS_UNSET ? WS_LEVEL_UNSET : (int)level, &job->work, job->session->packs},
        .time = epoch == WS_UNSET ? 0 : ws_dos_time_from_unix((gint64)epoch),
    };
}

typedef bool Write(WsJob *job, WsWheel *wheel, WsOutput *output, WsSha256 *sha256, GError **error);

static bool write_sealed(WsJob *job, WsWheel *wheel, WsOutput *output, WsSha256 *sha256,
                         GError **error)
{
    WsSealOptions options = seal_options(job);
    return ws_wheel_seal(wheel, output, &options, sha256, error);
}

static bool write_copy(WsJob *job, WsWheel *wheel, WsOutput *output, WsSha256 *sha256,
                       GError **error)
{
    (void)job;
    return ws_sha256_of_content(wheel->zip->content, sha256, error) &&
           ws_content_write(wheel->zip->content, ws_output_fd(output), ws_output_path(output),
                            error);
}

static bool write_and_judge(WsJob *job, WsWheel *wheel, Write *write_wheel, WsAuditMode mode,
                            GError **error)
{
    g_autofree char *path = output_path(job, wheel);
    if (!require_free(job, path, error) || !ws_job_report_unused(job, wheel, error))
        return false;
    g_autoptr(WsContent) original =
        job->settings->in_place ? ws_content_ref(wheel->zip->content) : NULL;
    bool is_dry = job->settings->dry_run;
    g_autoptr(WsOutput) output =
        is_dry ? ws_output_new_scratch(job->work.temp_dir, error) : ws_output_new(path, error);
    WsSha256 sha256;
    if (!output || !write_wheel(job, wheel, output, &sha256, error))
        return false;
    bool may_replace =
        !original || is_same_file(path, job->result->path) || has_digest(path, &sha256);
    if (!may_replace && g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return ws_fail(error, WS_ERROR_USAGE,
                       "the result would replace %s, which is another wheel; remove that, or use "
                       "-w instead of --in-place",
                       path);
    g_autoptr(WsAudit) audit = ws_job_audit(job, wheel, mode, error);
    if (!audit || ws_result_count(job->result, WS_SEVERITY_ERROR) > 0)
        return audit != NULL;
    if (!is_dry)
        return publish(job, output, original, may_replace, &sha256, error);
    job->result->planned_output = g_steal_pointer(&path);
    return true;
}

bool ws_job_publish(WsJob *job, WsWheel *wheel, WsAuditMode mode, GError **error)
{
    return write_and_judge(job, wheel, write_sealed, mode, error);
}

bool ws_job_publish_copy(WsJob *job, WsWheel *wheel, GError **error)
{
    ws_job_report_unused_by_copy(job);
    return write_and_judge(job, wheel, write_copy, WS_AUDIT_REPAIR, error);
}
