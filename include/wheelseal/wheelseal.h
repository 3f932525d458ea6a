/* libwheelseal: repairs, checks and reseals Python wheels.
 *
 * Each function does what the command of its name does; see wheelseal(1). The library prints
 * nothing, and takes no setting from the environment or the working directory. It aborts if memory
 * runs out. Calls may run at once in several threads, and may share options that nobody is
 * changing. The library never forks: it starts strip and rpm with posix_spawn(). Link with
 * `pkg-config --cflags --libs wheelseal`. */
#ifndef WHEELSEAL_H
#define WHEELSEAL_H

#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef struct wheelseal_options wheelseal_options;
typedef struct wheelseal_report wheelseal_report;

/* The program's exit statuses. */
typedef enum {
    WHEELSEAL_PASSED = 0,
    WHEELSEAL_FAILED = 1, /* an error finding, a refused edit, or for a diff a difference */
    WHEELSEAL_NOT_RUN = 2 /* options that make no sense, unreadable input or an I/O failure */
} wheelseal_status;

/* Such as "1.2.3". */
const char *wheelseal_version(void);

wheelseal_options *wheelseal_options_new(void);

/* Sets the option whose flag is --`name`, or adds to it if it can be repeated. One that takes no
 * value is set to "true" or "false". A NULL `value` restores the default. "config" reads a recipe
 * at once, with the process's environment for its ${VARIABLES}; other options beat it. A command
 * ignores the options that are not its own.
 *
 * Returns NULL, or a message that says why nothing was set. It lasts until `options` is next set or
 * freed. */
const char *wheelseal_options_set(wheelseal_options *options, const char *name, const char *value);

/* Accepts NULL. */
void wheelseal_options_free(wheelseal_options *options);

/* These always return a report, which the caller frees. `options` may be NULL for the defaults. A
 * path may have wildcards. Every wheel is tried, whatever becomes of the others. */
wheelseal_report *wheelseal_repair(const wheelseal_options *options, const char *const *wheels,
                                   size_t count);
wheelseal_report *wheelseal_check(const wheelseal_options *options, const char *const *wheels,
                                  size_t count);
wheelseal_report *wheelseal_reseal(const wheelseal_options *options, const char *const *wheels,
                                   size_t count);
wheelseal_report *wheelseal_shrink(const wheelseal_options *options, const char *const *wheels,
                                   size_t count);
wheelseal_report *wheelseal_show(const wheelseal_options *options, const char *wheel);
wheelseal_report *wheelseal_diff(const wheelseal_options *options, const char *old_wheel,
                                 const char *new_wheel);

/* The highest among the report's wheels. */
wheelseal_status wheelseal_report_status(const wheelseal_report *report);

/* Writes the report in the form that the "format" option had, errors included, and flushes the
 * stream. It has colour only if "color" was "always". For "github" it also appends to the file
 * of "job-summary". Returns 0, or -1 with errno set. */
int wheelseal_report_write(const wheelseal_report *report, FILE *stream);

/* Accepts NULL. */
void wheelseal_report_free(wheelseal_report *report);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
