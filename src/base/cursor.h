/* A reader over untrusted bytes. It remembers an overrun and yields zeros from then on, so a parser
 * reads a whole record and checks once. */
#pragma once

#include "base/base.h"

typedef struct {
    const guint8 *bytes;
    guint64 size;
    guint64 position;
    bool big_endian;
    bool overrun;
} WsCursor;

/* Does [offset, offset + length) lie within [0, size)? Cannot overflow. */
static inline bool ws_range_fits(guint64 offset, guint64 length, guint64 size)
{
    return offset <= size && length <= size - offset;
}

static inline bool ws_ranges_overlap(guint64 a, guint64 a_length, guint64 b, guint64 b_length)
{
    return a_length && b_length && (a <= b ? b - a < a_length : a - b < b_length);
}

static inline guint64 ws_round_up(guint64 value, guint64 multiple)
{
    return multiple > 1 ? (value + multiple - 1) / multiple * multiple : value;
}

static inline WsCursor ws_cursor(const void *bytes, guint64 size)
{
    return (WsCursor){.bytes = bytes, .size = size};
}

static inline guint64 ws_cursor_left(const WsCursor *cursor)
{
    return cursor->overrun ? 0 : cursor->size - cursor->position;
}

/* Lends the next `length` bytes, or NULL on an overrun. */
static inline const guint8 *ws_cursor_take(WsCursor *cursor, guint64 length)
{
    if (cursor->overrun || length > ws_cursor_left(cursor)) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->position += length;
    return cursor->bytes + cursor->position - length;
}

static inline guint64 ws_cursor_uint(WsCursor *cursor, guint width)
{
    const guint8 *bytes = ws_cursor_take(cursor, width);
    guint64 value = 0;
    for (guint i = 0; bytes && i < width; i++)
        value = value << 8 | bytes[cursor->big_endian ? i : width - 1 - i];
    return value;
}

static inline guint16 ws_cursor_u16(WsCursor *cursor)
{
    return (guint16)ws_cursor_uint(cursor, 2);
}

static inline guint32 ws_cursor_u32(WsCursor *cursor)
{
    return (guint32)ws_cursor_uint(cursor, 4);
}

static inline guint64 ws_cursor_u64(WsCursor *cursor)
{
    return ws_cursor_uint(cursor, 8);
}
