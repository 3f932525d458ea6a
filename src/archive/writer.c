/* Section numbers are those of PKWARE's APPNOTE. */
#include "archive/writer.h"

#include "archive/records.h"
#include "base/ring.h"

#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#define PIECE_BYTES (512 * WS_KIB)
#define RING_SLOTS 4
#define WRITEBACK_BYTES (16 * WS_MIB)

enum {
    DEFLATE_VERSION = 20,
    ZIP64_VERSION = 45,
    MADE_BY = WS_ZIP_HOST_UNIX << 8 | 63,
};

/* A value that is too large becomes all ones, which sends the reader to the Zip64 record. */
static void put(GString *bytes, guint64 value, guint width)
{
    bool fits = width == 8 || value >> 8 * width == 0;
    guint64 field = GUINT64_TO_LE(fits ? value : G_MAXUINT64);
    g_string_append_len(bytes, (const char *)&field, width);
}

/* A local header (4.3.7), or the central one (4.3.12) if `offset` is given. A local Zip64 field has
 * both sizes, and a central one only the values that need it (4.5.3). */
static void put_header(GString *bytes, const WsZipItem *item, const guint64 *offset)
{
    bool is_large = MAX(item->size, item->packed_size) >= WS_ZIP64_MARK;
    guint64 values[] = {item->size, item->packed_size, offset ? *offset : 0};
    guint64 wide[G_N_ELEMENTS(values)];
    guint wide_count = 0;
    for (guint i = 0; i < G_N_ELEMENTS(values); i++) {
        if (offset ? values[i] >= WS_ZIP64_MARK : is_large && i < 2) {
            wide[wide_count++] = GUINT64_TO_LE(values[i]);
            values[i] = WS_ZIP64_MARK;
        }
    }
    put(bytes, offset ? WS_ZIP_CENTRAL_SIGNATURE : WS_ZIP_LOCAL_SIGNATURE, 4);
    if (offset)
        put(bytes, MADE_BY, 2);
    put(bytes, wide_count ? ZIP64_VERSION : DEFLATE_VERSION, 2);
    put(bytes, g_str_is_ascii(item->name) ? 0 : WS_ZIP_FLAG_UTF8, 2);
    put(bytes, item->method, 2);
    put(bytes, item->time, 4);
    put(bytes, item->crc, 4);
    put(bytes, values[1], 4);
    put(bytes, values[0], 4);
    put(bytes, strlen(item->name), 2);
    put(bytes, wide_count ? 4 + 8 * wide_count : 0, 2);
    if (offset) {
        put(bytes, 0, 6); /* comment length, disk number, internal attributes */
        put(bytes, (guint64)(S_IFREG | (item->is_executable ? 0755 : 0644)) << 16, 4);
        put(bytes, values[2], 4);
    }
    g_string_append(bytes, item->name);
    if (wide_count) {
        put(bytes, WS_ZIP64_FIELD, 2);
        put(bytes, 8 * (guint64)wide_count, 2);
        g_string_append_len(bytes, (const char *)wide, 8 * (gssize)wide_count);
    }
}

/* 4.3.14 to 4.3.16. */
static void put_end(GString *bytes, guint count, guint64 offset, guint64 size)
{
    if (count >= G_MAXUINT16 || MAX(offset, size) >= WS_ZIP64_MARK) {
        put(bytes, WS_ZIP_END64_SIGNATURE, 4);
        put(bytes, WS_ZIP_END64_BYTES - 12, 8);
        put(bytes, ZIP64_VERSION << 16 | ZIP64_VERSION, 4);
        put(bytes, 0, 8); /* disk numbers */
        put(bytes, count, 8);
        put(bytes, count, 8);
        put(bytes, size, 8);
        put(bytes, offset, 8);
        put(bytes, WS_ZIP_LOCATOR_SIGNATURE, 8); /* and the disk number */
        put(bytes, offset + size, 8);
        put(bytes, 1, 4); /* disks */
    }
    g_string_append(bytes, WS_ZIP_END_SIGNATURE);
    put(bytes, 0, 4); /* disk numbers */
    put(bytes, count, 2);
    put(bytes, count, 2);
    put(bytes, size, 4);
    put(bytes, offset, 4);
    put(bytes, 0, 2); /* comment length */
}

