/* Keeps compressed runs of bytes in a folder, from one process to the next. Nothing in the folder
 * is trusted: an entry counts only if it inflates to the very bytes that are asked for. Any number
 * of threads and processes may share it. */
#pragma once

#include "base/content.h"

typedef struct WsCache WsCache;

/* All that a run's compressed form depends on. */
typedef struct {
    const guint8 *bytes;
    gsize size;
    int level;
    bool is_last; /* it ends the stream; any other ends at a byte and block boundary */
} WsRun;

/* Borrows `folder`, which is made when the first entry is stored. */
WsCache *ws_cache_new(const char *folder, guint64 most_bytes, bool is_read_only);
void ws_cache_free(WsCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsCache, ws_cache_free)

/* In these three, `cache` may be NULL. The first returns NULL if there is no sound entry. */
GBytes *ws_cache_find(WsCache *cache, const WsRun *run);
void ws_cache_store(WsCache *cache, const WsRun *run, GBytes *packed);

/* Removes the entries that were used longest ago, until the rest fit. Fails if that, or storing any
 * entry, has failed. */
bool ws_cache_trim(WsCache *cache, GError **error);
