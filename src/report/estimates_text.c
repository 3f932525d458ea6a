/* The estimates of `shrink`, as text. */
#include "report/facts.h"

#define SIZE_COLUMNS 10
#define STEP_COLUMN (3 * (2 + SIZE_COLUMNS) + 2)

/* As a shell must be given it. */
static char *quote(const char *word)
{
    return ws_text_matches("[\\w.,+/=:@%-]+", word) ? g_strdup(word) : g_shell_quote(word);
}

/* Each is an option with its value, or an operand. */
static GPtrArray *list_phrases(const json_t *arguments)
{
    GPtrArray *phrases = ws_strings_new();
    WS_EACH_IN_JSON (argument, arguments) {
        g_autofree char *word = quote(json_string_value(argument));
        g_autofree char *option = *word != '-' && phrases->len > 0
                                      ? g_ptr_array_steal_index(phrases, phrases->len - 1)
                                      : NULL;
        ws_strings_add(phrases, "%s%s%s", option ? option : "", option ? " " : "", word);
    }
    return phrases;
}

/* `ending` closes a line that another follows. */
static void write_arguments(WsPrinter *printer, const json_t *arguments, guint margin,
                            const char *ending)
{
    g_autoptr(GPtrArray) phrases = list_phrases(arguments);
    WS_EACH (const char, phrase, phrases) {
        if (printer->column > margin &&
            printer->column + 1 + strlen(phrase) + strlen(ending) > printer->width)
            ws_print_line(printer, WS_COLOR_PLAIN, "%s", ending);
        if (printer->column != margin)
            ws_print_tab(printer, margin);
        ws_print(printer, WS_COLOR_BOLD, "%s", phrase);
    }
    ws_print_end_line(printer);
}

static void write_size(WsPrinter *printer, guint64 bytes)
{
    ws_print(printer, WS_COLOR_PLAIN, "  %*s", SIZE_COLUMNS, ws_size_brief(bytes).text);
}

static void write_step(WsPrinter *printer, const json_t *step)
{
    const char *obstacle = ws_fact_text_or_null(step, obstacle);
    if (obstacle) {
        ws_print(printer, WS_COLOR_YELLOW, "  not possible");
    } else {
        write_size(printer, ws_fact_count(step, saving));
        write_size(printer, ws_fact_count(step, size));
        write_size(printer, ws_fact_count(step, unpacked_saving));
    }
    ws_print_tab(printer, STEP_COLUMN);
    write_arguments(printer, ws_fact(step, arguments), STEP_COLUMN, "");
    ws_print_tab(printer, STEP_COLUMN);
    ws_print_flow(printer, WS_COLOR_FAINT, obstacle ? obstacle : ws_fact_text(step, cost),
                  STEP_COLUMN);
    ws_print_end_line(printer);
}

static void write_steps(WsPrinter *printer, const json_t *steps)
{
    ws_print_heading(printer, "Steps, each on its own; the least harmful first");
    ws_print_line(printer, WS_COLOR_FAINT, "  %*s  %*s  %*s", SIZE_COLUMNS, "saves", SIZE_COLUMNS,
                  "leaves", SIZE_COLUMNS, "saves disk");
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    WS_EACH_IN_JSON (step, steps) {
        if (ws_fact_or_null(step, obstacle) || ws_fact_count(step, saving) > 0)
            write_step(printer, step);
        else
            g_ptr_array_add(idle,
                            (char *)json_string_value(json_array_get(ws_fact(step, arguments), 0)));
    }
    ws_strings_remove_repeats(idle);
    if (idle->len == 0)
        return;
    ws_print(printer, WS_COLOR_PLAIN, "  Nothing is saved by ");
    ws_print_list(printer, idle, G_MAXUINT);
}

static void write_command(WsPrinter *printer, const json_t *command)
{
    g_autofree char *title = g_strdup_printf("The least harmful command that fits leaves %s",
                                             ws_size_brief(ws_fact_count(command, size)).text);
    ws_print_heading(printer, title);
    ws_print(printer, WS_COLOR_BOLD, "  wheelseal shrink");
    write_arguments(printer, ws_fact(command, arguments), 6, " \\");
}

static void write_weights(WsPrinter *printer, const json_t *estimates)
{
    guint64 size = ws_fact_count(estimates, size);
    ws_print(printer, WS_COLOR_PLAIN, "  has %s", ws_size_exact(size).text);
    if (ws_fact_or_null(estimates, limit)) {
        guint64 limit = ws_fact_count(estimates, limit);
        ws_print(printer, WS_COLOR_PLAIN, ", which is %s%s the limit of %s",
                 size > limit ? ws_size_brief(size - limit).text : "",
                 size > limit ? " over" : "within", ws_size_brief(limit).text);
    }
    ws_print_end_line(printer);
    ws_print_heading(printer, "Largest folders, compressed");
    WS_EACH_IN_JSON (folder, ws_fact(estimates, folders)) {
        write_size(printer, ws_fact_count(folder, size));
        ws_print(printer, WS_COLOR_PLAIN, "  ");
        ws_print_flow(printer, WS_COLOR_PLAIN, ws_fact_text(folder, name), printer->column);
        ws_print_end_line(printer);
    }
    write_steps(printer, ws_fact(estimates, steps));
}

void ws_write_estimates(WsPrinter *printer, const json_t *estimates)
{
    if (!printer->style.quiet)
        write_weights(printer, estimates);
    if (ws_fact_or_null(estimates, command))
        write_command(printer, ws_fact(estimates, command));
}