WsContent *ws_zip_assemble(const GArray *items)
{
    GString *locals = g_string_new(NULL);
    GString *directory = g_string_new(NULL);
    g_autofree gsize *starts = g_new0(gsize, items->len + 1);
    guint64 offset = 0;
    WS_EACH_IN_ARRAY (const WsZipItem, item, items) {
        put_header(directory, item, &offset);
        put_header(locals, item, NULL);
        starts[item_index + 1] = locals->len;
        offset += locals->len - starts[item_index] + item->packed_size;
    }
    put_end(directory, items->len, offset, directory->len);

    g_autoptr(WsContent) headers = ws_content_take_string(locals);
    g_autoptr(WsContent) tail = ws_content_take_string(directory);
    WsContent *archive = ws_content_new_chain();
    WS_EACH_IN_ARRAY (const WsZipItem, item, items) {
        gsize start = starts[item_index];
        ws_content_append(archive, headers, start, starts[item_index + 1] - start);
        ws_content_append(archive, item->source, item->offset, item->packed_size);
    }
    ws_content_append(archive, tail, 0, ws_content_size(tail));
    return archive;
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

bool ws_zip_verify(int fd, guint count, GError **error)
{
    int code = ZIP_ER_OK;
    zip_t *archive = NULL;
    /* Twice: before 1.11 libzip compares times through mktime(), whose answer for an hour that
     * daylight saving repeats depends on the call before. */
    for (int attempt = 0; attempt < 2 && !archive; attempt++) {
        int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        archive = zip_fdopen(copy, ZIP_CHECKCONS, &code);
        if (!archive)
            close(copy);
    }
    bool is_whole = archive && zip_get_num_entries(archive, 0) == count;
    zip_discard(archive);
    zip_error_t cause;
    zip_error_init_with_code(&cause, archive ? ZIP_ER_INCONS : code);
    if (!is_whole)
        g_set_error(error, WS_ERROR, WS_ERROR_SYSTEM, "libzip cannot read the archive back: %s",
                    zip_error_strerror(&cause));
    zip_error_fini(&cause);
    return is_whole;
}

/* One thread gathers and writes the pieces, and another, if there is one, hashes them. */
typedef struct {
    WsOutput *output;
    const WsContent *archive;
    const WsWork *work;
    WsRing *ring;
} Writer;

static bool write_pieces(const Writer *writer, GError **error)
{
    int fd = ws_output_fd(writer->output);
    guint64 size = ws_content_size(writer->archive);
    for (guint64 done = 0; done < size; done += PIECE_BYTES) {
        gsize count = MIN(size - done, PIECE_BYTES);
        if (!ws_content_read(writer->archive, done, ws_ring_slot(writer->ring), count, error))
            return false;
        if (!ws_write_at(fd, done, ws_ring_slot(writer->ring), count))
            return ws_fail_errno(error, "cannot write %s", ws_output_path(writer->output));
        /* The disk works while we do, which leaves little for the final fsync(). */
        if ((done + count) % WRITEBACK_BYTES == 0)
            sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
        ws_work_advance(writer->work, count);
        ws_ring_push(writer->ring, count);
    }
    return true;
}

static bool run_task(guint index, void *data, GError **error)
{
    const Writer *writer = data;
    if (index == 1) {
        ws_ring_help(writer->ring);
        return true;
    }
    bool is_written = write_pieces(writer, error);
    ws_ring_close(writer->ring);
    return is_written;
}

static void hash_piece(const guint8 *piece, gsize length, void *hasher)
{
    ws_hasher_update(hasher, piece, length);
}

static bool write_archive(WsOutput *output, const WsContent *archive, const WsWork *work,
                          WsSha256 *sha256, GError **error)
{
    ws_work_begin(work, "writing", ws_content_size(archive));
    g_autoptr(WsHasher) hasher = ws_hasher_new("sha256");
    g_autoptr(WsRing) ring = ws_ring_new(PIECE_BYTES, RING_SLOTS, hash_piece, hasher);
    Writer writer = {output, archive, work, ring};
    guint tasks = ws_content_size(archive) > PIECE_BYTES ? 2 : 1;
    if (!ws_work_run(work->jobs, tasks, run_task, &writer, error))
        return false;
    if (sha256)
        ws_hasher_finish(hasher, sha256->bytes);
    return true;
}

bool ws_zip_write(WsOutput *output, const GArray *items, const WsWork *work, WsSha256 *sha256,
                  GError **error)
{
    if (!require_spread(items, error))
        return ws_fail_within(error, ws_output_path(output));
    WsContent *archive = ws_zip_assemble(items);
    bool is_written = write_archive(output, archive, work, sha256, error);
    ws_content_unref(archive);
    return is_written && (ws_zip_verify(ws_output_fd(output), items->len, error) ||
                          ws_fail_within(error, ws_output_path(output)));
}
