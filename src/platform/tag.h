/* Platform tags: those of Linux (PEP 600, PEP 656), macOS and Windows. */
#pragma once

#include "binary/arch.h"

/* A level is the last number of a tag: 17 in manylinux_2_17 and 2 in musllinux_1_2. On macOS it
 * is a WS_VERSION_LEVEL(), and on Windows 0. */
#define WS_LEVEL_NONE G_MAXUINT /* linux_x86_64 has no policy, and no tag is this new */

typedef struct {
    const WsArch *arch;
    WsLibc libc; /* unknown for linux_* and other systems */
    guint level;
} WsPlatform;

/* False for "any", other systems and unknown machines. */
bool ws_platform_parse(const char *tag, WsPlatform *platform);

/* Appends a WsPlatform for each known machine of a tag for any system: two for universal2. */
void ws_platforms_add(GArray *platforms, const char *tag);

/* Linux if there is no `arch`. */
static inline WsOs ws_platform_os(WsPlatform platform)
{
    return platform.arch ? platform.arch->os : WS_OS_LINUX;
}

char *ws_platform_format(WsPlatform platform);

/* Adds its tag and, if it has one, the older alias such as manylinux2014. */
void ws_platform_add_tags(WsPlatform platform, GPtrArray *tags);

/* The oldest of the established policies that is at least at this level. */
WsPlatform ws_platform_round_up(WsPlatform platform);
