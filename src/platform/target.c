#include "platform/target.h"

#include "platform/audience.h"

bool ws_platform_runs(WsPlatform platform, const WsBinary *binary)
{
    if (!binary || !platform.arch || binary->kind > WS_BINARY_PROGRAM)
        return false;
    WsLibc libc = binary->libc;
    return binary->arch == platform.arch &&
           (libc == WS_LIBC_UNKNOWN || platform.libc == WS_LIBC_UNKNOWN || libc == platform.libc);
}

bool ws_wheel_is_for_any_platform(const WsWheel *wheel)
{
    return ws_strings_contain(wheel->name->tags[WS_TAG_PLATFORM], "any");
}

bool ws_wheel_is_for_known_platform(const WsWheel *wheel)
{
    g_autoptr(GArray) platforms = ws_wheel_platforms(wheel);
    return ws_wheel_is_for_any_platform(wheel) || g_array_index(platforms, WsPlatform, 0).arch;
}

GArray *ws_wheel_natives(const WsWheel *wheel, WsPlatform platform)
{
    GArray *natives = ws_array_new(sizeof(WsMember), NULL);
    WS_EACH (const WsMember, member, wheel->members) {
        WsMember native = *member;
        native.binary = ws_binary_slice(member->binary, platform.arch);
        if (ws_platform_runs(platform, native.binary))
            g_array_append_val(natives, native);
    }
    return natives;
}

WsPlatform ws_wheel_guess_platform(const WsWheel *wheel, const WsArch *arch)
{
    WsPlatform best = {arch, WS_LIBC_GLIBC, WS_LEVEL_NONE};
    guint best_weight = 0;
    WS_EACH (const WsMember, member, wheel->members) {
        if (!member->binary || member->binary->os != WS_OS_LINUX)
            continue;
        const WsBinary *binary = member->binary;
        WsPlatform own = {arch ? arch : binary->arch, binary->libc, WS_LEVEL_NONE};
        /* Only "musl" in a module's suffix tells, since Python long said "gnu" on musl too. */
        if (!own.libc && ws_glob_matches("*.*-linux-musl*.so", ws_path_base(member->name)))
            own.libc = WS_LIBC_MUSL;
        if (!ws_platform_runs(own, member->binary))
            continue;
        guint weight = own.libc == WS_LIBC_GLIBC ? 3 : own.libc == WS_LIBC_MUSL ? 2 : 1;
        if (own.libc != WS_LIBC_UNKNOWN || !arch)
            weight += 4 * ws_binary_is_extension(member->binary, member->name);
        if (weight > best_weight)
            best = (WsPlatform){own.arch, own.libc ? own.libc : WS_LIBC_GLIBC, WS_LEVEL_NONE};
        best_weight = MAX(weight, best_weight);
    }
    return best;
}

WsPlatform ws_wheel_platform(const WsWheel *wheel)
{
    WsPlatform oldest = {.level = WS_LEVEL_NONE};
    WS_EACH (const char, tag, wheel->name->tags[WS_TAG_PLATFORM]) {
        WsPlatform platform;
        if (!ws_platform_parse(tag, &platform))
            continue;
        bool is_alike =
            platform.arch == oldest.arch && (platform.libc == oldest.libc || !oldest.libc);
        if (!oldest.arch || (is_alike && platform.level < oldest.level))
            oldest = platform;
    }
    return oldest.arch && !oldest.libc ? ws_wheel_guess_platform(wheel, oldest.arch) : oldest;
}

static void add_oldest(GArray *platforms, WsPlatform platform)
{
    WS_EACH_IN_ARRAY (WsPlatform, known, platforms) {
        if (known->arch == platform.arch) {
            known->level = MIN(known->level, platform.level);
            return;
        }
    }
    g_array_append_val(platforms, platform);
}

GArray *ws_wheel_platforms(const WsWheel *wheel)
{
    g_autoptr(GArray) tagged = ws_name_platforms(wheel->name);
    GArray *platforms = ws_array_new(sizeof(WsPlatform), NULL);
    WS_EACH_IN_ARRAY (const WsPlatform, platform, tagged)
        if (platform->arch->os != WS_OS_LINUX)
            add_oldest(platforms, *platform);
    WsPlatform on_linux = ws_wheel_platform(wheel);
    return on_linux.arch || platforms->len == 0 ? g_array_prepend_val(platforms, on_linux)
                                                : platforms;
}
