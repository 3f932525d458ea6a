#include "platform/loader/root.h"

#include "base/hash.h"
#include "base/list.h"
#include "base/path.h"
#include "binary/read.h"
#include "platform/target.h"

#include <stdlib.h>
#include <string.h>

#define MOST_LINKS 40 /* as in Linux */

struct WsRoot {
    char *prefix;
    GHashTable *objects; /* by path */
};

WsRoot *ws_root_new(const char *sysroot, GError **error)
{
    g_autofree char *prefix = realpath(sysroot ? sysroot : "/", NULL);
    if (!prefix || !g_file_test(prefix, G_FILE_TEST_IS_DIR)) {
        g_set_error(error, WS_ERROR, WS_ERROR_USAGE, "--sysroot: there is no folder %s", sysroot);
        return NULL;
    }
    WsRoot *root = g_new(WsRoot, 1);
    root->prefix = g_strdup(g_str_equal(prefix, "/") ? "" : prefix);
    root->objects =
        g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, (GDestroyNotify)ws_object_free);
    return root;
}

void ws_root_free(WsRoot *root)
{
    if (!root)
        return;
    g_hash_table_unref(root->objects);
    g_free(root->prefix);
    g_free(root);
}

const char *ws_root_prefix(const WsRoot *root)
{
    return root->prefix;
}

char *ws_root_path(const WsRoot *root, const char *path)
{
    /* A cross build leaves paths that have the sysroot in front already. */
    if (ws_path_below(path, root->prefix))
        return g_strdup(path);
    g_autofree char *here = *root->prefix ? g_strdup(root->prefix) : g_get_current_dir();
    return g_build_filename(here, path, NULL);
}

char *ws_root_typed_path(const WsRoot *root, const char *path)
{
    if (!g_path_is_absolute(path)) {
        g_autofree char *here = g_get_current_dir();
        return g_build_filename(here, path, NULL);
    }
    g_autofree char *within = ws_root_path(root, path);
    g_autofree char *resolved = ws_root_resolve(root, within);
    return resolved ? g_steal_pointer(&within) : g_strdup(path);
}

/* `resolved` is a path without links that starts with the prefix. */
static bool follow(const WsRoot *root, GString *resolved, const char *path, guint *dependencies)
{
    gsize top = strlen(root->prefix);
    if (g_path_is_absolute(path))
        g_string_truncate(resolved, top);
    g_autoptr(GPtrArray) steps = ws_strings_split(path, "/");
    WS_EACH (const char, step, steps) {
        gsize length = resolved->len;
        if (g_str_equal(step, "..") && length > top)
            g_string_truncate(resolved, (gsize)(strrchr(resolved->str, '/') - resolved->str));
        if (!*step || g_str_equal(step, ".") || g_str_equal(step, ".."))
            continue;
        g_string_append_printf(resolved, "/%s", step);
        g_autofree char *target = g_file_read_link(resolved->str, NULL);
        if (target ? ++*dependencies > MOST_LINKS ||
                         !follow(root, g_string_truncate(resolved, length), target, dependencies)
                   : !g_file_test(resolved->str, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

char *ws_root_resolve(const WsRoot *root, const char *path)
{
    if (!*root->prefix || !ws_path_below(path, root->prefix))
        return realpath(path, NULL);
    g_autoptr(GString) resolved = g_string_new(root->prefix);
    guint dependencies = 0;
    return follow(root, resolved, path + strlen(root->prefix), &dependencies)
               ? g_strdup(resolved->str)
               : NULL;
}

static int compare_lengths(const void *a, const void *b)
{
    return WS_COMPARE(strlen(*(const char *const *)a), strlen(*(const char *const *)b));
}

GPtrArray *ws_root_list(const WsRoot *root, const char *folder, const char *pattern)
{
    GPtrArray *names = ws_strings_new();
    g_autofree char *resolved = ws_root_resolve(root, folder);
    g_autoptr(GDir) listing = resolved ? g_dir_open(resolved, 0, NULL) : NULL;
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        if (ws_glob_matches(pattern, name))
            g_ptr_array_add(names, g_strdup(name));
    ws_strings_sort(names);
    g_ptr_array_sort(names, compare_lengths);
    return names;
}

static WsObject *read_object(const char *path, const char *opened_as, GError **error)
{
    guint8 magic[WS_BINARY_MAGIC_BYTES] = {0};
    g_autoptr(WsContent) content = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                       ? ws_content_open(path, error)
                                       : ws_content_take(NULL, 0);
    if (!content ||
        !ws_content_read(content, 0, magic, MIN(sizeof magic, ws_content_size(content)), error))
        return NULL;
    if (!ws_binary_has_magic(magic, sizeof magic)) {
        g_set_error(error, WS_ERROR, WS_ERROR_CORRUPT, "%s is not an ELF file", opened_as);
        return NULL;
    }
    WsBinary *binary = ws_binary_read(content, &(WsBinaryQuery){0}, error);
    if (!binary) {
        g_prefix_error(error, "%s is a broken ELF file: ", opened_as);
        return NULL;
    }
    WsObject *object = g_new(WsObject, 1);
    *object = (WsObject){.path = g_strdup(path),
                         .origin = ws_path_parent(opened_as),
                         .binary = binary,
                         .content = g_steal_pointer(&content)};
    return object;
}

static bool require_library(const WsObject *object, const char *path, WsPlatform platform,
                            GError **error)
{
    const WsBinary *elf = object->binary;
    if (elf->arch != platform.arch)
        return ws_fail(error, WS_ERROR_CORRUPT, "%s is for %s, and the wheel is for %s", path,
                       ws_arch_name(elf->arch), platform.arch->name);
    if (elf->kind != WS_BINARY_LIBRARY || !elf->is_dynamic)
        return ws_fail(error, WS_ERROR_CORRUPT, "%s is not a shared library", path);
    return ws_platform_runs(platform, object->binary) ||
           ws_fail(error, WS_ERROR_CORRUPT, "%s is for %s, and the wheel is for %s", path,
                   ws_libc_name(elf->libc), ws_libc_name(platform.libc));
}

WsObject *ws_root_open_library(WsRoot *root, const char *path, WsPlatform platform, GError **error)
{
    g_autofree char *resolved = ws_root_resolve(root, path);
    if (!resolved) {
        g_set_error(error, WS_ERROR, WS_ERROR_USAGE, "there is no file %s", path);
        return NULL;
    }
    WsObject *object = g_hash_table_lookup(root->objects, resolved);
    if (!object) {
        object = read_object(resolved, path, error);
        if (!object)
            return NULL;
        g_hash_table_insert(root->objects, object->path, object);
    }
    return require_library(object, path, platform, error) ? object : NULL;
}
