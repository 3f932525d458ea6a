#include "archive/checksum.h"

#include "base/limits.h"

#include <libdeflate.h>

#define READ_BYTES (256 * WS_KIB)

WsChecksummer ws_checksummer_start(void)
{
    return (WsChecksummer){.hasher = ws_hasher_new("sha256")};
}

void ws_checksummer_update(WsChecksummer *summer, const void *bytes, gsize size)
{
    if (size == 0)
        return;
    summer->crc = libdeflate_crc32(summer->crc, bytes, size);
    ws_hasher_update(summer->hasher, bytes, size);
}

WsChecksums ws_checksummer_finish(WsChecksummer *summer)
{
    WsChecksums sums = {.crc = summer->crc};
    ws_hasher_finish(summer->hasher, sums.sha256.bytes);
    return sums;
}

void ws_checksummer_clear(WsChecksummer *summer)
{
    g_clear_pointer(&summer->hasher, ws_hasher_free);
}

bool ws_checksums_of_content(const WsContent *content, WsChecksums *sums, GError **error)
{
    g_auto(WsChecksummer) summer = ws_checksummer_start();
    guint64 size = ws_content_size(content);
    g_autofree guint8 *buffer = g_malloc(MIN(size, READ_BYTES));
    for (guint64 done = 0; done < size; done += READ_BYTES) {
        gsize count = MIN(size - done, READ_BYTES);
        if (!ws_content_read(content, done, buffer, count, error))
            return false;
        ws_checksummer_update(&summer, buffer, count);
    }
    *sums = ws_checksummer_finish(&summer);
    return true;
}
