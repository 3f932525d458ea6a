#include "archive/zip.h"

#include <time.h>

#define FIRST_SECOND G_GINT64_CONSTANT(315532800) /* 1980-01-01 00:00:00 */
#define LAST_SECOND G_GINT64_CONSTANT(4354819198) /* 2107-12-31 23:59:58 */

WsDosTime ws_dos_time_from_unix(gint64 seconds)
{
    time_t clamped = CLAMP(seconds, FIRST_SECOND, LAST_SECOND);
    struct tm utc;
    gmtime_r(&clamped, &utc);
    return (WsDosTime)(utc.tm_year - 80) << 25 | (WsDosTime)(utc.tm_mon + 1) << 21 |
           (WsDosTime)utc.tm_mday << 16 | (WsDosTime)utc.tm_hour << 11 |
           (WsDosTime)utc.tm_min << 5 | (WsDosTime)utc.tm_sec / 2;
}

WsDosTime ws_dos_time_normalize(WsDosTime time)
{
    struct tm utc = {
        .tm_year = (int)(time >> 25) + 80,
        .tm_mon = (int)(time >> 21 & 15) - 1,
        .tm_mday = (int)(time >> 16 & 31),
        .tm_hour = (int)(time >> 11 & 31),
        .tm_min = (int)(time >> 5 & 63),
        .tm_sec = (int)(time & 31) * 2,
    };
    return ws_dos_time_from_unix(timegm(&utc));
}
