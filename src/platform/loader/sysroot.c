#include "platform/loader/sysroot.h"

#include "binary/read.h"
#include "platform/target.h"

#include <stdint.h>
#include <stdlib.h>

#define MOST_LINKS 40 /* as in Linux */

struct WsSysroot {
    char *prefix;
    GHashTable *objects; /* by $ORIGIN and path */
    GHashTable *found;   /* from a path to what ws_sysroot_resolve() gave */
};

WsSysroot *ws_sysroot_new(const char *folder, GError **error)
{
    g_autofree char *prefix = realpath(folder ? folder : "/", NULL);
    if (!prefix || !g_file_test(prefix, G_FILE_TEST_IS_DIR))
        return ws_fail_null(error, WS_ERROR_USAGE, "--sysroot: there is no folder %s", folder);
    WsSysroot *sysroot = g_new(WsSysroot, 1);
    sysroot->prefix = g_strdup(g_str_equal(prefix, "/") ? "" : prefix);
    sysroot->objects = ws_table_new((GDestroyNotify)ws_object_free);
    sysroot->found = ws_table_new(g_free);
    return sysroot;
}

void ws_sysroot_free(WsSysroot *sysroot)
{
    if (!sysroot)
        return;
    g_hash_table_unref(sysroot->objects);
    g_hash_table_unref(sysroot->found);
    g_free(sysroot->prefix);
    g_free(sysroot);
}

const char *ws_sysroot_within(const WsSysroot *sysroot, const char *path)
{
    return ws_path_below(path, sysroot->prefix) ? path + strlen(sysroot->prefix) : NULL;
}

char *ws_sysroot_path(const WsSysroot *sysroot, const char *path)
{
    /* A cross build leaves paths that have the sysroot in front already. */
    if (ws_path_below(path, sysroot->prefix))
        return g_strdup(path);
    g_autofree char *here = *sysroot->prefix ? g_strdup(sysroot->prefix) : g_get_current_dir();
    return g_build_filename(here, path, NULL);
}

char *ws_sysroot_typed_path(const WsSysroot *sysroot, const char *path)
{
    if (!g_path_is_absolute(path)) {
        g_autofree char *here = g_get_current_dir();
        return g_build_filename(here, path, NULL);
    }
    g_autofree char *within = ws_sysroot_path(sysroot, path);
    g_autofree char *resolved = ws_sysroot_resolve(sysroot, within);
    return resolved ? g_steal_pointer(&within) : g_strdup(path);
}

char *ws_sysroot_expand(const WsSysroot *sysroot, const WsArch *arch, const char *path)
{
    if (!strchr(path, '$'))
        return g_strdup(path);
    g_autofree char *multiarch = g_build_filename("lib", arch->triplet, NULL);
    g_autofree char *on_debian = g_build_filename("/", sysroot->prefix, "usr", multiarch, NULL);
    g_autofree char *on_red_hat = g_build_filename("/", sysroot->prefix, "usr/lib64", NULL);
    const char *lib = g_file_test(on_debian, G_FILE_TEST_IS_DIR)    ? multiarch
                      : g_file_test(on_red_hat, G_FILE_TEST_IS_DIR) ? "lib64"
                                                                    : "lib";
    GString *text = g_string_new(path);
    g_string_replace(text, "$LIB", lib, 0);
    g_string_replace(text, "${LIB}", lib, 0);
    g_string_replace(text, "$PLATFORM", arch->name, 0);
    g_string_replace(text, "${PLATFORM}", arch->name, 0);
    return g_string_free(text, false);
}

