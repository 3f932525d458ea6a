/* The commands, as the parser, the help and the manual know them. */
#include "command/settings/options.h"
const WsCommandInfo ws_commands[] = {
    {"repair", WS_REPAIR, "WHEEL...", 1, G_MAXUINT,
     "Bundle the libraries that a wheel needs, then retag, check and reseal it",
     "dist/*.whl -w wheelhouse"},
    {"check", WS_CHECK, "FILE...", 1, G_MAXUINT,
     "Run the rules on wheels and sdists, and change nothing", "dist/* --pypi --strict"},
    {"reseal", WS_RESEAL, "WHEEL|DIR...", 1, G_MAXUINT,
     "Rewrite RECORD, with any edits to the tags, the version and the files",
     "wheelhouse/*.whl --local-version '' -w upload"},
    {"shrink", WS_SHRINK, "WHEEL...", 1, G_MAXUINT,
     "Make a wheel smaller by the steps that are named; without any, weigh each",
     "wheelhouse/*.whl --max-size 100MiB"},
    {"show", WS_SHOW, "WHEEL", 1, 1, "Explain a wheel's tag, libraries, GPU code and size",
     "wheelhouse/*.whl --format html > report.html"},
    {"diff", WS_DIFF, "OLD NEW", 2, 2, "Say what changed between two wheels",
     "dist/*.whl wheelhouse/*.whl"},
    {"rules", WS_RULES, "[RULE]", 0, 1, "List the rules, or explain one", "lib-missing"},
    {NULL},
};

char *ws_commands_describe(guint commands)
{
    GString *text = g_string_new(NULL);
    for (const WsCommandInfo *command = ws_commands; command->name; command++) {
        if (!(commands & command->id))
            continue;
        commands &= ~(guint)command->id;
        if (text->len)
            g_string_append(text, commands ? ", " : " and ");
        g_string_append(text, command->name);
    }
    return g_string_free(text, false);
}

const char *const ws_status_meanings[] = {
    "Done, and no rule reports an error",
    "A rule reports an error, an edit was refused, or diff found a difference",
    "Could not run: a wrong option, unreadable input, a failed write or a limit",
    NULL,
};
