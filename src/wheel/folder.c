#include "wheel/open.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

typedef struct {
    WsWheel *wheel;
    const char *top;     /* without links */
    const char *skipped; /* likewise, or NULL; so for the next */
    const char *input;
} Walk;

bool ws_wheel_add_file(WsWheel *wheel, const char *path, const char *name, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return ws_fail_errno(error, "cannot open %s", path);
    if (!S_ISREG(status.st_mode))
        return ws_fail(error, WS_ERROR_REFUSED,
                       "%s is not a regular file, and a wheel holds nothing else; remove it", path);
    if (!g_utf8_validate(name, -1, NULL))
        return ws_fail(error, WS_ERROR_REFUSED, "the name %s is not in UTF-8; rename the file",
                       name);
    if (wheel->members->len == WS_MAX_MEMBERS)
        return ws_fail(error, WS_ERROR_LIMIT, "it has more than %d files, which is the limit",
                       WS_MAX_MEMBERS);
    g_autoptr(WsContent) content = ws_content_from_stat(path, &status);
    WsMember *member = ws_wheel_put(wheel, name, content, NULL);
    member->is_executable = status.st_mode & 0111;
    member->is_placed = true;
    return true;
}

static bool add_file(const Walk *walk, const char *path, const char *name, GError **error)
{
    return g_strcmp0(path, walk->input) == 0 || ws_wheel_add_file(walk->wheel, path, name, error);
}

static bool add_link(const Walk *walk, const char *path, const char *name, GError **error)
{
    g_autofree char *target = realpath(path, NULL);
    if (!target)
        return ws_fail_errno(error, "cannot follow the link %s", path);
    if (!ws_path_below(target, walk->top) || g_file_test(target, G_FILE_TEST_IS_DIR))
        return ws_fail(error, WS_ERROR_REFUSED,
                       "%s is a link to %s, which is not a file within %s; put a copy in its place",
                       path, target, walk->top);
    return add_file(walk, target, name, error);
}

static GPtrArray *list_folder(const char *path, GError **error)
{
    DIR *folder = opendir(path);
    g_autoptr(GPtrArray) names = ws_strings_new();
    for (const struct dirent *entry = NULL; folder && (errno = 0, entry = readdir(folder));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    bool failed = !folder || errno != 0;
    if (failed)
        ws_set_errno_error(error, "cannot read the folder %s", path);
    if (folder)
        closedir(folder);
    ws_strings_sort(names);
    return failed ? NULL : g_steal_pointer(&names);
}

/* Anything else in it may be a part of the package, which must not be left out unnoticed. */
static bool require_only_wheels(const char *output_folder, GError **error)
{
    g_autoptr(GPtrArray) children = list_folder(output_folder, error);
    WS_EACH (const char, child, children)
        if (!g_str_has_suffix(child, ".whl") && !g_str_has_prefix(child, ".wheelseal-"))
            return ws_fail(error, WS_ERROR_USAGE,
                           "the output folder %s lies within it and holds %s, which would be left "
                           "out; give -w another",
                           output_folder, child);
    return children != NULL;
}

static bool add_folder(const Walk *walk, const char *folder, const char *prefix, GError **error)
{
    g_autoptr(GPtrArray) children = list_folder(folder, error);
    bool ok = children != NULL;
    for (guint i = 0; ok && i < children->len; i++) {
        g_autofree char *path = g_build_filename(folder, children->pdata[i], NULL);
        g_autofree char *name = g_strconcat(prefix, children->pdata[i], NULL);
        g_autofree char *inner_prefix = g_strconcat(name, "/", NULL);
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            ok = add_link(walk, path, name, error);
        else if (!g_file_test(path, G_FILE_TEST_IS_DIR))
            ok = add_file(walk, path, name, error);
        else if (g_strcmp0(path, walk->skipped) != 0)
            ok = add_folder(walk, path, inner_prefix, error);
        else
            ok = require_only_wheels(path, error);
    }
    return ok;
}

bool ws_wheel_add_folder(WsWheel *wheel, const char *path, const char *prefix, const char *skipped,
                         const char *input, GError **error)
{
    g_autofree char *top = realpath(path, NULL);
    if (!top)
        return ws_fail_errno(error, "cannot open %s", path);
    g_autofree char *resolved_skipped = skipped ? realpath(skipped, NULL) : NULL;
    if (g_strcmp0(top, resolved_skipped) == 0)
        return ws_fail(error, WS_ERROR_USAGE,
                       "%s is also the output folder, so wheels would be packed into each other; "
                       "give -w another",
                       path);
    g_autofree char *resolved_input = input ? realpath(input, NULL) : NULL;
    return add_folder(&(Walk){wheel, top, resolved_skipped, resolved_input}, top, prefix, error);
}
