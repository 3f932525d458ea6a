#include "command/rehearse.h"

#include "archive/deflate.h"
#include "command/jobs.h"
#include "command/settings/layer.h"
#include "wheel/open.h"
#include "wheel/seal.h"

#define SAMPLE_BYTES (256 * WS_KIB)
#define SAMPLES 96
#define DOUBTFUL_PART 4 /* a quarter of a sampled gain */

/* The highest levels take minutes on a large wheel. What they gain over the default is measured on
 * evenly spaced samples instead. */
typedef struct {
    GPtrArray *samples; /* WsContent */
    WsDeflateSetup setup;
    _Atomic guint64 usual_bytes; /* at the default level */
    _Atomic guint64 bytes;
} Sampling;

bool ws_option_guides_steps(const WsOption *option)
{
    return ws_text_matches("strip-program|exclude|preload", option->name);
}

static WsSettings *make_settings(const WsJob *job, const GPtrArray *options, GError **error)
{
    g_autoptr(WsSettings) settings = ws_settings_new();
    WS_EACH (const WsAssignment, assignment, job->settings->assignments)
        if (ws_option_guides_steps(assignment->option) &&
            !ws_settings_assign(settings, assignment->option, assignment->value, error))
            return NULL;
    WS_EACH (const char, option, options) {
        const char *value = "true";
        g_autofree char *name =
            strchr(option, '=') ? ws_text_split_pair(option, &value) : g_strdup(option);
        if (!ws_settings_assign(settings, ws_option_find(name), value, error))
            return NULL;
    }
    return g_steal_pointer(&settings);
}

/* Opens the file again, and takes over what the scan found. Any read of the first fails if the file
 * has changed since. */
static WsWheel *copy_wheel(const WsWheel *wheel, GError **error)
{
    g_autoptr(WsWheel) copy = ws_wheel_open(ws_content_path(wheel->zip->content), error);
    if (!copy || !ws_content_read(wheel->zip->content, 0, &(char){0}, 1, error))
        return NULL;
    WS_EACH (WsMember, member, copy->members)
        ws_member_become_copy(member, wheel->members->pdata[member_index]);
    return g_steal_pointer(&copy);
}

/* What is to be compressed goes by its digest, so that all rehearsals compress it once. Rewritten
 * GPU code differs each time, and would only fill the disk. */
static bool set_pack_keys(const WsSettings *settings, WsWheel *wheel, GError **error)
{
    bool repacks = settings->shrink.prune_gpu || settings->shrink.compress_gpu;
    WS_EACH (WsMember, member, wheel->members) {
        if (member->is_changed ? repacks && member->binary && member->binary->gpu_targets->len > 0
                               : settings->zip_compression_level == WS_UNSET)
            continue;
        if (!member->has_sums && !ws_checksums_of_content(member->content, &member->sums, error))
            return false;
        member->has_sums = true;
        member->pack_key = ws_sha256_hex(&member->sums.sha256);
    }
    return true;
}

/* The members are thought of as one row of bytes, and a sample may span several. */
static bool take_samples(const WsJob *job, const WsWheel *wheel, guint64 stride, GPtrArray *samples,
                         GError **error)
{
    guint64 start = (stride + SAMPLE_BYTES) / 2; /* so that each lies amid its stride */
    WS_EACH (const WsMember, member, wheel->members) {
        g_autoptr(WsContent) bytes = NULL;
        guint64 end = start + member->size;
        for (guint64 at = start - start % stride; at < end; at += stride) {
            guint64 from = MAX(at, start), to = MIN(at + SAMPLE_BYTES, end);
            if (from >= to)
                continue;
            bytes = bytes ? bytes : ws_wheel_member_bytes(wheel, member, job->work.temp_dir, error);
            void *sample = bytes ? ws_content_dup(bytes, from - start, to - from, error) : NULL;
            if (!sample)
                return false;
            g_ptr_array_add(samples, ws_content_take(sample, to - from));
        }
        start = end;
    }
    return true;
}

static bool weigh_sample(guint index, void *data, GError **error)
{
    Sampling *sampling = data;
    WsContent *sample = sampling->samples->pdata[index];
    guint64 size = ws_content_size(sample);
    WsDeflateSetup usual = sampling->setup;
    usual.level = WS_DEFAULT_LEVEL;
    usual.work.progress = NULL;
    g_autoptr(WsContent) before = ws_content_new_chain();
    g_autoptr(WsContent) after = ws_content_new_chain();
    if (!ws_deflate_range(sample, 0, size, &usual, before, error) ||
        !ws_deflate_range(sample, 0, size, &sampling->setup, after, error))
        return false;
    sampling->usual_bytes += ws_content_size(before);
    sampling->bytes += ws_content_size(after);
    return true;
}

/* As a part of what the default level leaves. */
static bool sample_gain(const WsJob *job, const WsWheel *wheel, int level, double *gain,
                        GError **error)
{
    guint64 stride = ws_wheel_unpacked_size(wheel) / SAMPLES;
    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func((GDestroyNotify)ws_content_unref);
    g_autoptr(WsSpool) spool = ws_spool_new(job->work.temp_dir);
    Sampling sampling = {samples, {level, spool, job->work}};
    ws_work_begin(&job->work, "sampling", SAMPLES * SAMPLE_BYTES);
    if (!take_samples(job, wheel, stride, samples, error) ||
        !ws_work_run(job->work.jobs, samples->len, weigh_sample, &sampling, error))
        return false;
    *gain = MAX(1 - (double)sampling.bytes / (double)sampling.usual_bytes, 0);
    return true;
}

static bool weigh(const WsJob *job, WsWheel *wheel, WsOutcome *outcome, GError **error)
{
    guint64 level = job->settings->zip_compression_level;
    WsSealOptions options = {
        {level == WS_UNSET ? WS_LEVEL_UNSET : (int)level, &job->work, job->session->packs}};
    double gain = 0;
    if (options.pack.level > WS_DEFAULT_LEVEL &&
        ws_wheel_unpacked_size(wheel) > SAMPLES * SAMPLE_BYTES) {
        if (!sample_gain(job, wheel, options.pack.level, &gain, error))
            return false;
        options.pack.level = WS_DEFAULT_LEVEL;
    }
    g_autoptr(WsOutput) output = ws_output_new_scratch(job->work.temp_dir, error);
    if (!output || !set_pack_keys(job->settings, wheel, error) ||
        !ws_wheel_seal(wheel, output, &options, NULL, error))
        return false;
    guint64 size = ws_content_size(wheel->zip->content);
    guint64 packed = 0;
    WS_EACH (const WsMember, member, wheel->members)
        packed += ws_member_packed_size(member);
    guint64 saved = (guint64)(gain * (double)packed);
    *outcome = (WsOutcome){size - saved, saved / DOUBTFUL_PART, ws_wheel_unpacked_size(wheel)};
    return true;
}

bool ws_job_rehearse(const WsJob *job, const WsWheel *wheel, const GPtrArray *options,
                     WsOutcome *outcome, GError **error)
{
    g_autoptr(WsSettings) settings = make_settings(job, options, error);
    g_autoptr(WsWheel) copy = settings ? copy_wheel(wheel, error) : NULL;
    if (!copy)
        return false;
    WsJob trial = *job;
    trial.settings = settings;
    trial.result = ws_result_new(job->result->path);
    trial.debug_files = NULL;
    bool is_done = ws_job_shrink(&trial, copy, error) && weigh(&trial, copy, outcome, error);
    ws_result_free(trial.result);
    return is_done;
}
