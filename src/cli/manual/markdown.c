#include "cli/manual/forms.h"

#define MARKER                                                                        \
    "<!-- The rest is written from src/command/settings/options.c: build the target " \
    "docs-options. -->\n"

bool ws_manual_update_markdown(GString *page, GError **error)
{
    const char *marker = strstr(page->str, MARKER);
    if (!marker)
        return ws_fail(error, WS_ERROR_USAGE, "it lacks the line %s", MARKER);
    g_string_truncate(page, (gsize)(marker - page->str) + strlen(MARKER));
    for (const WsOption *option = ws_options; option->name; option++) {
        if (option->heading)
            g_string_append_printf(page,
                                   "\n### %s\n\n| Option | Commands | Meaning |\n|---|---|---|\n",
                                   option->heading);
        g_autofree char *usage = ws_option_usage(option);
        g_autofree char *commands = ws_commands_describe(option->commands);
        g_autofree char *description = ws_option_describe(option);
        g_autoptr(GString) term = g_string_new(usage);
        g_autoptr(GString) text = g_string_new(description);
        g_string_replace(term, "|", "\\|", 0);
        g_string_replace(text, "<", "\\<", 0);
        g_string_append_printf(page, "| `%s` | %s | %s |\n", term->str,
                               option->commands == WS_EVERY_COMMAND ? "all" : commands, text->str);
    }
    return true;
}
