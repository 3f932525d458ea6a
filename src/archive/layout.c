/* Walks an archive's body from its first byte, as PyPI and streaming installers do. */
#include "archive/records.h"

#define DESCRIPTOR_SIGNATURE 0x08074b50
#define LOCAL_HEADER_BYTES 30
#define LONGEST_DESCRIPTOR_BYTES 24
#define READ_AHEAD_BYTES (16 * WS_KIB)

/* Most members are small, so that one read brings the headers of several. */
typedef struct {
    const WsContent *content;
    guint64 start, end;
    guint8 *bytes;
} Window;

/* Lends those bytes until the next call. */
static const guint8 *peek(Window *window, guint64 offset, guint64 length, GError **error)
{
    if (!window->bytes || offset < window->start || offset + length > window->end) {
        guint64 ahead = MIN(READ_AHEAD_BYTES, ws_content_size(window->content) - offset);
        window->start = offset;
        window->end = offset + MAX(length, ahead);
        g_free(window->bytes);
        window->bytes = ws_content_dup(window->content, offset, window->end - offset, error);
    }
    return window->bytes ? window->bytes + (offset - window->start) : NULL;
}

static bool same_name(const char *name, const guint8 *stored, gsize length)
{
    if (strlen(name) != length)
        return false;
    for (gsize i = 0; i < length; i++)
        if ((guint8)name[i] != stored[i] && !(name[i] == '/' && stored[i] == '\\'))
            return false;
    return true;
}

/* In a local header the field holds both sizes or nothing (4.5.3). Tools that copy it over from the
 * central directory leave an offset there, which uv takes for a size. */
static bool is_sound_zip64_field(const WsZipEntry *entry, const WsZipEntry *header, WsCursor field)
{
    if (field.size == 0)
        return true;
    bool deferred = header->flags & WS_ZIP_FLAG_DESCRIPTOR;
    guint64 size = ws_cursor_u64(&field);
    if (field.size == 8)
        return entry->method == WS_ZIP_STORED && (deferred || size == entry->size);
    guint64 packed_size = ws_cursor_u64(&field);
    return (field.size == 16 || field.size == 24 || field.size == 28) &&
           (deferred || (size == entry->size && packed_size == entry->packed_size));
}

static void compare_headers(WsZip *zip, const WsZipEntry *entry, WsZipEntry header,
                            const guint8 *name_and_extras)
{
    WsZipExtras extras =
        ws_zip_parse_extras(name_and_extras + header.name_length, header.extras_length);
    if (extras.is_malformed)
        ws_zip_add_flaw(zip, WS_ZIP_UNUSUAL, entry, "a local extra field is cut short");
    if (extras.has_repeat)
        ws_zip_add_flaw(zip, WS_ZIP_UNUSUAL, entry, "a local extra field appears twice");
    if (extras.has_zip64 && !is_sound_zip64_field(entry, &header, extras.zip64))
        ws_zip_add_flaw(zip, WS_ZIP_DEFECTIVE, entry,
                        "the local Zip64 field does not hold the member's two sizes");

    ws_zip_widen(&extras, &header.size);
    ws_zip_widen(&extras, &header.packed_size);
    if (extras.lacks_value)
        ws_zip_add_flaw(zip, WS_ZIP_DEFECTIVE, entry,
                        "the local header defers to a Zip64 value that is missing");
    if (!same_name(entry->name, name_and_extras, header.name_length))
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry,
                        "the local header and the central directory disagree on the name");
    if (header.method != entry->method)
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry,
                        "the local header and the central directory disagree on the compression");
    if (!(header.flags & WS_ZIP_FLAG_DESCRIPTOR) &&
        (header.crc != entry->crc || header.size != entry->size ||
         header.packed_size != entry->packed_size))
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry,
                        "the local header and the central directory disagree on the CRC or size");
}

/* A descriptor's signature is optional and the width of its sizes is not marked (4.3.9), so this
 * tries each form. Returns its length, or 0 if no form agrees with the directory. */
