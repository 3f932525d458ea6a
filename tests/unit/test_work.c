#include "base/limits.h"
#include "base/work.h"
#include "unit/unit.h"

#define TASKS 500

typedef struct {
    guint runs[TASKS];
    guint first_to_fail;
    WsWork work;
} Tally;

static bool count_run(guint index, void *data, GError **error)
{
    Tally *tally = data;
    tally->runs[index]++;
    ws_work_advance(&tally->work, 1);
    return index < tally->first_to_fail || ws_fail(error, WS_ERROR_REFUSED, "task %u.", index);
}

TEST(each_task_runs_once)
{
    for (guint jobs = 0; jobs <= 4; jobs++) {
        Tally tally = {.first_to_fail = TASKS};
        assert_true(ws_work_run(jobs, 0, count_run, &tally, NULL));
        assert_true(ws_work_run(jobs, TASKS, count_run, &tally, NULL));
        for (guint i = 0; i < TASKS; i++)
            assert_int_equal(tally.runs[i], 1);
    }
}

TEST(a_failure_stops_the_queue)
{
    for (guint jobs = 1; jobs <= 4; jobs++) {
        Tally tally = {.first_to_fail = 100};
        GError *error = NULL;
        assert_false(ws_work_run(jobs, TASKS, count_run, &tally, &error));
        assert_failure(&error, WS_ERROR_REFUSED, "task 100.");
        assert_int_equal(tally.runs[100 + jobs], 0);
    }
}

static bool fail_together(guint index, void *barrier, GError **error)
{
    pthread_barrier_wait(barrier);
    return ws_fail(error, WS_ERROR_REFUSED, "task %u.", index);
}

TEST(tasks_overlap_and_the_first_error_wins)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 4);
    for (int round = 0; round < 20; round++) {
        GError *error = NULL;
        assert_false(ws_work_run(4, 4, fail_together, &barrier, &error));
        assert_failure(&error, WS_ERROR_REFUSED, "task 0.");
    }
    pthread_barrier_destroy(&barrier);
}

static void note_progress(const char *stage, guint64 done, guint64 total, void *log)
{
    g_string_append_printf(log, "%s %u/%u;", stage, (guint)done, (guint)total);
}

TEST(progress_rises_to_its_total)
{
    GString *log = g_string_new(NULL);
    WsProgress progress = {note_progress, log, PTHREAD_MUTEX_INITIALIZER};
    Tally tally = {.first_to_fail = TASKS, .work = {.progress = &progress}};
    ws_work_begin(&tally.work, "a", 3);
    assert_true(ws_work_run(4, 4, count_run, &tally, NULL));
    ws_work_begin(&tally.work, "b", 9);
    ws_work_advance(&tally.work, 2);
    assert_text(g_string_free(log, false), "a 1/3;a 2/3;a 3/3;a 3/3;b 2/9;");
}

static guint jobs_within(guint64 max_memory, guint64 member_count)
{
    WsWork work = {.jobs = 64, .max_memory = max_memory};
    assert_true(ws_work_fit_memory(&work, member_count, NULL));
    return work.jobs;
}

TEST(a_memory_limit_lowers_the_jobs)
{
    assert_int_equal(jobs_within(0, 1000), 64);
    assert_int_equal(jobs_within(64 * WS_GIB, 1000), 64);
    assert_in_range(jobs_within(512 * WS_MIB, 1000), 2, 63);
    assert_true(jobs_within(512 * WS_MIB, 200000) < jobs_within(512 * WS_MIB, 1000));
}

TEST(a_refusal_states_the_memory_that_would_do)
{
    GError *error = NULL;
    assert_false(ws_work_fit_memory(&(WsWork){.jobs = 2, .max_memory = 1}, 10, &error));
    guint64 needed = g_ascii_strtoull(strpbrk(error->message, "123456789"), NULL, 10);
    assert_failure(&error, WS_ERROR_LIMIT, "even one job needs");
    assert_int_equal(jobs_within(needed, 10), 1);
    assert_false(ws_work_fit_memory(&(WsWork){.jobs = 2, .max_memory = needed - 1}, 10, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_task_runs_once),
        cmocka_unit_test(a_failure_stops_the_queue),
        cmocka_unit_test(tasks_overlap_and_the_first_error_wins),
        cmocka_unit_test(progress_rises_to_its_total),
        cmocka_unit_test(a_memory_limit_lowers_the_jobs),
        cmocka_unit_test(a_refusal_states_the_memory_that_would_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
