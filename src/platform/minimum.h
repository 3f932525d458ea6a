/* The minimum version of the system that each of a wheel's binaries needs, and why. */
#pragma once

#include "platform/tag.h"
#include "wheel/wheel.h"

typedef struct {
    const WsMember *member;
    guint level;
    char *reason; /* "needs memcpy@GLIBC_2.14 from libc.so.6" */
    bool is_weak; /* the loader does without it, but it counts towards the tag, as in auditwheel */
    const char *python_symbol; /* if the reason is a symbol that most builds of Python lack */
} WsMinimum;

/* For each binary of the platform, its greatest demand, if it has any, and a weak one if that is
 * greater still. The greatest of all comes first. A binary may say that it needs an x86-64 level up
 * to the allowed one. */
GArray *ws_wheel_minimums(const WsWheel *wheel, WsPlatform platform, guint allowed_isa_level);

/* Says why the tag of `platform` does not allow the binary, and which tag would. */
char *ws_minimum_describe(const WsMinimum *minimum, WsPlatform platform);

/* The tag that those minimums allow and that the most systems accept. */
WsPlatform ws_platform_best(WsPlatform platform, const GArray *minimums);
