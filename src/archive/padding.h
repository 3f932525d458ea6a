/* Padding blocks: empty deflate blocks (RFC 1951) that join streams compressed apart. */
#pragma once

#include "base/base.h"

typedef struct {
    guint8 bytes[24];
    guint bit_count;
} WsPadding;

static inline gsize ws_padding_size(const WsPadding *padding)
{
    return (padding->bit_count + 7) / 8;
}

/* For a run of blocks that ends `used_bits` (0 to 7) into `last_byte`: what replaces that byte so
 * that the stream stands at the start of a block and of a byte. */
WsPadding ws_padding_to_byte(guint8 last_byte, guint used_bits);

/* For a run of blocks that starts `skipped_bits` (0 to 7) into `first_byte`: what replaces that
 * byte after a byte boundary. The run must keep its bit position, because stored blocks in it are
 * padded to a byte. */
WsPadding ws_padding_from_byte(guint8 first_byte, guint skipped_bits);
