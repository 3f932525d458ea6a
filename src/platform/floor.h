/* The oldest system that a wheel's binaries can run on, and what holds them there. */
#pragma once

#include "platform/tag.h"
#include "wheel/wheel.h"

typedef struct {
    const WsMember *member;
    guint level;
    char *reason; /* "needs memcpy@GLIBC_2.14 from libc.so.6" */
    bool is_weak; /* the loader does without it, but it counts towards the tag, as in auditwheel */
} WsFloor;

/* For each binary of the platform, its greatest demand, if it has any, and a weak one if that is
 * greater still. The greatest of all comes first. */
GArray *ws_wheel_floors(const WsWheel *wheel, WsPlatform platform, bool heeds_isa_level);

/* The best tag that those floors allow. */
WsPlatform ws_platform_earned(WsPlatform platform, const GArray *floors);
