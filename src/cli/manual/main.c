/* Runs during the build, and is not installed. */
#include "cli/manual/forms.h"

#include <stdio.h>

static bool compose(GString *out, const char *form, const char *path, GError **error)
{
    if (g_str_equal(form, "markdown")) {
        g_autofree char *page = NULL;
        return g_file_get_contents(path, &page, NULL, error) &&
               ws_manual_update_markdown(g_string_assign(out, page), error);
    }
    if (g_str_equal(form, "man"))
        ws_manual_write_man(out);
    else if (g_str_equal(form, "bash"))
        ws_manual_write_bash(out);
    else if (g_str_equal(form, "zsh"))
        ws_manual_write_zsh(out);
    else
        return ws_fail(error, WS_ERROR_USAGE, "there is no form \"%s\"", form);
    return true;
}

int main(int count, char **words)
{
    if (count != 3) {
        fputs("usage: wheelseal-manual man|bash|zsh|markdown FILE\n", stderr);
        return 2;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    if (compose(out, words[1], words[2], &error) &&
        g_file_set_contents(words[2], out->str, (gssize)out->len, &error))
        return 0;
    fprintf(stderr, "wheelseal-manual: %s: %s\n", words[2], error->message);
    return 2;
}