/* `resolved` is a path without links that starts with the prefix. */
static bool follow(const WsSysroot *sysroot, GString *resolved, const char *path, guint *links)
{
    gsize top = strlen(sysroot->prefix);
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
        if (target ? ++*links > MOST_LINKS ||
                         !follow(sysroot, g_string_truncate(resolved, length), target, links)
                   : !g_file_test(resolved->str, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

char *ws_sysroot_resolve(const WsSysroot *sysroot, const char *path)
{
    if (!*sysroot->prefix || !ws_path_below(path, sysroot->prefix))
        return realpath(path, NULL);
    g_autoptr(GString) resolved = g_string_new(sysroot->prefix);
    guint links = 0;
    return follow(sysroot, resolved, path + strlen(sysroot->prefix), &links)
               ? g_strdup(resolved->str)
               : NULL;
}

const char *ws_sysroot_find(WsSysroot *sysroot, const char *path)
{
    if (!g_hash_table_contains(sysroot->found, path))
        g_hash_table_insert(sysroot->found, g_strdup(path), ws_sysroot_resolve(sysroot, path));
    return g_hash_table_lookup(sysroot->found, path);
}

static int compare_lengths(const void *a, const void *b)
{
    return WS_COMPARE(strlen(*(const char *const *)a), strlen(*(const char *const *)b));
}

GPtrArray *ws_sysroot_list(const WsSysroot *sysroot, const char *folder, const char *pattern)
{
    GPtrArray *names = ws_strings_new();
    g_autofree char *resolved = ws_sysroot_resolve(sysroot, folder);
    g_autoptr(GDir) listing = resolved ? g_dir_open(resolved, 0, NULL) : NULL;
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        if (ws_glob_matches(pattern, name))
            g_ptr_array_add(names, g_strdup(name));
    ws_strings_sort(names);
    g_ptr_array_sort(names, compare_lengths);
    return names;
}

/* A file that is no binary is no error: the loader goes on to the next. */
static bool read_file(const char *path, const char *opened_as, WsObject *object, char **fault,
                      GError **error)
{
    struct stat status = {0};
    bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    object->inode =
        g_strdup_printf("//%jx/%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    guint8 magic[WS_BINARY_MAGIC_BYTES] = {0};
    object->content = is_regular ? ws_content_open(path, error) : ws_content_take(NULL, 0);
    if (!object->content ||
        !ws_content_read(object->content, 0, magic,
                         MIN(sizeof magic, ws_content_size(object->content)), error))
        return false;
    g_autoptr(GError) failure = NULL;
    if (ws_binary_identify(magic, sizeof magic) == WS_OS_LINUX)
        object->binary =
            ws_binary_read(object->content, &(WsBinaryQuery){.with_paths = true}, &failure);
    if (failure && failure->code != WS_ERROR_CORRUPT) {
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", opened_as);
        return false;
    }
    if (failure)
        *fault = g_strdup_printf("%s is a broken ELF file: %s", opened_as, failure->message);
    else if (!object->binary)
        *fault = g_strdup_printf("%s is not an ELF file", opened_as);
    return true;
}

static char *find_misfit(const WsBinary *binary, const char *path, WsPlatform platform)
{
    if (binary->arch != platform.arch)
        return g_strdup_printf("%s is for %s, and the wheel is for %s", path,
                               ws_arch_name(binary->arch), platform.arch->name);
    if (binary->kind != WS_BINARY_LIBRARY || !binary->is_dynamic)
        return g_strdup_printf("%s is not a shared library", path);
    return ws_platform_runs(platform, binary)
               ? NULL
               : g_strdup_printf("%s is for %s, and the wheel is for %s", path,
                                 ws_libc_name(binary->libc), ws_libc_name(platform.libc));
}

bool ws_sysroot_open(WsSysroot *sysroot, const char *path, WsPlatform platform, WsObject **library,
                     char **fault, GError **error)
{
    const char *resolved = ws_sysroot_find(sysroot, path);
    if (!resolved)
        return true;
    /* Through a link in another folder, the same file has another $ORIGIN. */
    g_autofree char *folder = ws_path_parent(path);
    const char *origin = ws_sysroot_find(sysroot, *folder ? folder : "/");
    g_autofree char *key = g_strconcat(origin, "//", resolved, NULL);
    WsObject *object = g_hash_table_lookup(sysroot->objects, key);
    if (!object) {
        object = g_memdup2(&(WsObject){g_strdup(resolved), g_strdup(origin)}, sizeof *object);
        bool is_read = read_file(resolved, path, object, fault, error);
        if (!object->binary) {
            ws_object_free(object);
            return is_read;
        }
        g_hash_table_insert(sysroot->objects, g_steal_pointer(&key), object);
    }
    *fault = find_misfit(object->binary, path, platform);
    *library = *fault ? NULL : object;
    return true;
}
