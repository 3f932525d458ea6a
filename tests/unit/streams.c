#include "unit/streams.h"

#include "base/list.h"
#include "unit/bytes.h"

#include <zlib.h>

#define STEP_BYTES 65536

/* What inflate() leaves in data_type. */
enum {
    UNUSED_BITS = 63,
    IN_FINAL_BLOCK = 64,
    AT_BLOCK_END = 128,
};

/* Returns zlib's status, having appended what one call of `code` yields. */
static int step(int (*code)(z_stream *, int), z_stream *zlib, int flush, GByteArray *output)
{
    g_byte_array_set_size(output, output->len + STEP_BYTES);
    zlib->next_out = output->data + output->len - STEP_BYTES;
    zlib->avail_out = STEP_BYTES;
    int status = code(zlib, flush);
    g_byte_array_set_size(output, output->len - zlib->avail_out);
    return status;
}

GByteArray *zlib_deflate(const GByteArray *plain, ZlibRecipe recipe)
{
    static const int flushes[] = {Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_BLOCK, Z_FULL_FLUSH};
    z_stream zlib = {.next_in = plain->data};
    g_assert_true(deflateInit2(&zlib, recipe.level, Z_DEFLATED, -MAX_WBITS, recipe.memory_level,
                               recipe.strategy) == Z_OK);
    GByteArray *packed = g_byte_array_new();
    for (int turn = 0, flush = Z_NO_FLUSH; flush != Z_FINISH; turn++) {
        gsize left = plain->len - zlib.total_in;
        bool is_last = left == 0 || recipe.flush_every == 0;
        zlib.avail_in = (uInt)(is_last ? left : MIN(left, recipe.flush_every));
        flush = is_last ? Z_FINISH : flushes[turn % 4];
        do
            step(deflate, &zlib, flush, packed);
        while (zlib.avail_out == 0);
    }
    g_assert_true(deflateEnd(&zlib) == Z_OK);
    return packed;
}

ZlibReading zlib_inflate(const GByteArray *packed, gsize most_bytes)
{
    ZlibReading reading = {g_byte_array_new(), ws_array_new(sizeof(WsAccessPoint), NULL)};
    g_array_append_vals(reading.blocks, &(WsAccessPoint){0, 0}, 1);
    z_stream zlib = {.next_in = packed->data, .avail_in = packed->len};
    g_assert_true(inflateInit2(&zlib, -MAX_WBITS) == Z_OK);
    for (int status = Z_OK; status != Z_STREAM_END && !reading.complaint;) {
        status = step(inflate, &zlib, Z_BLOCK, reading.plain);
        WsAccessPoint here = {zlib.total_in * 8 - (guint)(zlib.data_type & UNUSED_BITS),
                              zlib.total_out};
        if (zlib.msg)
            reading.complaint = zlib.msg;
        else if (zlib.total_out > most_bytes)
            reading.complaint = "too long";
        else if (status == Z_STREAM_END && zlib.avail_in > 0)
            reading.complaint = "trailing bytes";
        else if (status == Z_BUF_ERROR && !(zlib.data_type & AT_BLOCK_END))
            reading.complaint = "cut short";
        else if ((zlib.data_type & (AT_BLOCK_END | IN_FINAL_BLOCK)) == AT_BLOCK_END)
            g_array_append_val(reading.blocks, here);
    }
    inflateEnd(&zlib);
    return reading;
}

void zlib_reading_clear(ZlibReading *reading)
{
    g_byte_array_unref(reading->plain);
    g_array_unref(reading->blocks);
}

GByteArray *drain_inflater(WsInflater *inflater, GError **error)
{
    g_autoptr(GByteArray) plain = g_byte_array_new();
    g_autofree guint8 *piece = g_malloc(WS_INFLATE_PIECE_BYTES);
    for (gsize length = 0; !ws_inflater_is_done(inflater);) {
        if (!ws_inflater_read(inflater, piece, &length, error))
            return NULL;
        g_byte_array_append(plain, piece, (guint)length);
    }
    return g_steal_pointer(&plain);
}

GByteArray *inflate_whole(const GByteArray *packed, guint64 size, GArray *checkpoints,
                          GError **error)
{
    g_autoptr(WsContent) content = content_of(packed->data, packed->len);
    g_autoptr(WsInflater) inflater = ws_inflater_new(content, WS_ZIP_DEFLATED, size, checkpoints);
    return drain_inflater(inflater, error);
}
