/* Rewrites CUDA's containers in a linked file. Host code points at the start of each, so each stays
 * where it is: the entries that remain move to its front, and zeros fill the rest. */
#pragma once

#include "base/tempfile.h"
#include "base/work.h"
#include "binary/gpu/fatbin.h"

typedef struct {
    GArray *fatbins; /* WsFatbin, in the file's order. One that has a fault is left as it is */
    guint entry_count;
    bool compresses; /* with zstd, each entry that is not yet and that gains by it */

    /* set by ws_repack_apply() */
    guint dropped;
    guint compressed;
    guint too_large; /* to be compressed within the memory that that may take */
} WsRepack;

/* Visits each entry of each container, which is `fatbin` meanwhile. */
#define WS_EACH_FATBIN_ENTRY(entry, repack)                      \
    WS_EACH_IN_ARRAY (const WsFatbin, fatbin, (repack)->fatbins) \
        WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries)

/* Lists a file's containers, for the caller to mark the entries that are dropped. */
WsRepack *ws_repack_new(const WsContent *content, const GArray *sections, GError **error);
void ws_repack_free(WsRepack *repack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRepack, ws_repack_free)

/* The unpacked size of what can be compressed. Doing so advances the work by as much. */
guint64 ws_repack_weight(const WsRepack *repack);

/* A table that remembers compressed entries, for the next wheel or rehearsal that has the same. */
GHashTable *ws_repack_cache_new(void);

/* The file's new bytes, which are as many. A container whose code turns out not to unpack gets a
 * fault. */
WsContent *ws_repack_apply(WsRepack *repack, WsContent *content, const WsWork *work, WsSpool *spool,
                           GHashTable *cache, GError **error);
