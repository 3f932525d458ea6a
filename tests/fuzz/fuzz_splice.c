/* The input is an edit and then a deflate stream. The inflater must agree with zlib about the
 * stream, and a splice must yield the edited bytes. */
#include "target.h"

#include "archive/splice.h"
#include "base/cursor.h"
#include "base/list.h"
#include "unit/bytes.h"
#include "unit/streams.h"

#include <string.h>

#define MOST_PLAIN_BYTES (3 * WS_INFLATE_PIECE_BYTES)
#define PATCH_COUNT 3

typedef struct {
    gint16 growth;
    struct {
        guint32 offset;
        guint8 size;
    } patches[PATCH_COUNT];
} Edit;

static Edit read_edit(WsCursor *cursor)
{
    Edit edit;
    edit.growth = (gint16)ws_cursor_u16(cursor);
    for (guint i = 0; i < PATCH_COUNT; i++) {
        edit.patches[i].offset = (guint32)ws_cursor_uint(cursor, 3);
        edit.patches[i].size = (guint8)ws_cursor_uint(cursor, 1);
    }
    return edit;
}

/* See archive/inflate.h for the one difference. */
static bool is_about_huffman_code(const char *complaint)
{
    return g_str_has_prefix(complaint, "invalid ") && g_str_has_suffix(complaint, " set");
}

static void compare_with_zlib(const GByteArray *packed, const ZlibReading *reading)
{
    g_autoptr(GByteArray) plain = inflate_whole(packed, reading->plain->len, NULL, NULL);
    if (!reading->complaint)
        g_assert_true(plain && bytes_equal(plain, reading->plain));
    else if (plain && !is_about_huffman_code(reading->complaint))
        g_error("only zlib rejects the stream: %s", reading->complaint);
}

static void check_splice(const GByteArray *packed, const ZlibReading *old, const Edit *edit)
{
    guint64 size = (guint64)MAX((gint64)old->plain->len + 4 * edit->growth, 0);
    g_autoptr(GArray) patches = ws_patches_new();
    guint8 filler[G_MAXUINT8];
    memset(filler, 0xa5, sizeof filler);
    for (guint i = 0; i < PATCH_COUNT; i++)
        ws_patches_add(patches, edit->patches[i].offset % (size + 1), filler,
                       edit->patches[i].size);
    g_autoptr(WsContent) base = content_of(old->plain->data, old->plain->len);
    g_autoptr(WsContent) plain = ws_content_patch(base, patches, size);
    g_autoptr(WsContent) stream = content_of(packed->data, packed->len);
    g_autoptr(GArray) checkpoints = ws_array_new(sizeof(WsCheckpoint), NULL);
    g_byte_array_unref(inflate_whole(packed, old->plain->len, checkpoints, NULL));
    g_autoptr(WsSpool) spool = ws_spool_new(g_get_tmp_dir());

    GError *error = NULL;
    g_autoptr(WsContent) spliced =
        ws_splice(&(WsDeflateStream){stream, base, checkpoints}, patches, plain,
                  &(WsDeflateSetup){.level = 1, .spool = spool, .work = {.jobs = 1}}, &error);
    g_assert_no_error(error);
    g_autoptr(GByteArray) result = bytes_of(spliced);
    g_autoptr(GByteArray) expected = bytes_of(plain);
    g_auto(ZlibReading) reading = zlib_inflate(result, size);
    g_assert_cmpstr(reading.complaint, ==, NULL);
    g_assert_true(bytes_equal(reading.plain, expected));
    compare_with_zlib(result, &reading);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    WsCursor cursor = ws_cursor(data, size);
    Edit edit = read_edit(&cursor);
    if (cursor.overrun)
        return 0;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    g_byte_array_append(packed, data + cursor.position, (guint)ws_cursor_left(&cursor));
    g_auto(ZlibReading) reading = zlib_inflate(packed, MOST_PLAIN_BYTES);
    if (reading.plain->len > MOST_PLAIN_BYTES)
        return 0;
    compare_with_zlib(packed, &reading);
    if (!reading.complaint)
        check_splice(packed, &reading, &edit);
    return 0;
}
