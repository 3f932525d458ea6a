/* usage: api COMMAND [NAME=VALUE | NAME!]... -- PATH...
 *
 * Runs a command through the public API alone. NAME! restores a default. */
#include <wheelseal/wheelseal.h>

#include <string.h>

static wheelseal_report *run(const char *command, const wheelseal_options *options,
                             const char *const *paths, size_t count)
{
    if (strcmp(command, "repair") == 0)
        return wheelseal_repair(options, paths, count);
    if (strcmp(command, "shrink") == 0)
        return wheelseal_shrink(options, paths, count);
    if (strcmp(command, "reseal") == 0)
        return wheelseal_reseal(options, paths, count);
    if (strcmp(command, "show") == 0)
        return wheelseal_show(options, paths[0]);
    if (strcmp(command, "diff") == 0)
        return wheelseal_diff(options, paths[0], paths[1]);
    return wheelseal_check(options, paths, count);
}

int main(int count, char **words)
{
    wheelseal_options *options = NULL;
    int next = 2;
    for (; strcmp(words[next], "--") != 0; next++) {
        char *mark = strpbrk(words[next], "=!");
        const char *value = *mark == '=' ? mark + 1 : NULL;
        *mark = '\0';
        options = options ? options : wheelseal_options_new();
        const char *complaint = wheelseal_options_set(options, words[next], value);
        if (complaint)
            fprintf(stderr, "%s\n", complaint);
    }
    next++;
    wheelseal_report *report =
        run(words[1], options, (const char *const *)words + next, (size_t)(count - next));
    wheelseal_options_free(options);
    if (wheelseal_report_write(report, stdout) != 0)
        perror(wheelseal_version());
    wheelseal_status status = wheelseal_report_status(report);
    wheelseal_report_free(report);
    return (int)status;
}
