/* Linux platform tags (PEP 600, PEP 656). */
#pragma once

#include "binary/arch.h"

/* A level is the last number of a tag: 17 in manylinux_2_17 and 2 in musllinux_1_2. */
#define WS_LEVEL_NONE G_MAXUINT /* linux_x86_64 has no policy, and no tag is this new */

typedef struct {
    const WsArch *arch;
    WsLibc libc; /* unknown for linux_* */
    guint level;
} WsPlatform;

/* False for "any", other systems and unknown machines. */
bool ws_platform_parse(const char *tag, WsPlatform *platform);

char *ws_platform_format(WsPlatform platform);

/* Adds its tag and, if it has one, the older alias such as manylinux2014. */
void ws_platform_add_tags(WsPlatform platform, GPtrArray *tags);

/* The oldest of the established policies that is at least at this level. */
WsPlatform ws_platform_round_up(WsPlatform platform);
