/* The oldest system that a wheel's binaries can run on, and what holds them there. */
#pragma once

#include "platform/tag.h"
#include "wheel/wheel.h"

typedef struct {
    const WsMember *member;
    guint level;
    char *reason; /* "needs memcpy@GLIBC_2.14 from libc.so.6" */
} WsFloor;

/* For each binary of the platform, its greatest demand, if it has any; the greatest of all first.
 */
GArray *ws_wheel_floors(const WsWheel *wheel, WsPlatform platform, bool heeds_isa_level);

/* The best tag that those floors allow. */
WsPlatform ws_platform_earned(WsPlatform platform, const GArray *floors);
