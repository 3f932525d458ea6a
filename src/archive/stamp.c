#include "archive/stamp.h"

#include <string.h>

/* APPNOTE 4.3.7 and 4.3.12. */
enum {
    LOCAL_BYTES = 30,
    LOCAL_METHOD_AT = 8,
    CENTRAL_BYTES = 46,
    CENTRAL_METHOD_AT = 10
};

/* libzip writes a header in one call, and the name, which could pass for another, in the next. */
const void *ws_stamp(WsStamper *stamper, const void *bytes, gsize size)
{
    bool is_local = size == LOCAL_BYTES && memcmp(bytes, "PK\3\4", 4) == 0;
    bool is_central = size == CENTRAL_BYTES && memcmp(bytes, "PK\1\2", 4) == 0;
    bool is_header = (is_local || is_central) && !stamper->is_at_name;
    stamper->is_at_name = is_header;
    if (!is_header)
        return bytes;
    const WsZipItem *item =
        is_local ? stamper->current : &g_array_index(stamper->items, WsZipItem, stamper->listed++);
    guint16 method = GUINT16_TO_LE(item->method);
    guint32 time = GUINT32_TO_LE(item->time);
    guint8 *field = stamper->header + (is_local ? LOCAL_METHOD_AT : CENTRAL_METHOD_AT);
    memcpy(stamper->header, bytes, size);
    memcpy(field, &method, sizeof method);
    memcpy(field + sizeof method, &time, sizeof time);
    return stamper->header;
}
