#include "base/tempfile.h"
#include "check/table.h"
#include "cli/arguments.h"
#include "cli/progress.h"
#include "command/run.h"

#include <fcntl.h>
#include <malloc.h>
#include <openssl/crypto.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    WsReportStyle style;
    WsBar bar;
    GString *pending;    /* for stdout */
    GError *write_error; /* the first; the work goes on without its report */
} Console;

static void prepare_process(void)
{
    /* Else libzip has the C library look at /etc/localtime again for every member. */
    g_setenv("TZ", "UTC0", true);
    /* Only hashes are used, and the host's configuration has no say in those. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL);
    /* Buffers of megabytes come and go all the time, and fresh pages cost more than copying. */
    mallopt(M_MMAP_THRESHOLD, WS_LARGEST_CONTENT_IN_MEMORY);
    mallopt(M_TRIM_THRESHOLD, 2 * WS_LARGEST_CONTENT_IN_MEMORY);
    /* A failed write is to be an error with a message, and not a silent death. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if the caller ignored it, strip's status would be lost */
    /* A closed stream's number must not go to a wheel, which would then receive the report. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_RDONLY);
}

static void flush(Console *console)
{
    GString *text = console->pending;
    if (!console->write_error &&
        (fwrite(text->str, 1, text->len, stdout) < text->len || fflush(stdout) != 0))
        ws_set_errno_error(&console->write_error, "cannot write to standard output");
    g_string_truncate(text, 0);
}

static WsStatus complain(const char *path, const GError *error)
{
    g_autofree char *line = ws_error_line(path, error);
    fputs(line, stderr);
    return WS_STATUS_NOT_RUN;
}

static void print_result(const WsResult *result, void *data)
{
    Console *console = data;
    ws_bar_erase(&console->bar);
    ws_report_result(console->pending, &console->style, result);
    flush(console);
    if (result->error)
        complain(result->path, result->error);
}

static WsStatus run_command(Console *console, const WsArguments *arguments, GError **error)
{
    WsCommand command = arguments->command->id;
    g_auto(WsConfig) config = {
        .recipe = arguments->own->config ? ws_recipe_read(arguments->own->config, environ, error)
                                         : ws_recipe_find(environ, error),
        .environment = ws_layer_from_environment(environ),
        .stray_variables = ws_environment_find_strays(environ),
        .flags = g_ptr_array_ref(arguments->flags),
    };
    g_autoptr(WsSettings) settings =
        config.recipe ? ws_config_for_run(&config, command, error) : NULL;
    if (!settings)
        return WS_STATUS_NOT_RUN;
    const char *no_color = g_getenv("NO_COLOR");
    bool suits_color = ws_is_terminal(STDOUT_FILENO) && !(no_color && *no_color);
    console->style = ws_style_of(command, settings, suits_color);
    const GPtrArray *operands = arguments->operands;
    if (command == WS_RULES) {
        const WsRule *rule = operands->len ? ws_rule_find(operands->pdata[0], error) : NULL;
        if (operands->len && !rule)
            return WS_STATUS_NOT_RUN;
        ws_report_rules(console->pending, &console->style, rule);
        return WS_STATUS_PASSED;
    }
    WsProgress *progress = settings->quiet ? NULL : ws_bar_start(&console->bar);
    WsObserver observer = {progress, print_result, console};
    g_autoptr(GPtrArray) results = ws_run(command, &config, operands, &observer, error);
    if (!results)
        return WS_STATUS_NOT_RUN;
    ws_report_finish(console->pending, &console->style, results);
    return ws_append_job_summary(settings, &console->style, results, error)
               ? ws_results_status(results)
               : WS_STATUS_NOT_RUN;
}

static WsStatus obey(Console *console, char **words, GError **error)
{
    g_auto(WsArguments) arguments = {0};
    if (!ws_arguments_parse(words, &arguments, error))
        return WS_STATUS_NOT_RUN;
    if (arguments.own->help)
        ws_help_write(console->pending, arguments.command);
    else if (arguments.own->version)
        g_string_append(console->pending, "wheelseal " WS_VERSION "\n");
    else
        return run_command(console, &arguments, error);
    return WS_STATUS_PASSED;
}

int main(int count, char **words)
{
    prepare_process();
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    Console console = {.pending = pending};
    WsStatus status = obey(&console, words + (count > 0), &error);
    flush(&console);
    if (error)
        status = complain("", error);
    if (console.write_error)
        status = complain("", console.write_error);
    g_clear_error(&console.write_error);
    return (int)status;
}
