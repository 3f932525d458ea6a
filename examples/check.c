/* Holds wheels to a size budget and to PyPI's rules, through the library.
 *
 *     cc check.c $(pkg-config --cflags --libs wheelseal) -o check
 *     ./check wheelhouse/demo-1.0-py3-none-any.whl
 */
#include <wheelseal/wheelseal.h>

int main(int count, const char **words)
{
    wheelseal_options *options = wheelseal_options_new();
    const char *complaint = wheelseal_options_set(options, "max-size", "60MB");
    if (!complaint)
        complaint = wheelseal_options_set(options, "pypi", "true");
    if (complaint) {
        fprintf(stderr, "%s\n", complaint);
        wheelseal_options_free(options);
        return WHEELSEAL_NOT_RUN;
    }

    wheelseal_report *report = wheelseal_check(options, words + 1, (size_t)count - 1);
    wheelseal_status status = wheelseal_report_status(report);
    if (wheelseal_report_write(report, stdout) != 0)
        status = WHEELSEAL_NOT_RUN;
    wheelseal_report_free(report);
    wheelseal_options_free(options);
    return (int)status;
}
