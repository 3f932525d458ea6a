/* The commands, as the parser, the help and the manual know them. */
#include "command/settings/options.h"

const WsCommandInfo ws_commands[] = {
    {"repair", WS_REPAIR, "WHEEL...", 1, G_MAXUINT,
     "Bundle the libraries that a wheel needs, then retag, check and reseal it",
     "dist/*.whl -w wheelhouse",
     "wheel-dir plat exclude library-path replace drop strip max-size dry-run verbose"},
    {"check", WS_CHECK, "FILE...", 1, G_MAXUINT,
     "Check that wheels and sdists will install and load; change nothing", "dist/* --pypi --strict",
     "pypi strict ignore max-size exclude with format verbose"},
    {"reseal", WS_RESEAL, "WHEEL|DIR...", 1, G_MAXUINT,
     "Rewrite a wheel's RECORD, and optionally change its tags, version or files",
     "wheelhouse/*.whl --local-version '' -w upload",
     "wheel-dir in-place platform-tag set-version local-version add remove"},
    {"shrink", WS_SHRINK, "WHEEL...", 1, G_MAXUINT,
     "Make a wheel smaller; with no step named, estimate what each would save",
     "wheelhouse/*.whl --max-size 100MiB",
     "max-size wheel-dir split-debug strip dedupe cuda-arch prune-gpu compress-gpu"},
    {"show", WS_SHOW, "WHEEL", 1, 1, "Explain a wheel's tag, libraries, GPU code and size",
     "wheelhouse/*.whl --format html > report.html", "format verbose with exclude"},
    {"diff", WS_DIFF, "OLD NEW", 2, 2, "Say what changed between two wheels",
     "dist/*.whl wheelhouse/*.whl", "format verbose"},
    {"rules", WS_RULES, "[RULE]", 0, 1, "List the rules, or explain one", "lib-missing", "format"},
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

const WsPlaceholder ws_placeholders[] = {
    {"LIB", "A library's file name, SONAME or stem, such as libcublas, or a shell pattern for one"},
    {"GLOB", "A shell pattern for a whole name or path, in which * also matches slashes"},
    {"SIZE", "Bytes, or a number with KB, MB or GB (decimal) or KiB, MiB, GiB, K, M or G (binary)"},
    {"DIRS", "Folders, joined by colons"},
    {NULL},
};

const char *const ws_status_meanings[] = {
    "Done, and no rule reports an error",
    "A rule reports an error, an edit was refused, or diff found a difference",
    "Could not run: a wrong option, unreadable input, a failed write or a limit",
    NULL,
};
