#include "platform/tag.h"

static const struct {
    const char *prefix;
    guint level;
} aliases[] = {{"manylinux1_", 5}, {"manylinux2010_", 12}, {"manylinux2014_", 17}};

bool ws_platform_parse(const char *tag, WsPlatform *platform)
{
    g_auto(GStrv) group = ws_text_capture(
        "(?:linux|manylinux(?:1|2010|2014)|(?:manylinux_2|musllinux_1)_(\\d{1,3}))_(.*)", tag);
    const WsArch *arch = group ? ws_arch_by_name(group[2]) : NULL;
    if (!arch)
        return false;
    WsLibc libc = g_str_has_prefix(tag, "musl")   ? WS_LIBC_MUSL
                  : g_str_has_prefix(tag, "many") ? WS_LIBC_GLIBC
                                                  : WS_LIBC_UNKNOWN;
    guint level = *group[1] ? (guint)g_ascii_strtoull(group[1], NULL, 10) : WS_LEVEL_NONE;
    for (guint i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (g_str_has_prefix(tag, aliases[i].prefix))
            level = aliases[i].level;
    *platform = (WsPlatform){arch, libc, level};
    return true;
}

static guint first_macos(const WsArch *arch)
{
    return arch == &ws_macos_arm64 ? WS_VERSION_LEVEL(11, 0) : WS_VERSION_LEVEL(10, 4);
}

static void add_macos(GArray *platforms, const WsArch *arch, char *const *group)
{
    guint level = (guint)WS_VERSION_LEVEL(g_ascii_strtoull(group[1], NULL, 10),
                                          g_ascii_strtoull(group[2], NULL, 10));
    g_array_append_vals(platforms, &(WsPlatform){arch, .level = MAX(level, first_macos(arch))}, 1);
}

void ws_platforms_add(GArray *platforms, const char *tag)
{
    WsPlatform platform;
    if (ws_platform_parse(tag, &platform))
        g_array_append_val(platforms, platform);
    const WsArch *const windows[] = {&ws_windows_x86, &ws_windows_amd64, &ws_windows_arm64};
    for (guint i = 0; i < G_N_ELEMENTS(windows); i++)
        if (g_str_equal(tag, windows[i]->name))
            g_array_append_vals(platforms, &(WsPlatform){windows[i]}, 1);
    g_auto(GStrv) group = ws_text_capture("macosx_(\\d\\d)_(\\d\\d?)_(.*)", tag);
    if (group && ws_text_matches("arm64|universal2", group[3]))
        add_macos(platforms, &ws_macos_arm64, group);
    if (group && ws_text_matches("x86_64|universal2?|intel|fat(3|64)", group[3]))
        add_macos(platforms, &ws_macos_x86_64, group);
}

char *ws_platform_format(WsPlatform platform)
{
    if (platform.arch->os == WS_OS_WINDOWS)
        return g_strdup(platform.arch->name);
    if (platform.arch->os == WS_OS_MACOS)
        return g_strdup_printf("macosx_%u_%u_%s", platform.level / 100, platform.level % 100,
                               platform.arch->name);
    if (platform.level == WS_LEVEL_NONE)
        return g_strconcat("linux_", platform.arch->name, NULL);
    return g_strdup_printf("%s_%u_%s",
                           platform.libc == WS_LIBC_MUSL ? "musllinux_1" : "manylinux_2",
                           platform.level, platform.arch->name);
}

void ws_platform_add_tags(WsPlatform platform, GPtrArray *tags)
{
    g_autofree char *tag = ws_platform_format(platform);
    ws_strings_add_once(tags, tag);
    for (guint i = 0; i < G_N_ELEMENTS(aliases); i++) {
        g_autofree char *alias = g_strconcat(aliases[i].prefix, platform.arch->name, NULL);
        if (platform.libc == WS_LIBC_GLIBC && platform.level == aliases[i].level)
            ws_strings_add_once(tags, alias);
    }
}

WsPlatform ws_platform_round_up(WsPlatform platform)
{
    /* From the last of these on, every release of glibc has a policy. */
    static const guint established[] = {5, 12, 17, 24, 26, 27, 28, 31, 34};
    if (platform.arch->os != WS_OS_LINUX) {
        /* From macOS 11 on, installers know no minor versions. */
        platform.level -= platform.level > WS_VERSION_LEVEL(11, 0) ? platform.level % 100 : 0;
        platform.level =
            platform.arch->os == WS_OS_MACOS ? MAX(platform.level, first_macos(platform.arch)) : 0;
        return platform;
    }
    if (platform.libc == WS_LIBC_MUSL) {
        platform.level = MAX(platform.level, platform.arch->first_manylinux < 36 ? 1U : 2U);
        return platform;
    }
    platform.level = MAX(platform.level, platform.arch->first_manylinux);
    for (guint i = 0; i < G_N_ELEMENTS(established); i++)
        if (platform.level <= established[i])
            return (WsPlatform){platform.arch, platform.libc, established[i]};
    return platform;
}
