#include "archive/noise.h"

#include "base/limits.h"

#include <libdeflate.h>

#define PIECE_BYTES (256 * WS_KIB)
#define COUNTING_STRIDE 7
#define PROBE_BYTES (48 * WS_KIB) /* more than deflate's window */
#define PROBE_SPACING WS_MIB

/* Code, text and padding give themselves away by a byte that is twice as common as it should be. */
static bool is_even(const guint8 *bytes, gsize size)
{
    if (size < PIECE_BYTES)
        return false;
    guint32 counts[256] = {0};
    for (gsize i = 0; i < PIECE_BYTES; i += COUNTING_STRIDE)
        counts[bytes[i]]++;
    for (guint value = 0; value < 256; value++)
        if (counts[value] > 2 * PIECE_BYTES / COUNTING_STRIDE / 256)
            return false;
    return true;
}

/* Even bytes can still repeat, as those of a table do. Does a sample shrink by 1%? */
static bool has_repeats(const guint8 *bytes, gsize size)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(1);
    g_autofree guint8 *output = g_malloc(PROBE_BYTES);
    bool shrinks = !compressor;
    for (gsize offset = 0; offset < size && !shrinks; offset += PROBE_SPACING)
        shrinks = libdeflate_deflate_compress(compressor, bytes + offset, PROBE_BYTES, output,
                                              PROBE_BYTES * 99 / 100) > 0;
    libdeflate_free_compressor(compressor);
    return shrinks;
}

WsStretch ws_first_stretch(const guint8 *bytes, gsize size)
{
    bool starts_even = is_even(bytes, size);
    gsize end = MIN(size, PIECE_BYTES);
    while (end < size && is_even(bytes + end, size - end) == starts_even)
        end = MIN(size, end + PIECE_BYTES);
    return (WsStretch){end, starts_even && !has_repeats(bytes, end)};
}
