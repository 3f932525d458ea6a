#include "platform/floor.h"

#include "base/list.h"
#include "platform/policy.h"
#include "platform/target.h"

static void G_GNUC_PRINTF(3, 4) raise_floor(WsFloor *floor, guint level, const char *format, ...)
{
    if (level <= floor->level)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_free(floor->reason);
    floor->level = level;
    floor->reason = g_strdup_vprintf(format, arguments);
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

static void weigh_versions(WsFloor *floor, const WsBinary *binary, WsPlatform platform)
{
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs) {
        guint level = ws_policy_version_level(platform.arch, need->version);
        if (level <= floor->level || need->is_weak != floor->is_weak ||
            !is_from_system(platform, need->file))
            continue;
        const char *symbol = symbol_at_version(binary, need->version);
        raise_floor(floor, level, "%s %s%s%s from %s", need->is_weak ? "would use" : "needs",
                    symbol ? symbol : "", symbol ? "@" : "", need->version, need->file);
    }
}

static void weigh_libraries(WsFloor *floor, const WsBinary *binary, WsPlatform platform)
{
    g_autoptr(GPtrArray) promised = ws_strings_new();
    WS_EACH (const char, soname, binary->needed)
        if (is_from_system(platform, soname))
            ws_strings_add_once(promised, soname);
    WS_EACH (const char, soname, promised) {
        raise_floor(floor, ws_policy_library_level(platform.libc, soname), "needs %s", soname);
        WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
            if (!symbol->is_weak)
                raise_floor(floor, ws_policy_symbol_level(platform.libc, soname, symbol->name),
                            "needs %s from %s", symbol->name, soname);
    }
}

static void weigh_python(WsFloor *floor, const WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
        if (g_str_has_prefix(symbol->name, "PyFPE_") ||
            g_str_has_prefix(symbol->name, "PyUnicodeUCS2_"))
            raise_floor(floor, WS_LEVEL_NONE, "needs %s, which few builds of Python have",
                        symbol->name);
}

static void clear_floor(void *floor)
{
    g_free(((WsFloor *)floor)->reason);
}

static int compare_floors(const void *a, const void *b)
{
    return WS_COMPARE(((const WsFloor *)b)->level, ((const WsFloor *)a)->level);
}

GArray *ws_wheel_floors(const WsWheel *wheel, WsPlatform platform, bool heeds_isa_level)
{
    GArray *floors = ws_array_new(sizeof(WsFloor), clear_floor);
    WS_EACH (const WsMember, member, wheel->members) {
        if (!ws_platform_runs(platform, member->binary))
            continue;
        const WsBinary *binary = member->binary;
        WsFloor floor = {member};
        if (platform.libc == WS_LIBC_GLIBC)
            weigh_versions(&floor, binary, platform);
        weigh_libraries(&floor, binary, platform);
        weigh_python(&floor, binary);
        if (heeds_isa_level && binary->x86_isa_level)
            raise_floor(&floor, WS_LEVEL_NONE, "needs an x86-64-v%u processor",
                        binary->x86_isa_level);
        WsFloor weak = {member, floor.level, .is_weak = true};
        if (platform.libc == WS_LIBC_GLIBC)
            weigh_versions(&weak, binary, platform);
        if (floor.reason)
            g_array_append_val(floors, floor);
        if (weak.reason)
            g_array_append_val(floors, weak);
    }
    g_array_sort(floors, compare_floors);
    return floors;
}

WsPlatform ws_platform_earned(WsPlatform platform, const GArray *floors)
{
    platform.level = floors->len ? g_array_index(floors, WsFloor, 0).level : 0;
    return ws_platform_round_up(platform);
}
