/* `check` over all the files of a call: each by itself, and then each against its siblings. */
#include "command/jobs.h"
#include "wheel/version.h"

/* Up to this, one thread to a file is faster than all threads on each file in turn. */
#define LARGEST_SMALL_BYTES (32 * WS_MIB)

typedef struct {
    WsJob job;
    guint64 bytes;
} Task;

typedef struct {
    GPtrArray *tasks; /* Task, largest first */
    WsWork work;
} Batch;

static void examine(WsJob *job)
{
    bool is_done = ws_command_examine(job, &job->result->error);
    g_assert(is_done || job->result->error);
    g_clear_pointer(&job->baseline, ws_wheel_free);
}

static bool examine_in_batch(guint index, void *data, GError **error G_GNUC_UNUSED)
{
    Batch *batch = data;
    Task *task = batch->tasks->pdata[index];
    examine(&task->job);
    ws_work_advance(&batch->work, task->bytes);
    return true;
}

/* --max-memory is reckoned for one wheel at a time, and the wheels of --with are shared. */
static bool may_join_batch(const Task *task)
{
    return task->bytes <= LARGEST_SMALL_BYTES && !task->job.work.max_memory &&
           task->job.settings->with->len == 0;
}

static int compare_sizes(const void *a, const void *b)
{
    return WS_COMPARE((*(const Task *const *)b)->bytes, (*(const Task *const *)a)->bytes);
}

static void examine_all(GArray *tasks, WsProgress *progress)
{
    g_autoptr(GPtrArray) small = g_ptr_array_new();
    Batch batch = {small, {G_MAXUINT, .progress = progress}};
    guint64 total_bytes = 0;
    WS_EACH_IN_ARRAY (Task, task, tasks) {
        if (tasks->len == 1 || !may_join_batch(task)) {
            examine(&task->job);
            continue;
        }
        g_ptr_array_add(small, task);
        batch.work.jobs = MIN(batch.work.jobs, task->job.work.jobs);
        total_bytes += task->bytes;
    }
    g_autoptr(WsTwins) twins = ws_twins_new();
    WS_EACH (Task, task, small) {
        task->job.twins = twins;
        task->job.work.jobs = MAX(batch.work.jobs / small->len, 1);
        task->job.work.progress = NULL;
    }
    g_ptr_array_sort(small, compare_sizes);
    ws_work_begin(&batch.work, "reading", total_bytes);
    ws_work_run(batch.work.jobs, small->len, examine_in_batch, &batch, NULL);
}

/* A recipe may give each wheel a baseline of its own, and the last release is all of them. NULL if
 * none has one. */
static GPtrArray *gather_baseline(const GPtrArray *jobs, const char *project)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(ws_hash_text, g_str_equal);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    WS_EACH (const WsJob, job, jobs)
        WS_EACH (WsReleaseFile, old, job->baseline_files)
            if (g_hash_table_add(seen, old->file_name) &&
                ws_projects_equal(old->name->project, project))
                g_ptr_array_add(files, old);
    return g_hash_table_size(seen) > 0 ? g_steal_pointer(&files) : NULL;
}

static void compare_project(void *project, void *jobs, void *data G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    WS_EACH (const WsJob, job, (GPtrArray *)jobs)
        g_ptr_array_add(files, job->file);
    g_autoptr(GPtrArray) baseline = gather_baseline(jobs, project);
    g_auto(WsRelease) release = ws_release_gather(files, baseline);
    WS_EACH (const WsJob, job, (GPtrArray *)jobs) {
        WsAuditInput input = {
            .options = &job->settings->check, .file = job->file, .release = &release};
        g_autoptr(WsAudit) audit = ws_audit_run(ws_rules, &input, NULL);
        ws_findings_merge(job->result->findings, audit->findings);
        job->result->waived += audit->waived;
    }
}

static void compare_all(GArray *tasks)
{
    g_autoptr(GHashTable) by_project = ws_index_new();
    WS_EACH_IN_ARRAY (Task, task, tasks) {
        if (!task->job.file)
            continue;
        g_autofree char *project = ws_project_normalize(task->job.file->name->project);
        ws_index_add(by_project, project, &task->job);
    }
    g_hash_table_foreach(by_project, compare_project, NULL);
}

static void clear_task(void *task)
{
    ws_job_clear(&((Task *)task)->job);
}

void ws_check_release(WsSession *session, const GPtrArray *settings, const GPtrArray *results)
{
    g_autoptr(GArray) tasks = ws_array_new(sizeof(Task), clear_task);
    WS_EACH (WsResult, result, results) {
        if (result->error || result->is_passed_over)
            continue;
        struct stat status;
        Task task = {ws_job_start(WS_CHECK, session, settings->pdata[result_index], result),
                     stat(result->path, &status) == 0 ? (guint64)status.st_size : 0};
        g_array_append_val(tasks, task);
    }
    examine_all(tasks, session->progress);
    compare_all(tasks);
}
