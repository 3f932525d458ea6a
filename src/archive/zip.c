#include "archive/zip.h"

#include "archive/records.h"

#include <time.h>

#define END_BYTES 22
#define LOCATOR_BYTES 20
#define FIRST_SECOND G_GINT64_CONSTANT(315532800) /* 1980-01-01 00:00:00 */
#define LAST_SECOND G_GINT64_CONSTANT(4354819198) /* 2107-12-31 23:59:58 */

typedef struct {
    guint64 position; /* of the end records, and so of the directory's end */
    guint64 count_on_disk;
    guint64 count;
    guint64 directory_size;
    guint64 directory_offset;
} EndRecord;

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

static bool fail_without_directory(const WsZip *zip, GError **error)
{
    char magic[4] = {0};
    if (!ws_content_read(zip->content, 0, magic, MIN(sizeof magic, ws_content_size(zip->content)),
                         error))
        return false;
    if (memcmp(magic, "PK\3\4", sizeof magic) == 0)
        return ws_fail(error, WS_ERROR_CORRUPT,
                       "the ZIP archive is truncated: its central directory is missing; "
                       "copy or build the wheel again");
    return ws_fail(error, WS_ERROR_CORRUPT,
                   "it is %s, not a ZIP archive; name a wheel that a build produced",
                   ws_content_size(zip->content) ? "some other kind of file" : "an empty file");
}

static bool read_end(WsZip *zip, EndRecord *end, GError **error)
{
    guint64 size = ws_content_size(zip->content);
    guint64 tail_size = MIN(size, END_BYTES + G_MAXUINT16);
    g_autofree guint8 *tail = ws_content_dup(zip->content, size - tail_size, tail_size, error);
    if (!tail)
        return false;
    guint64 from_end = END_BYTES;
    while (from_end <= tail_size &&
           memcmp(tail + tail_size - from_end, WS_ZIP_END_SIGNATURE, 4) != 0)
        from_end++;
    if (from_end > tail_size)
        return fail_without_directory(zip, error);

    WsCursor cursor = ws_cursor(tail + tail_size - from_end, from_end);
    ws_cursor_take(&cursor, 8); /* signature, disk numbers */
    end->position = size - from_end;
    end->count_on_disk = ws_cursor_u16(&cursor);
    end->count = ws_cursor_u16(&cursor);
    end->directory_size = ws_cursor_u32(&cursor);
    end->directory_offset = ws_cursor_u32(&cursor);
    if (!ws_cursor_take(&cursor, ws_cursor_u16(&cursor)))
        ws_zip_add_flaw(zip, WS_ZIP_DEFECTIVE, NULL, "the archive's comment is cut short");
    if (ws_cursor_left(&cursor) > 0)
        ws_zip_add_flaw(zip, WS_ZIP_UNUSUAL, NULL, "there are bytes after the end of the archive");
    return true;
}

/* Overrides `end` if the archive has Zip64 end records (4.3.14, 4.3.15). */
static bool read_end64(WsZip *zip, EndRecord *end, GError **error)
{
    guint8 bytes[WS_ZIP_END64_BYTES + LOCATOR_BYTES];
    if (end->position < sizeof bytes)
        return true;
    if (!ws_content_read(zip->content, end->position - sizeof bytes, bytes, sizeof bytes, error))
        return false;
    WsCursor locator = ws_cursor(bytes + WS_ZIP_END64_BYTES, LOCATOR_BYTES);
    if (ws_cursor_u32(&locator) != WS_ZIP_LOCATOR_SIGNATURE)
        return true;

    WsCursor cursor = ws_cursor(bytes, WS_ZIP_END64_BYTES);
    if (ws_cursor_u32(&cursor) != WS_ZIP_END64_SIGNATURE ||
        ws_cursor_u64(&cursor) != WS_ZIP_END64_BYTES - 12)
        return ws_fail(error, WS_ERROR_CORRUPT,
                       "the Zip64 end record is damaged or has extensible data, which installers "
                       "reject; build the wheel again");
    ws_cursor_take(&cursor, 12); /* versions, disk numbers */
    end->position -= sizeof bytes;
    end->count_on_disk = ws_cursor_u64(&cursor);
    end->count = ws_cursor_u64(&cursor);
    end->directory_size = ws_cursor_u64(&cursor);
    end->directory_offset = ws_cursor_u64(&cursor);
    return true;
}

static void check_name(WsZip *zip, WsZipEntry *entry, guint host, WsCursor alias)
{
    gsize length = entry->name_length;
    /* Whatever follows a NUL is lost to us as it is to Python, but not to every reader. */
    if (strlen(entry->name) != length)
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry, "the name has a NUL byte in it");
    else if (!g_utf8_validate(entry->name, -1, NULL))
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry, "the name is not in UTF-8");
    else if (alias.size > 0 && (!ws_cursor_take(&alias, 5) || ws_cursor_left(&alias) != length ||
                                memcmp(ws_cursor_take(&alias, length), entry->name, length) != 0))
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry, "a Unicode path field gives another name");
    else if (!g_str_is_ascii(entry->name) && !(entry->flags & WS_ZIP_FLAG_UTF8))
        ws_zip_add_flaw(zip, WS_ZIP_DEFECTIVE, entry,
                        "the name is UTF-8 but is not marked so, and pip would garble it");

    if (host != WS_ZIP_HOST_UNIX && strchr(entry->name, '\\')) {
        g_strdelimit(entry->name, "\\", '/');
        ws_zip_add_flaw(zip, WS_ZIP_DEFECTIVE, entry,
                        "the name has backslashes for slashes, which only Windows follows");
    }
}

