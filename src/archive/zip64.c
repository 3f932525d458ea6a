#include "archive/zip64.h"

#include <stdbool.h>
#include <string.h>

#define EMPTY_FIELD "\1\0\0\0"
#define EMPTY_FIELD_BYTES 4
#define LOCAL_VERSION_AT 4
#define ZIP64_VERSION 45
#define WIDE_MARK "\xff\xff\xff\xff\0\0\0\0"

typedef struct {
    const char *signature;
    gsize size;
    guint extras_length_at;
    guint values_at[4]; /* those that can defer to Zip64, and then 0 */
} HeaderKind;

static const HeaderKind local = {"PK\3\4", 30, 28, {18, 22}};       /* 4.3.7 */
static const HeaderKind central = {"PK\1\2", 46, 30, {20, 24, 42}}; /* 4.3.12 */

/* We ask for no extra fields, so any that a header announces is the Zip64 one. */
static bool announces_field(const HeaderKind *kind, const guint8 *bytes, gsize size,
                            guint8 field_bytes)
{
    return size == kind->size && memcmp(bytes, kind->signature, strlen(kind->signature)) == 0 &&
           bytes[kind->extras_length_at] == field_bytes && bytes[kind->extras_length_at + 1] == 0;
}

static void make_room(WsZip64Mender *mender, const guint8 *header)
{
    mender->missing_bytes = 0;
    for (const guint *at = central.values_at; *at; at++)
        if (memcmp(header + *at, WIDE_MARK, sizeof(guint32)) == 0)
            mender->missing_bytes += sizeof(guint64);
    memcpy(mender->replacement, header, central.size);
    mender->replacement[central.extras_length_at] += mender->missing_bytes;
}

static gsize fill_field(WsZip64Mender *mender)
{
    gsize size = EMPTY_FIELD_BYTES + mender->missing_bytes;
    memcpy(mender->replacement, EMPTY_FIELD WIDE_MARK WIDE_MARK WIDE_MARK, size);
    mender->replacement[2] = mender->missing_bytes;
    mender->missing_bytes = 0;
    return size;
}

static void defer_to_field(WsZip64Mender *mender, const guint8 *header)
{
    memcpy(mender->replacement, header, local.size);
    mender->replacement[LOCAL_VERSION_AT] = ZIP64_VERSION;
    for (const guint *at = local.values_at; *at; at++)
        memset(mender->replacement + *at, 0xff, sizeof(guint32));
}

/* libzip writes a header, the name and the head of each extra field in a call of its own. */
const void *ws_zip64_mend(WsZip64Mender *mender, const void *bytes, gsize *size)
{
    if (announces_field(&central, bytes, *size, EMPTY_FIELD_BYTES))
        make_room(mender, bytes);
    else if (announces_field(&local, bytes, *size, EMPTY_FIELD_BYTES + 2 * sizeof(guint64)))
        defer_to_field(mender, bytes);
    else if (mender->missing_bytes && *size == EMPTY_FIELD_BYTES &&
             memcmp(bytes, EMPTY_FIELD, EMPTY_FIELD_BYTES) == 0)
        *size = fill_field(mender);
    else
        return bytes;
    return mender->replacement;
}
