#include "base/work.h"
#include "unit/unit.h"

#include <sched.h>

static void write_file(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}

TEST(the_least_quota_above_the_process_counts)
{
    write_file("groups/jobs/one/cpu.max", "max 100000\n");
    assert_int_equal(ws_cgroup_cpus("0::/jobs/one\n", "groups"), G_MAXUINT);
    write_file("groups/jobs/cpu.max", "250000 100000\n");
    assert_int_equal(ws_cgroup_cpus("0::/jobs/one\n", "groups"), 3);
    write_file("groups/cpu.max", "50000 100000\n");
    assert_int_equal(ws_cgroup_cpus("0::/jobs/one\n", "groups"), 1);
    assert_int_equal(ws_cgroup_cpus("0::/\n", "groups"), 1);
}

TEST(version_1_has_two_files)
{
    const char *membership = "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n";
    write_file("groups/cpu/cpu.cfs_period_us", "100000\n");
    write_file("groups/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(ws_cgroup_cpus(membership, "groups"), G_MAXUINT);
    write_file("groups/cpu/cpu.cfs_quota_us", "400000\n");
    assert_int_equal(ws_cgroup_cpus(membership, "groups"), 4);
}

TEST(the_affinity_counts)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(ws_usable_cpus(), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_folder(the_least_quota_above_the_process_counts),
        test_in_folder(version_1_has_two_files),
        cmocka_unit_test(the_affinity_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