/* Reads one central header (4.3.12). */
static bool read_entry(WsZip *zip, WsCursor *cursor, GError **error)
{
    guint32 signature = ws_cursor_u32(cursor);
    guint host = ws_cursor_u16(cursor) >> 8;
    WsZipEntry entry = ws_zip_parse_header(cursor);
    guint16 comment_length = ws_cursor_u16(cursor);
    ws_cursor_take(cursor, 4); /* disk number, internal attributes */
    guint32 mode = ws_cursor_u32(cursor) >> 16;
    entry.header_offset = ws_cursor_u32(cursor);
    const char *name = (const char *)ws_cursor_take(cursor, entry.name_length);
    const guint8 *extra_bytes = ws_cursor_take(cursor, entry.extras_length);
    ws_cursor_take(cursor, comment_length);
    if (cursor->overrun || signature != WS_ZIP_CENTRAL_SIGNATURE)
        return ws_fail(
            error, WS_ERROR_CORRUPT,
            "the central directory is damaged at entry %u; copy or build the wheel again",
            zip->entries->len + 1);
    if (entry.name_length > WS_MAX_NAME_BYTES)
        return ws_fail(error, WS_ERROR_LIMIT,
                       "a member's name has %u bytes, and the limit is %d: %.40s...",
                       entry.name_length, WS_MAX_NAME_BYTES, name);

    WsZipExtras extras = ws_zip_parse_extras(extra_bytes, entry.extras_length);
    ws_zip_widen(&extras, &entry.size);
    ws_zip_widen(&extras, &entry.packed_size);
    ws_zip_widen(&extras, &entry.header_offset);
    entry.name = g_strndup(name, entry.name_length);
    check_name(zip, &entry, host, extras.unicode_path);
    entry.is_directory = g_str_has_suffix(entry.name, "/");
    entry.is_symlink = !entry.is_directory && S_ISLNK(mode);
    entry.is_executable = mode & 0111;
    if (entry.is_directory && entry.size > 0)
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, &entry, "a directory entry has contents");
    if (extras.is_malformed)
        ws_zip_add_flaw(zip, WS_ZIP_DEFECTIVE, &entry, "a central extra field is cut short");
    if (extras.lacks_value)
        ws_zip_add_flaw(zip, WS_ZIP_DEFECTIVE, &entry,
                        "the central header defers to a Zip64 value that is missing");
    if (extras.has_repeat)
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, &entry, "a central extra field appears twice");
    if (comment_length > 0)
        ws_zip_add_flaw(zip, WS_ZIP_UNUSUAL, &entry, "the member has a comment");
    g_array_append_val(zip->entries, entry);
    return true;
}

static bool read_directory(WsZip *zip, const EndRecord *end, GError **error)
{
    if (!ws_range_fits(end->directory_offset, end->directory_size, end->position))
        return ws_fail(error, WS_ERROR_CORRUPT,
                       "part of the ZIP archive is missing: its central directory does not fit "
                       "in it; copy or build the wheel again");
    if (!ws_require_size("the central directory", end->directory_size, WS_MAX_DIRECTORY_BYTES,
                         error))
        return false;
    guint64 start = end->position - end->directory_size;
    g_autofree guint8 *bytes = ws_content_dup(zip->content, start, end->directory_size, error);
    if (!bytes)
        return false;
    for (WsCursor cursor = ws_cursor(bytes, end->directory_size); ws_cursor_left(&cursor) > 0;)
        if (!ws_require_count("the archive", zip->entries->len + 1, WS_MAX_MEMBERS, "members",
                              error) ||
            !read_entry(zip, &cursor, error))
            return false;
    /* Something was put in front of the archive, and its offsets were not adjusted. */
    WS_EACH_IN_ARRAY (WsZipEntry, entry, zip->entries)
        entry->header_offset += start - end->directory_offset;
    if (end->count != zip->entries->len || end->count_on_disk != end->count)
        ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, NULL,
                        "the end record miscounts the entries of the central directory");
    return true;
}

static void find_repeated_names(WsZip *zip)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH_IN_ARRAY (WsZipEntry, entry, zip->entries) {
        if (g_hash_table_add(seen, entry->name))
            continue;
        if (entry->is_directory)
            ws_zip_add_flaw(zip, WS_ZIP_UNUSUAL, entry, "a directory entry is repeated");
        else
            ws_zip_add_flaw(zip, WS_ZIP_AMBIGUOUS, entry, "two members have this name");
    }
}

static void clear_entry(void *entry)
{
    g_free(((WsZipEntry *)entry)->name);
}

static void clear_flaw(void *flaw)
{
    g_ptr_array_unref(((WsZipFlaw *)flaw)->names);
}

WsZip *ws_zip_read(WsContent *content, GError **error)
{
    g_autoptr(WsZip) zip = g_new0(WsZip, 1);
    zip->content = ws_content_ref(content);
    zip->entries = ws_array_new(sizeof(WsZipEntry), clear_entry);
    zip->flaws = ws_array_new(sizeof(WsZipFlaw), clear_flaw);
    EndRecord end = {0};
    if (!read_end(zip, &end, error) || !read_end64(zip, &end, error) ||
        !read_directory(zip, &end, error) ||
        !ws_zip_check_layout(zip, end.position - end.directory_size, error))
        return NULL;
    find_repeated_names(zip);
    return g_steal_pointer(&zip);
}

void ws_zip_free(WsZip *zip)
{
    if (!zip)
        return;
    ws_content_unref(zip->content);
    g_array_unref(zip->entries);
    g_array_unref(zip->flaws);
    g_free(zip);
}
