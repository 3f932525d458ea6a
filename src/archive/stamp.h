/* Makes up for a fault in libzip 1.7, which passes every time through the local zone and so moves
 * one that daylight saving skips. Each member's time is put into its headers as they are written.
 */
#pragma once

#include "archive/writer.h"

typedef struct {
    const GArray *items;      /* WsZipItem */
    const WsZipItem *current; /* whose local header is next */
    guint listed;             /* central headers so far */
    bool is_at_name;
    guint8 header[46];
} WsStamper;

/* Takes each of libzip's writes other than members' data, and lends what to write instead. */
const void *ws_stamp(WsStamper *stamper, const void *bytes, gsize size);
