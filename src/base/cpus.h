/* How many threads are worth starting. */
#pragma once

#include <glib.h>

/* The CPUs that the process may run on, or its cgroup's quota if that is less. */
guint ws_usable_cpus(void);

/* The quota alone, in whole CPUs, or G_MAXUINT. `membership` is the text of /proc/self/cgroup, and
 * `mount` is where the groups are. */
guint ws_cgroup_cpus(const char *membership, const char *mount);
