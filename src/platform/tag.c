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

char *ws_platform_format(WsPlatform platform)
{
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
