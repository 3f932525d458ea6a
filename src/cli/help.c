/* The text of --help. */
#include "cli/arguments.h"
#include "command/settings/options.h"
#include "report/printer.h"

#define TEXT_COLUMN 30
#define PAGE_WIDTH 80

/* A term, and beside or below it a text that is wrapped to the page. */
static void write_entry(GString *out, const char *term, const char *text)
{
    WsPrinter printer = {out, .line_start = out->len, .width = PAGE_WIDTH};
    ws_print(&printer, WS_COLOR_PLAIN, "  %s", term);
    if (printer.column + 2 > TEXT_COLUMN)
        ws_print_end_line(&printer);
    ws_print_tab(&printer, TEXT_COLUMN);
    ws_print_wrap(&printer, text);
}

static void write_option(GString *out, const WsOption *option)
{
    g_autofree char *usage = ws_option_usage(option);
    g_autofree char *text = ws_option_describe(option);
    write_entry(out, usage, text);
}

static void write_options(GString *out, const WsCommandInfo *command)
{
    g_autoptr(GPtrArray) common = ws_strings_split(command->common, " ");
    g_string_append(out, "\nCommon options:\n");
    WS_EACH (const char, name, common)
        write_option(out, ws_option_find(name));
    const char *heading = NULL;
    for (const WsOption *option = ws_options; option->name; option++) {
        heading = option->heading ? option->heading : heading;
        if (!(option->commands & command->id) || ws_strings_contain(common, option->name))
            continue;
        if (heading)
            g_string_append_printf(out, "\n%s:\n", g_steal_pointer(&heading));
        write_option(out, option);
    }
}

static bool uses_placeholder(const WsCommandInfo *command, const char *name)
{
    for (const WsOption *option = ws_options; option->name; option++)
        if ((option->commands & command->id) && option->placeholder &&
            strstr(option->placeholder, name))
            return true;
    return false;
}

static void write_command(GString *out, const WsCommandInfo *command)
{
    g_string_append_printf(
        out, "%s.\n\nUsage:   wheelseal %s [OPTION...] %s\nExample: wheelseal %s %s\n",
        command->summary, command->name, command->operands, command->name, command->example);
    write_options(out, command);
    g_string_append(out, "\nValues:\n");
    for (const WsPlaceholder *value = ws_placeholders; value->name; value++)
        if (uses_placeholder(command, value->name))
            write_entry(out, value->name, value->meaning);
}

static void write_overview(GString *out)
{
    g_string_append(out, "Repairs, checks and reseals Python wheels.\n\n"
                         "Usage: wheelseal COMMAND [OPTION...] [ARGUMENT...]\n\nCommands:\n");
    for (const WsCommandInfo *command = ws_commands; command->name; command++) {
        g_autofree char *usage = g_strjoin(" ", command->name, command->operands, NULL);
        write_entry(out, usage, command->summary);
    }
    g_string_append(out, "\nExit status:\n");
    for (guint status = 0; ws_status_meanings[status]; status++)
        g_string_append_printf(out, "  %u  %s\n", status, ws_status_meanings[status]);
    g_string_append(
        out, "\n`wheelseal COMMAND --help` lists a command's options. They can also be set as\n"
             "WHEELSEAL_<NAME>, in wheelseal.toml, or in [tool.wheelseal] of pyproject.toml.\n");
}

void ws_help_write(GString *out, const WsCommandInfo *command)
{
    if (command)
        write_command(out, command);
    else
        write_overview(out);
}
