/* Whole deflate streams in memory, as zlib sees them and as wheelseal does. */
#pragma once

#include "archive/blocks.h"

typedef struct {
    int level;
    int strategy;
    int memory_level;  /* the lower it is, the shorter are the blocks */
    gsize flush_every; /* bytes of input; 0 for never */
} ZlibRecipe;

/* Its flushes take each of zlib's forms in turn, and so leave empty fixed and stored blocks. */
GByteArray *zlib_deflate(const GByteArray *plain, ZlibRecipe recipe);

typedef struct {
    GByteArray *plain;
    GArray *blocks;        /* WsAccessPoint, for every block */
    const char *complaint; /* NULL if the bytes are exactly one stream */
} ZlibReading;

/* Gives up after `most_bytes` of output. */
ZlibReading zlib_inflate(const GByteArray *packed, gsize most_bytes);
void zlib_reading_clear(ZlibReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ZlibReading, zlib_reading_clear)

/* All that `inflater` yields, or NULL. */
GByteArray *drain_inflater(WsInflater *inflater, GError **error);

/* The same for a bare stream; `checkpoints` may be NULL. */
GByteArray *inflate_whole(const GByteArray *packed, guint64 size, GArray *checkpoints,
                          GError **error);
