#include "archive/gzip.h"

#include <zlib.h>

#define PIECE_BYTES (128 * WS_KIB)
#define WITH_GZIP_HEADER 16
#define FIRST_MAGIC_BYTE 0x1f

struct WsGunzip {
    const WsContent *content;
    guint64 fetched;
    guint64 produced;
    bool is_between_streams;
    z_stream stream;
    guint8 input[PIECE_BYTES];
    guint8 output[PIECE_BYTES];
};

WsGunzip *ws_gunzip_new(const WsContent *content)
{
    WsGunzip *gunzip = g_new0(WsGunzip, 1);
    gunzip->content = content;
    if (inflateInit2(&gunzip->stream, MAX_WBITS + WITH_GZIP_HEADER) != Z_OK)
        g_error("out of memory");
    return gunzip;
}

void ws_gunzip_free(WsGunzip *gunzip)
{
    if (gunzip)
        inflateEnd(&gunzip->stream);
    g_free(gunzip);
}

static bool refill(WsGunzip *gunzip, GError **error)
{
    gsize count = MIN(ws_content_size(gunzip->content) - gunzip->fetched, PIECE_BYTES);
    gunzip->stream.next_in = gunzip->input;
    gunzip->stream.avail_in = (uInt)count;
    gunzip->fetched += count;
    return ws_content_read(gunzip->content, gunzip->fetched - count, gunzip->input, count, error);
}

const void *ws_gunzip_read(WsGunzip *gunzip, gsize *length, GError **error)
{
    z_stream *stream = &gunzip->stream;
    stream->next_out = gunzip->output;
    stream->avail_out = PIECE_BYTES;
    while (stream->avail_out > 0) {
        if (stream->avail_in == 0 && !refill(gunzip, error))
            return NULL;
        /* Another stream may follow, or padding. */
        if (gunzip->is_between_streams &&
            (stream->avail_in == 0 || *stream->next_in != FIRST_MAGIC_BYTE))
            break;
        int status = inflate(stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            return ws_fail_null(error, WS_ERROR_CORRUPT, "gzip: %s",
                                stream->msg ? stream->msg : "the data is cut short");
        gunzip->is_between_streams = status == Z_STREAM_END;
        if (gunzip->is_between_streams)
            inflateReset(stream);
    }
    *length = PIECE_BYTES - stream->avail_out;
    gunzip->produced += *length;
    return ws_require_size("the unpacked archive", gunzip->produced, WS_MAX_UNPACKED_BYTES, error)
               ? gunzip->output
               : NULL;
}
