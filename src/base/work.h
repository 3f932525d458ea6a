/* How work is carried out: on how many threads, with which scratch folder, and who is told.
 * Locks are pthread's throughout the project, because ThreadSanitizer cannot see GLib's. */
#pragma once

#include "base/base.h"

#include <pthread.h>

/* GLib uses posix_spawn() only if it need not close descriptors, change folder or reap an
 * asynchronous child. Otherwise it forks, which a library must not do to its host. */
#define WS_SPAWN_FLAGS \
    (G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_CLOEXEC_PIPES)

/* Called from any thread, one call at a time. */
typedef void (*WsProgressFunc)(const char *stage, guint64 done, guint64 total, void *data);

typedef struct {
    WsProgressFunc notify;
    void *data;
    pthread_mutex_t lock;
    const char *stage;
    guint64 done;
    guint64 total;
} WsProgress;

typedef struct {
    guint jobs;
    guint64 max_memory; /* 0 for no limit */
    const char *temp_dir;
    WsProgress *progress; /* may be NULL */
} WsWork;

typedef bool (*WsTaskFunc)(guint index, void *data, GError **error);

/* Runs tasks 0 to count - 1 on at most `jobs` threads, the caller's among them. Tasks start in
 * order and none starts after a failure; the error is that of the lowest index, so it does not
 * depend on timing. */
bool ws_work_run(guint jobs, guint count, WsTaskFunc task, void *data, GError **error);

/* Lowers work->jobs until the work on a wheel of this many members fits work->max_memory. */
bool ws_work_fit_memory(WsWork *work, guint64 member_count, GError **error);

/* `stage` must be a literal. */
void ws_work_begin(const WsWork *work, const char *stage, guint64 total_bytes);
void ws_work_advance(const WsWork *work, guint64 bytes);

/* The CPUs that the process may run on, or its cgroup's quota if that is less. */
guint ws_usable_cpus(void);

/* The quota alone, in whole CPUs, or G_MAXUINT. `membership` is the text of /proc/self/cgroup, and
 * `mount` is where the groups are. */
guint ws_cgroup_cpus(const char *membership, const char *mount);
