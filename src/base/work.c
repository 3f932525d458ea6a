#include "base/work.h"

#include <sched.h>

/* Upper estimates, measured on torch wheels and on one with 200,000 members. */
#define BASE_MEMORY (72 * WS_MIB)
#define MEMORY_PER_MEMBER WS_KIB
#define MEMORY_PER_JOB (24 * WS_MIB)

typedef struct {
    WsTaskFunc task;
    void *data;
    guint count;
    pthread_mutex_t lock;
    guint next;
    guint failed_index;
    GError *failure;
} Queue;

static void *drain(void *pointer)
{
    Queue *queue = pointer;
    pthread_mutex_lock(&queue->lock);
    while (!queue->failure && queue->next < queue->count) {
        guint index = queue->next++;
        g_autoptr(GError) failure = NULL;
        pthread_mutex_unlock(&queue->lock);
        bool succeeded = queue->task(index, queue->data, &failure);
        g_assert(succeeded || failure); /* else the run would pass for a success */
        pthread_mutex_lock(&queue->lock);
        if (!succeeded && (!queue->failure || index < queue->failed_index)) {
            g_clear_error(&queue->failure);
            queue->failure = g_steal_pointer(&failure);
            queue->failed_index = index;
        }
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

bool ws_work_run(guint jobs, guint count, WsTaskFunc task, void *data, GError **error)
{
    Queue queue = {.task = task, .data = data, .count = count, .lock = PTHREAD_MUTEX_INITIALIZER};
    guint wanted = MAX(MIN(jobs, count), 1) - 1;
    g_autofree pthread_t *helpers = g_new(pthread_t, wanted);
    guint started = 0;
    /* A thread that cannot be had only makes the work slower. */
    while (started < wanted && pthread_create(&helpers[started], NULL, drain, &queue) == 0)
        started++;
    drain(&queue);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return !queue.failure || ws_fail_with(error, &queue.failure);
}

bool ws_work_fit_memory(WsWork *work, guint64 member_count, GError **error)
{
    if (work->max_memory == 0)
        return true;
    guint64 fixed = BASE_MEMORY + member_count * MEMORY_PER_MEMBER;
    if (work->max_memory < fixed + MEMORY_PER_JOB)
        return ws_fail(error, WS_ERROR_LIMIT,
                       "even one job needs %" G_GUINT64_FORMAT " bytes of memory, and --max-memory "
                       "allows %" G_GUINT64_FORMAT "; raise it",
                       fixed + MEMORY_PER_JOB, work->max_memory);
    work->jobs = (guint)MIN(work->jobs, (work->max_memory - fixed) / MEMORY_PER_JOB);
    return true;
}

void ws_work_begin(const WsWork *work, const char *stage, guint64 total_bytes)
{
    if (!work->progress)
        return;
    work->progress->stage = stage;
    work->progress->done = 0;
    work->progress->total = total_bytes;
}

void ws_work_advance(const WsWork *work, guint64 bytes)
{
    WsProgress *progress = work->progress;
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->done = MIN(progress->done + bytes, progress->total);
    progress->notify(progress->stage, progress->done, progress->total, progress->data);
    pthread_mutex_unlock(&progress->lock);
}

static char *read_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* cgroup v2 has both numbers in one file, and v1 a file for each. "max" and -1 mean no quota. */
static guint read_quota(const char *group, bool is_v2)
{
    g_autofree char *first = read_file(group, is_v2 ? "cpu.max" : "cpu.cfs_quota_us");
    g_autofree char *second = is_v2 ? NULL : read_file(group, "cpu.cfs_period_us");
    char *rest = NULL;
    gint64 quota = g_ascii_strtoll(first, &rest, 10);
    gint64 period = g_ascii_strtoll(is_v2 ? rest : second, NULL, 10);
    return quota > 0 && period > 0 ? (guint)MIN((quota - 1) / period + 1, G_MAXUINT) : G_MAXUINT;
}

guint ws_cgroup_cpus(const char *membership, const char *mount)
{
    guint least = G_MAXUINT;
    g_autoptr(GPtrArray) lines = ws_strings_split(membership, "\n");
    WS_EACH (const char, line, lines) {
        g_auto(GStrv) fields = g_strsplit(line, ":", 3); /* id, controllers, group */
        if (g_strv_length(fields) != 3)
            continue;
        bool is_v2 = !*fields[1];
        if (!is_v2 && !ws_text_matches("(.*,)?cpu(,.*)?", fields[1]))
            continue;
        /* The quota of every group above counts too. In a container only the topmost is seen. */
        for (char *end = strchr(fields[2], '\0'); end; end = strrchr(fields[2], '/')) {
            *end = '\0';
            g_autofree char *folder = g_build_filename(mount, is_v2 ? "" : "cpu", fields[2], NULL);
            guint quota = read_quota(folder, is_v2);
            least = MIN(least, quota);
        }
    }
    return least;
}

guint ws_usable_cpus(void)
{
    cpu_set_t allowed;
    guint cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (guint)CPU_COUNT(&allowed)
                                                                     : g_get_num_processors();
    g_autofree char *membership = read_file("/proc/self", "cgroup");
    guint quota = ws_cgroup_cpus(membership, "/sys/fs/cgroup");
    return MIN(cpus, quota);
}
