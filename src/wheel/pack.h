/* Gives every member its compressed form, doing as little compression as it can: an untouched
 * member is copied and an edited one is spliced, also if it comes from another wheel, and a new one
 * is compressed once however many wheels get it. */
#pragma once

#include "archive/cache.h"
#include "archive/writer.h"
#include "wheel/wheel.h"

#define WS_LEVEL_UNSET (-1)
#define WS_DEFAULT_LEVEL 6

/* A table that remembers members by their pack_key. */
GHashTable *ws_pack_cache_new(void);

typedef struct {
    int level; /* 0 to 12 compresses every member afresh; or WS_LEVEL_UNSET */
    const WsWork *work;
    GHashTable *cache;
    WsCache *lasting_cache; /* for binaries; may be NULL */
} WsPackOptions;

/* Returns a WsZipItem, which owns its source, for each of `members`, and gives them their sums. */
GArray *ws_pack_members(const WsWheel *wheel, const GPtrArray *members,
                        const WsPackOptions *options, GError **error);
