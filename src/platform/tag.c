#include "platform/tag.h"

static const struct {
    const char *prefix;
    guint level;
} aliases[] = {{"manylinux1_", 5}, {"manylinux2010_", 12}, {"manylinux2014_", 17}};

static const char *skip_prefix(const char *text, const char *prefix)
{
    return g_str_has_prefix(text, prefix) ? text + strlen(prefix) : NULL;
}

static const char *read_level(const char *text, guint *level)
{
    gsize digits = text ? strspn(text, "0123456789") : 0;
    if (digits == 0 || digits > 3 || text[digits] != '_')
        return NULL;
    *level = (guint)g_ascii_strtoull(text, NULL, 10);
    return text + digits + 1;
}

bool ws_platform_parse(const char *tag, WsPlatform *platform)
{
    WsPlatform parsed = {.libc = WS_LIBC_UNKNOWN, .level = WS_LEVEL_NONE};
    const char *arch = skip_prefix(tag, "linux_");
    if (g_str_has_prefix(tag, "musllinux")) {
        parsed.libc = WS_LIBC_MUSL;
        arch = read_level(skip_prefix(tag, "musllinux_1_"), &parsed.level);
    } else if (g_str_has_prefix(tag, "manylinux")) {
        parsed.libc = WS_LIBC_GLIBC;
        arch = read_level(skip_prefix(tag, "manylinux_2_"), &parsed.level);
    }
    for (guint i = 0; i < G_N_ELEMENTS(aliases) && !arch; i++) {
        arch = skip_prefix(tag, aliases[i].prefix);
        parsed.level = aliases[i].level;
    }
    parsed.arch = arch ? ws_arch_by_name(arch) : NULL;
    if (parsed.arch)
        *platform = parsed;
    return parsed.arch != NULL;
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
    for (guint i = 0; i < G_N_ELEMENTS(established); i++) {
        if (platform.level <= established[i]) {
            platform.level = established[i];
            break;
        }
    }
    return platform;
}
