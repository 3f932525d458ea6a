#include "archive/records.h"

#define UNICODE_PATH_FIELD 0x7075

WsZipEntry ws_zip_parse_header(WsCursor *cursor)
{
    ws_cursor_take(cursor, 2); /* version needed */
    WsZipEntry header = {.flags = ws_cursor_u16(cursor)};
    header.method = ws_cursor_u16(cursor);
    header.time = ws_cursor_u32(cursor);
    header.crc = ws_cursor_u32(cursor);
    header.packed_size = ws_cursor_u32(cursor);
    header.size = ws_cursor_u32(cursor);
    header.name_length = ws_cursor_u16(cursor);
    header.extras_length = ws_cursor_u16(cursor);
    return header;
}

WsZipExtras ws_zip_parse_extras(const guint8 *bytes, gsize size)
{
    WsZipExtras extras = {0};
    WsCursor cursor = ws_cursor(bytes, size);
    while (ws_cursor_left(&cursor) > 0) {
        guint16 id = ws_cursor_u16(&cursor);
        guint16 length = ws_cursor_u16(&cursor);
        const guint8 *data = ws_cursor_take(&cursor, length);
        if (data && id == WS_ZIP64_FIELD) {
            extras.has_repeat |= extras.has_zip64;
            extras.has_zip64 = true;
            extras.zip64 = ws_cursor(data, length);
        } else if (data && id == UNICODE_PATH_FIELD) {
            extras.has_repeat |= extras.has_unicode_path;
            extras.has_unicode_path = true;
            extras.unicode_path = ws_cursor(data, length);
        }
    }
    extras.is_malformed = cursor.overrun;
    return extras;
}

void ws_zip_widen(WsZipExtras *extras, guint64 *field)
{
    if (*field != WS_ZIP64_MARK)
        return;
    if (ws_cursor_left(&extras->zip64) >= sizeof *field)
        *field = ws_cursor_u64(&extras->zip64);
    else
        extras->lacks_value = true;
}

static WsZipFlaw *find_flaw(WsZip *zip, WsZipFlawLevel level, const char *description)
{
    WS_EACH_IN_ARRAY (WsZipFlaw, flaw, zip->flaws)
        if (g_str_equal(flaw->description, description))
            return flaw;
    WsZipFlaw flaw = {level, description, g_ptr_array_new()};
    g_array_append_val(zip->flaws, flaw);
    return &g_array_index(zip->flaws, WsZipFlaw, zip->flaws->len - 1);
}

void ws_zip_add_flaw(WsZip *zip, WsZipFlawLevel level, const WsZipEntry *entry,
                     const char *description)
{
    WsZipFlaw *flaw = find_flaw(zip, level, description);
    if (entry)
        g_ptr_array_add(flaw->names, entry->name);
}
