/* usage: api_threads WHEEL...
 *
 * Repairs each wheel into out/ on a thread of its own, with options that all of them share. */
#include <wheelseal/wheelseal.h>

#include "base/work.h"

typedef struct {
    const wheelseal_options *options;
    const char *const *wheels;
} Shared;

static bool repair(guint index, void *data, GError **error)
{
    const Shared *shared = data;
    wheelseal_report *report = wheelseal_repair(shared->options, shared->wheels + index, 1);
    bool has_passed = wheelseal_report_write(report, stdout) == 0 &&
                      wheelseal_report_status(report) == WHEELSEAL_PASSED;
    wheelseal_report_free(report);
    return has_passed || ws_fail(error, WS_ERROR_REFUSED, "see the report");
}

int main(int count, const char **words)
{
    wheelseal_options *options = wheelseal_options_new();
    guint wheels = (guint)count - 1;
    bool has_passed = !wheelseal_options_set(options, "wheel-dir", "out") &&
                      ws_work_run(wheels, wheels, repair, &(Shared){options, words + 1}, NULL);
    wheelseal_options_free(options);
    return !has_passed;
}
