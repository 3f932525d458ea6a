/* Puts each member's method and time into its headers as they are written. libzip would want to see
 * the data of a stored member, and 1.7 passes every time through the local zone, which moves one
 * that daylight saving skips. */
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
