#include "archive/frame.h"

#include "archive/stamp.h"
#include "archive/zip64.h"
#include "base/limits.h"
#include "base/list.h"

#include <stdio.h>
#include <string.h>
#include <zip.h>

/* libzip sees an archive with the members' data in it. It goes back only to rewrite the header of
 * the member that it has just passed through. */
typedef struct {
    WsZipFrame *frame;
    guint64 position;  /* in that archive */
    guint64 left_out;  /* of it, so far */
    guint64 data_size; /* of the last member that was opened */
    guint64 unserved;  /* of that */
    bool is_in_member;
    WsZip64Mender mender;
    WsStamper stamper;
} Framer;

typedef struct {
    Framer *framer;
    const WsZipItem *item;
} MemberSource;

static zip_int64_t report_error(void *data, zip_uint64_t length)
{
    zip_error_t error;
    zip_error_init_with_code(&error, ZIP_ER_WRITE);
    return zip_error_to_data(&error, data, length);
}

/* Told that they are deflated, and their CRC, libzip takes the bytes unseen. */
static zip_int64_t describe_member(const WsZipItem *item, zip_stat_t *status)
{
    zip_stat_init(status);
    status->valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD;
    status->size = item->size;
    status->comp_size = item->packed_size;
    status->crc = item->crc;
    status->comp_method = ZIP_CM_DEFLATE;
    return sizeof *status;
}

static void open_member(Framer *framer, const WsZipItem *item)
{
    framer->is_in_member = true;
    framer->data_size = framer->unserved = item->packed_size;
    g_array_append_val(framer->frame->data_positions, framer->frame->bytes->len);
}

static zip_int64_t serve_member(void *state, void *data, zip_uint64_t length,
                                zip_source_cmd_t command)
{
    const MemberSource *source = state;
    Framer *framer = source->framer;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        framer->stamper.current = source->item;
        return describe_member(source->item, data);
    case ZIP_SOURCE_OPEN:
        open_member(framer, source->item);
        return 0;
    case ZIP_SOURCE_CLOSE:
        framer->is_in_member = false;
        return 0;
    case ZIP_SOURCE_READ: /* only the count matters */
        length = MIN(length, framer->unserved);
        framer->unserved -= length;
        return (zip_int64_t)length;
    case ZIP_SOURCE_ERROR:
        return report_error(data, length);
    default:
        return 0;
    }
}

static void write_bytes(Framer *framer, const void *bytes, gsize size)
{
    if (framer->is_in_member) {
        framer->left_out += size;
    } else {
        GString *frame = framer->frame->bytes;
        bool is_rewrite = framer->position < frame->len + framer->left_out;
        gsize at = framer->position - framer->left_out + (is_rewrite ? framer->data_size : 0);
        bytes = ws_zip64_mend(&framer->mender, ws_stamp(&framer->stamper, bytes, size), &size);
        g_string_overwrite_len(frame, at, bytes, (gssize)size);
    }
    framer->position += size;
}

/* To libzip this is an empty file that it then replaces. */
static zip_int64_t serve_archive(void *state, void *data, zip_uint64_t length,
                                 zip_source_cmd_t command)
{
    Framer *framer = state;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_WRITE:
        write_bytes(framer, data, length);
        return (zip_int64_t)length;
    case ZIP_SOURCE_SEEK_WRITE:
        framer->position = (guint64)seek->offset;
        return seek->whence == SEEK_SET ? 0 : -1;
    case ZIP_SOURCE_TELL_WRITE:
        return (zip_int64_t)framer->position;
    case ZIP_SOURCE_ERROR:
        return report_error(data, length);
    default:
        return 0;
    }
}

static bool add_member(zip_t *archive, MemberSource *state)
{
    const WsZipItem *item = state->item;
    zip_source_t *source = zip_source_function(archive, serve_member, state);
    zip_int64_t added = source ? zip_file_add(archive, item->name, source, ZIP_FL_ENC_GUESS) : -1;
    if (added < 0) {
        zip_source_free(source);
        return false;
    }
    zip_uint64_t index = (zip_uint64_t)added;
    guint32 mode = S_IFREG | (item->is_executable ? 0755 : 0644);
    return zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 0) == 0 &&
           zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, mode << 16) == 0 &&
           zip_file_set_dostime(archive, index, (guint16)item->time, (guint16)(item->time >> 16),
                                0) == 0;
}

/* libzip keeps the names in a table under this fixed hash, which chosen names make quadratic. */
static bool require_spread(const GArray *items, GError **error)
{
    guint buckets = 1U << g_bit_storage(items->len);
    g_autofree guint *counts = g_new0(guint, buckets);
    WS_EACH_IN_ARRAY (const WsZipItem, item, items) {
        guint32 hash = 5381;
        for (const char *at = item->name; *at; at++)
            hash = hash * 33 + (guint8)*at;
        if (++counts[hash % buckets] > WS_MAX_COLLIDING_NAMES)
            return ws_fail(error, WS_ERROR_LIMIT,
                           "more than %d names have the same hash as %s, which is the limit",
                           WS_MAX_COLLIDING_NAMES, item->name);
    }
    return true;
}

bool ws_zip_frame_make(WsZipFrame *frame, const GArray *items, GError **error)
{
    *frame = (WsZipFrame){g_string_new(NULL), ws_array_new(sizeof(gsize), NULL)};
    if (!require_spread(items, error))
        return false;
    Framer framer = {frame, .stamper.items = items};
    zip_source_t *sink = zip_source_function_create(serve_archive, &framer, NULL);
    zip_t *archive = sink ? zip_open_from_source(sink, ZIP_CREATE | ZIP_TRUNCATE, NULL) : NULL;
    if (!archive)
        g_error("libzip cannot start");
    g_autofree MemberSource *sources = g_new(MemberSource, items->len);
    bool added = true;
    for (guint i = 0; i < items->len && added; i++) {
        sources[i] = (MemberSource){&framer, &g_array_index(items, WsZipItem, i)};
        added = add_member(archive, &sources[i]);
    }
    if (added && zip_close(archive) == 0) {
        g_assert(frame->data_positions->len == items->len);
        return true;
    }
    g_set_error(error, WS_ERROR, WS_ERROR_SYSTEM, "%s", zip_strerror(archive));
    zip_discard(archive);
    return false;
}

void ws_zip_frame_clear(WsZipFrame *frame)
{
    if (frame->bytes)
        g_string_free(frame->bytes, true);
    g_clear_pointer(&frame->data_positions, g_array_unref);
}
