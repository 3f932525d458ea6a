#include "platform/loader/sysroot.h"

#define DEEPEST_INCLUDE 8

static GPtrArray *read_lines(const WsSysroot *sysroot, const char *path)
{
    g_autofree char *resolved = ws_sysroot_resolve(sysroot, path);
    g_autofree char *text = NULL;
    return resolved && g_file_get_contents(resolved, &text, NULL, NULL)
               ? ws_strings_split(text, "\n")
               : NULL;
}

static void add_folders(const WsSysroot *sysroot, const char *list, GPtrArray *folders)
{
    g_autoptr(GPtrArray) entries = ws_strings_split(list, ":");
    WS_EACH (char, entry, entries) {
        g_autofree char *folder = ws_sysroot_path(sysroot, g_strstrip(entry));
        if (g_path_is_absolute(entry))
            ws_strings_add_once(folders, folder);
    }
}

static void read_ld_so_conf(const WsSysroot *sysroot, const char *path, guint depth,
                            GPtrArray *folders);

static void include(const WsSysroot *sysroot, const char *includer, const char *pattern,
                    guint depth, GPtrArray *folders)
{
    g_autofree char *here = ws_path_parent(includer);
    g_autofree char *whole = g_path_is_absolute(pattern) ? ws_sysroot_path(sysroot, pattern)
                                                         : g_build_filename(here, pattern, NULL);
    g_autofree char *folder = ws_path_parent(whole);
    g_autoptr(GPtrArray) names = ws_sysroot_list(sysroot, folder, ws_path_base(whole));
    ws_strings_sort(names);
    WS_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        read_ld_so_conf(sysroot, path, depth + 1, folders);
    }
}

static void read_ld_so_conf(const WsSysroot *sysroot, const char *path, guint depth,
                            GPtrArray *folders)
{
    g_autoptr(GPtrArray) lines = depth < DEEPEST_INCLUDE ? read_lines(sysroot, path) : NULL;
    if (!lines)
        return;
    WS_EACH (char, line, lines) {
        line[strcspn(line, "#")] = '\0';
        if (g_str_has_prefix(g_strstrip(line), "include"))
            include(sysroot, path, g_strchug(line + strlen("include")), depth, folders);
        else
            add_folders(sysroot, line, folders);
    }
}

static void add_glibc_folders(const WsSysroot *sysroot, const WsArch *arch, GPtrArray *folders)
{
    g_autofree char *configuration = ws_sysroot_path(sysroot, "/etc/ld.so.conf");
    read_ld_so_conf(sysroot, configuration, 0, folders);
    /* The last is where Debian's cross compilers keep their libgomp and libgfortran. */
    g_autofree char *defaults =
        g_strdup_printf("/lib/%s:/usr/lib/%s:/lib64:/usr/lib64:/lib:/usr/lib:/usr/%s/lib",
                        arch->triplet, arch->triplet, ws_arch_cross_triplet(arch));
    add_folders(sysroot, defaults, folders);
}

static void add_musl_folders(const WsSysroot *sysroot, const WsArch *arch, GPtrArray *folders)
{
    g_autofree char *name = g_strdup_printf("/etc/ld-musl-%s.path", arch->musl_name);
    g_autofree char *path = ws_sysroot_path(sysroot, name);
    g_autoptr(GPtrArray) lines = read_lines(sysroot, path);
    if (!lines) {
        add_folders(sysroot, "/lib:/usr/local/lib:/usr/lib", folders);
        return;
    }
    WS_EACH (const char, line, lines)
        add_folders(sysroot, line, folders);
}

GPtrArray *ws_sysroot_system_folders(const WsSysroot *sysroot, WsPlatform platform)
{
    GPtrArray *folders = ws_strings_new();
    if (platform.libc == WS_LIBC_MUSL)
        add_musl_folders(sysroot, platform.arch, folders);
    else
        add_glibc_folders(sysroot, platform.arch, folders);
    return folders;
}
