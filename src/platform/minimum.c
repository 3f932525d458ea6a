#include "platform/minimum.h"

#include "platform/policy.h"
#include "platform/target.h"

static void G_GNUC_PRINTF(3, 4)
    raise_minimum(WsMinimum *minimum, guint level, const char *format, ...)
{
    if (level <= minimum->level)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_free(minimum->reason);
    minimum->level = level;
    minimum->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static const char *symbol_at_version(const WsBinary *binary, const char *version)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
        if (g_strcmp0(symbol->version, version) == 0)
            return symbol->name;
    return NULL;
}

/* The version of a library that comes with the wheel asks nothing of the system. */
static bool is_from_system(WsPlatform platform, const char *soname)
{
    return ws_policy_library_level(platform.libc, soname) != WS_LEVEL_NONE &&
           !ws_policy_is_loader(soname);
}

static void weigh_versions(WsMinimum *minimum, const WsBinary *binary, WsPlatform platform)
{
    if (platform.libc != WS_LIBC_GLIBC)
        return;
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs) {
        guint level = ws_policy_version_level(platform.arch, need->version);
        if (level <= minimum->level || need->is_weak != minimum->is_weak ||
            !is_from_system(platform, need->file))
            continue;
        const char *symbol = symbol_at_version(binary, need->version);
        raise_minimum(minimum, level, "%s %s%s%s from %s", need->is_weak ? "would use" : "needs",
                      symbol ? symbol : "", symbol ? "@" : "", need->version, need->file);
    }
}

static void weigh_libraries(WsMinimum *minimum, const WsBinary *binary, WsPlatform platform)
{
    g_autoptr(GPtrArray) allowed = ws_strings_new();
    WS_EACH (const char, soname, binary->needed)
        if (is_from_system(platform, soname))
            ws_strings_add_once(allowed, soname);
    WS_EACH (const char, soname, allowed) {
        raise_minimum(minimum, ws_policy_library_level(platform.libc, soname), "needs %s", soname);
        WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
            if (!symbol->is_weak)
                raise_minimum(minimum, ws_policy_symbol_level(platform.libc, soname, symbol->name),
                              "needs %s from %s", symbol->name, soname);
    }
}

static void weigh_python(WsMinimum *minimum, const WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports) {
        if (minimum->level != WS_LEVEL_NONE && (g_str_has_prefix(symbol->name, "PyFPE_") ||
                                                g_str_has_prefix(symbol->name, "PyUnicodeUCS2_"))) {
            raise_minimum(minimum, WS_LEVEL_NONE,
                          "needs %s, which is missing from most Python builds", symbol->name);
            minimum->python_symbol = symbol->name;
        }
    }
}

static void clear_minimum(void *minimum)
{
    g_free(((WsMinimum *)minimum)->reason);
}

static int compare_minimums(const void *a, const void *b)
{
    return WS_COMPARE(((const WsMinimum *)b)->level, ((const WsMinimum *)a)->level);
}

GArray *ws_wheel_minimums(const WsWheel *wheel, WsPlatform platform, bool heeds_isa_level)
{
    GArray *minimums = ws_array_new(sizeof(WsMinimum), clear_minimum);
    WS_EACH (const WsMember, member, wheel->members) {
        if (!ws_platform_runs(platform, member->binary))
            continue;
        const WsBinary *binary = member->binary;
        WsMinimum minimum = {member};
        weigh_versions(&minimum, binary, platform);
        weigh_libraries(&minimum, binary, platform);
        weigh_python(&minimum, binary);
        if (heeds_isa_level && binary->x86_isa_level)
            raise_minimum(&minimum, WS_LEVEL_NONE, "needs an x86-64-v%u processor",
                          binary->x86_isa_level);
        WsMinimum weak = {member, minimum.level, .is_weak = true};
        weigh_versions(&weak, binary, platform);
        if (minimum.reason)
            g_array_append_val(minimums, minimum);
        if (weak.reason)
            g_array_append_val(minimums, weak);
    }
    g_array_sort(minimums, compare_minimums);
    return minimums;
}

char *ws_minimum_describe(const WsMinimum *minimum, WsPlatform platform)
{
    const char *family = platform.libc == WS_LIBC_MUSL ? "musllinux" : "manylinux";
    if (minimum->python_symbol)
        return g_strdup_printf("%s is missing from most Python builds, so no %s tag allows it",
                               minimum->python_symbol, family);
    if (minimum->level == WS_LEVEL_NONE)
        return g_strdup_printf("the binary %s, which no %s tag allows", minimum->reason, family);
    g_autofree char *tag = ws_platform_format(platform);
    platform.level = minimum->level;
    g_autofree char *first = ws_platform_format(ws_platform_round_up(platform));
    return g_strdup_printf("the binary %s, which %s allows and %s does not", minimum->reason, first,
                           tag);
}

WsPlatform ws_platform_best(WsPlatform platform, const GArray *minimums)
{
    platform.level = minimums->len ? g_array_index(minimums, WsMinimum, 0).level : 0;
    return ws_platform_round_up(platform);
}