static guint64 measure_descriptor(const WsZipEntry *entry, const guint8 *bytes, gsize size)
{
    for (guint form = 0; form < 4; form++) {
        WsCursor cursor = ws_cursor(bytes, size);
        guint width = form & 1 ? 4 : 8;
        if (form < 2 && ws_cursor_u32(&cursor) != DESCRIPTOR_SIGNATURE)
            continue;
        if (ws_cursor_u32(&cursor) == entry->crc &&
            ws_cursor_uint(&cursor, width) == entry->packed_size &&
            ws_cursor_uint(&cursor, width) == entry->size && !cursor.overrun)
            return cursor.position;
    }
    return 0;
}

static bool skip_descriptor(WsZip *zip, Window *window, const WsZipEntry *entry, guint64 limit,
                            guint64 *end, GError **error)
{
    gsize size = MIN(LONGEST_DESCRIPTOR_BYTES, limit - *end);
    const guint8 *bytes = peek(window, *end, size, error);
    if (!bytes)
        return false;
    guint64 length = measure_descriptor(entry, bytes, size);
    if (length)
        ws_zip_add_flaw(zip, WS_ZIP_UNUSUAL, entry, "the sizes follow the data, in a descriptor");
    else
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry,
                        "the data descriptor and the central directory disagree");
    *end += length;
    return true;
}

static bool misplace(WsZip *zip, WsZipEntry *entry, const char *description)
{
    entry->is_misplaced = true;
    ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry, description);
    return true;
}

/* Moves *end past the entry's last byte, which must come before `limit`. */
static bool visit_entry(WsZip *zip, Window *window, WsZipEntry *entry, guint64 limit, guint64 *end,
                        GError **error)
{
    static const char no_header[] = "there is no local header where the central directory says";
    if (entry->header_offset < *end)
        return misplace(zip, entry, "the member overlaps another");
    if (!ws_range_fits(entry->header_offset, LOCAL_HEADER_BYTES, limit))
        return misplace(zip, entry, no_header);
    const guint8 *bytes = peek(window, entry->header_offset, LOCAL_HEADER_BYTES, error);
    if (!bytes)
        return false;
    WsCursor cursor = ws_cursor(bytes, LOCAL_HEADER_BYTES);
    if (ws_cursor_u32(&cursor) != WS_ZIP_LOCAL_SIGNATURE)
        return misplace(zip, entry, no_header);
    WsZipEntry header = ws_zip_parse_header(&cursor);

    guint64 name_offset = entry->header_offset + LOCAL_HEADER_BYTES;
    entry->data_offset = name_offset + header.name_length + header.extras_length;
    if (!ws_range_fits(entry->data_offset, entry->packed_size, limit))
        return misplace(zip, entry, "the member runs into the central directory");
    const guint8 *name_and_extras =
        peek(window, name_offset, entry->data_offset - name_offset, error);
    if (!name_and_extras)
        return false;
    compare_headers(zip, entry, header, name_and_extras);
    *end = entry->data_offset + entry->packed_size;
    return !(header.flags & WS_ZIP_FLAG_DESCRIPTOR) ||
           skip_descriptor(zip, window, entry, limit, end, error);
}

static int compare_offsets(const void *a, const void *b)
{
    return WS_COMPARE((*(WsZipEntry *const *)a)->header_offset,
                      (*(WsZipEntry *const *)b)->header_offset);
}

bool ws_zip_check_layout(WsZip *zip, guint64 directory_offset, GError **error)
{
    g_autoptr(GPtrArray) in_order = g_ptr_array_sized_new(zip->entries->len);
    WS_EACH_IN_ARRAY (WsZipEntry, entry, zip->entries)
        g_ptr_array_add(in_order, entry);
    g_ptr_array_sort(in_order, compare_offsets);

    guint64 end = 0;
    bool has_gap = false;
    bool has_misplaced = false;
    bool ok = true;
    Window window = {zip->content};
    for (guint i = 0; ok && i < in_order->len; i++) {
        WsZipEntry *entry = in_order->pdata[i];
        has_gap |= entry->header_offset > end;
        ok = visit_entry(zip, &window, entry, directory_offset, &end, error);
        has_misplaced |= entry->is_misplaced;
    }
    g_free(window.bytes);
    if ((has_gap || end < directory_offset) && !has_misplaced)
        ws_zip_add_flaw(zip, WS_ZIP_UNUSUAL, NULL,
                        "there are stray bytes before or between the members");
    return ok;
}
