#include "cli/manual/forms.h"

static void write_escaped(GString *out, const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\\", "\\e", 0);
    g_string_replace(line, "-", "\\-", 0);
    g_string_replace(line, "'", "\\(aq", 0);
    g_string_append_printf(out, "%s%s", *text == '.' ? "\\&" : "", line->str);
}

static void write_entry(GString *out, const char *term, const char *text)
{
    g_string_append(out, ".TP\n\\fB");
    write_escaped(out, term);
    g_string_append(out, "\\fR\n");
    write_escaped(out, text);
    g_string_append(out, ".\n");
}

static void write_options(GString *out)
{
    g_string_append(out, ".SH OPTIONS\n");
    for (const WsPlaceholder *value = ws_placeholders; value->name; value++)
        write_entry(out, value->name, value->meaning);
    for (const WsOption *option = ws_options; option->name; option++) {
        if (option->heading)
            g_string_append_printf(out, ".SS %s\n", option->heading);
        g_autofree char *usage = ws_option_usage(option);
        g_autofree char *description = ws_option_describe(option);
        g_autofree char *commands = ws_commands_describe(option->commands);
        g_autofree char *text = g_strconcat(description, ".\nFor ", commands, NULL);
        write_entry(out, usage, option->commands == WS_EVERY_COMMAND ? description : text);
    }
}

void ws_manual_write_man(GString *out)
{
    g_string_append(
        out, ".TH WHEELSEAL 1 \"\" \"wheelseal " WS_VERSION "\"\n"
             ".SH NAME\n"
             "wheelseal \\- repair, check and reseal Python wheels\n"
             ".SH SYNOPSIS\n"
             "\\fBwheelseal\\fR \\fICOMMAND\\fR [\\fIOPTION\\fR...] [\\fIARGUMENT\\fR...]\n"
             ".SH DESCRIPTION\n"
             "wheelseal puts the right shared libraries into a built wheel, checks that the\n"
             "result will install and load, holds it to its size budgets and rewrites RECORD.\n"
             "It never runs code from the wheel, so it can work on another machine's wheels.\n"
             "Reports go to standard output, and errors to standard error.\n"
             ".SH COMMANDS\n");
    for (const WsCommandInfo *command = ws_commands; command->name; command++) {
        g_autofree char *usage = g_strjoin(" ", command->name, command->operands, NULL);
        write_entry(out, usage, command->summary);
    }
    write_options(out);
    g_string_append(out, ".SH RULES\n");
    for (const WsRule *const *rule = ws_rules; *rule; rule++)
        write_entry(out, (*rule)->id, (*rule)->summary);
    g_string_append(out,
                    ".SH ENVIRONMENT\n"
                    "An option can be set as WHEELSEAL_ and its name, such as WHEELSEAL_MAX_SIZE.\n"
                    "Flags beat the environment, which beats the recipe.\n"
                    "Repeatable options add up instead.\n"
                    ".SH FILES\n");
    write_entry(out, "wheelseal.toml",
                "The working directory's recipe, whose keys are the options' long names");
    write_entry(out, "pyproject.toml", "Its [tool.wheelseal] table, if there is no wheelseal.toml");
    g_string_append(out, ".SH EXIT STATUS\n");
    for (guint status = 0; ws_status_meanings[status]; status++)
        g_string_append_printf(out, ".TP\n.B %u\n%s.\n", status, ws_status_meanings[status]);
    g_string_append(out, ".SH EXAMPLES\n.nf\n");
    for (const WsCommandInfo *command = ws_commands; command->name; command++) {
        g_autofree char *line =
            g_strdup_printf("wheelseal %s %s\n", command->name, command->example);
        write_escaped(out, line);
    }
    g_string_append(out, ".fi\n");
}
