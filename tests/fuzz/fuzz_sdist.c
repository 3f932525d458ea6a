/* Reads any bytes as an sdist: as they are, and gzipped, since few changes would pass the CRC. */
#include "target.h"

#include "check/release.h"
#include "wheel/sdist.h"

#include <libdeflate.h>

/* Takes `bytes`. */
static void read_as(const char *file_name, void *bytes, gsize size)
{
    g_autoptr(WsContent) content = ws_content_take(bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(WsWheel) sdist = ws_sdist_read(content, file_name, &error);
    g_assert_true((sdist == NULL) == (error != NULL));
    if (!sdist)
        return;
    g_assert_cmpuint(ws_wheel_unpacked_size(sdist), <=, WS_MAX_UNPACKED_BYTES);
    g_assert_true(!sdist->metadata || ws_wheel_find_info(sdist, "PKG-INFO"));
    ws_release_file_free(ws_release_file_new(sdist));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as("demo-1.0.tar.gz", g_memdup2(data, size), size);
    read_as("demo-1.0.zip", g_memdup2(data, size), size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(0);
    gsize room = libdeflate_gzip_compress_bound(compressor, size);
    void *packed = g_malloc(room);
    read_as("demo-1.0.tar.gz", packed,
            libdeflate_gzip_compress(compressor, data, size, packed, room));
    libdeflate_free_compressor(compressor);
    return 0;
}
