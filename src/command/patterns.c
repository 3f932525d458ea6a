/* Paths with wildcards, which reach us unexpanded from a recipe or from between quotes. */
#include "command/config.h"

#include <glob.h>

/* A folder that exists is meant as it stands, even if it is called "build[1]". */
static char *protect_folder(const char *pattern)
{
    g_autofree char *folder = ws_path_parent(pattern);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return g_strdup(pattern);
    GString *text = g_string_new(folder);
    g_string_replace(text, "[", "[[]", 0);
    return g_string_free(g_string_append(text, pattern + strlen(folder)), false);
}

bool ws_pattern_expand(const char *pattern, GPtrArray *paths, GError **error)
{
    if (!strpbrk(pattern, "*?[") || g_file_test(pattern, G_FILE_TEST_EXISTS)) {
        ws_strings_add_once(paths, pattern);
        return true;
    }
    glob_t matches = {0};
    g_autofree char *protected = protect_folder(pattern);
    bool has_matched = glob(protected, GLOB_NOESCAPE, NULL, &matches) == 0;
    for (gsize i = 0; has_matched && i < matches.gl_pathc; i++)
        ws_strings_add_once(paths, matches.gl_pathv[i]);
    globfree(&matches);
    return has_matched || ws_fail(error, WS_ERROR_USAGE, "no file matches this pattern");
}

char *ws_pattern_expand_one(const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) paths = ws_strings_new();
    if (ws_pattern_expand(pattern, paths, error) && paths->len == 1)
        return g_ptr_array_steal_index(paths, 0);
    if (paths->len > 1) {
        g_autofree char *some = ws_strings_summarize(paths, 3);
        g_set_error(error, WS_ERROR, WS_ERROR_USAGE, "this pattern matches %s; name one wheel",
                    some);
    }
    g_prefix_error(error, "%s: ", pattern);
    return NULL;
}
