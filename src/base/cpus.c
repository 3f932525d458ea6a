#include "base/cpus.h"

#include "base/list.h"

#include <sched.h>
#include <string.h>

static char *read_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* cgroup v2 has both numbers in one file, and v1 has a file for each. "max" and -1 mean no quota.
 */
static guint read_quota(const char *group, bool is_v2)
{
    g_autofree char *first = read_file(group, is_v2 ? "cpu.max" : "cpu.cfs_quota_us");
    g_autofree char *second = is_v2 ? NULL : read_file(group, "cpu.cfs_period_us");
    char *rest = NULL;
    gint64 quota = g_ascii_strtoll(first, &rest, 10);
    gint64 period = g_ascii_strtoll(is_v2 ? rest : second, NULL, 10);
    return quota > 0 && period > 0 ? (guint)MIN((quota - 1) / period + 1, G_MAXUINT) : G_MAXUINT;
}

/* The quota of every group above counts too. In a container only the topmost is to be seen. */
static guint least_quota(const char *mount, char *group, bool is_v2)
{
    guint least = G_MAXUINT;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        g_autofree char *folder = g_build_filename(mount, is_v2 ? "" : "cpu", group, NULL);
        guint quota = read_quota(folder, is_v2);
        least = MIN(least, quota);
    }
    return least;
}

guint ws_cgroup_cpus(const char *membership, const char *mount)
{
    guint least = G_MAXUINT;
    g_autoptr(GPtrArray) lines = ws_strings_split(membership, "\n");
    WS_EACH (const char, line, lines) {
        g_auto(GStrv) fields = g_strsplit(line, ":", 3); /* id, controllers, group */
        if (g_strv_length(fields) != 3)
            continue;
        g_autoptr(GPtrArray) controllers = ws_strings_split(fields[1], ",");
        bool is_v2 = !*fields[1];
        guint quota = is_v2 || ws_strings_contain(controllers, "cpu")
                          ? least_quota(mount, fields[2], is_v2)
                          : G_MAXUINT;
        least = MIN(least, quota);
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
