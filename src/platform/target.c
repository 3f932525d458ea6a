#include "platform/target.h"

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

bool ws_wheel_may_run_on_linux(const WsWheel *wheel)
{
    return ws_wheel_is_for_any_platform(wheel) || ws_wheel_platform(wheel).arch;
}

WsPlatform ws_wheel_guess_platform(const WsWheel *wheel, const WsArch *arch)
{
    WsPlatform best = {arch, WS_LIBC_GLIBC, WS_LEVEL_NONE};
    guint best_weight = 0;
    WS_EACH (const WsMember, member, wheel->members) {
        if (!member->binary)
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
