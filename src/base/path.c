#include "base/base.h"

const char *ws_path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *ws_path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash == path ? g_strdup("/") : g_strndup(path, slash ? (gsize)(slash - path) : 0);
}

char *ws_path_top(const char *path)
{
    return g_strndup(path, strcspn(path, "/"));
}

char *ws_path_normalize(const char *path)
{
    gsize root = path[0] == '/';
    g_autoptr(GString) result = g_string_new(root ? "/" : "");
    for (gsize length = 0; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && g_str_has_prefix(path, "..")) {
            if (result->len == 0)
                return NULL;
            const char *slash = memrchr(result->str, '/', result->len);
            g_string_truncate(result, slash ? MAX((gsize)(slash - result->str), root) : 0);
        } else if (length > 1 || (length == 1 && *path != '.')) {
            if (result->len > root)
                g_string_append_c(result, '/');
            g_string_append_len(result, path, (gssize)length);
        }
    }
    return g_string_free(g_steal_pointer(&result), false);
}

char *ws_path_relative(const char *from, const char *to)
{
    g_autoptr(GPtrArray) start = ws_strings_split(from + (*from == '/'), "/");
    g_autoptr(GPtrArray) goal = ws_strings_split(to + (*to == '/'), "/");
    guint shared = 0;
    while (shared < MIN(start->len, goal->len) &&
           g_str_equal(start->pdata[shared], goal->pdata[shared]))
        shared++;
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    for (guint i = shared; i < start->len; i++)
        g_ptr_array_add(steps, "..");
    for (guint i = shared; i < goal->len; i++)
        g_ptr_array_add(steps, goal->pdata[i]);
    return ws_strings_join(steps, "/");
}

const char *ws_path_below(const char *path, const char *folder)
{
    gsize length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}
