/* Drives the archive layer from end to end.
 *
 *   rezip points ZIP           prints "BIT OFFSET NAME" for the first block in each 256 KiB
 *   rezip splice OLD NEW OUT   writes NEW's members to OUT: spliced from the deflated member of the
 *                              same name in OLD if there is one, and otherwise compressed afresh
 */
#include "archive/splice.h"
#include "archive/writer.h"
#include "base/cursor.h"
#include "base/list.h"
#include "unit/bytes.h"
#include "unit/streams.h"

#include <stdio.h>
#include <stdlib.h>

static GError *error;

static void check(bool succeeded)
{
    if (succeeded)
        return;
    fprintf(stderr, "rezip: %s\n", error->message);
    _Exit(2);
}

static void *checked(void *result)
{
    check(result != NULL);
    return result;
}

static WsZip *open_zip(const char *path)
{
    g_autoptr(WsContent) content = checked(ws_content_open(path, &error));
    return checked(ws_zip_read(content, &error));
}

static GByteArray *read_member(const WsZip *zip, const WsZipEntry *entry, GArray *checkpoints)
{
    g_autoptr(WsInflater) inflater =
        checked(ws_inflater_for_entry(zip, entry, checkpoints, &error));
    return checked(drain_inflater(inflater, &error));
}

static void print_points(const char *path)
{
    g_autoptr(WsZip) zip = open_zip(path);
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, zip->entries) {
        g_autoptr(WsContent) slice =
            ws_content_slice(zip->content, entry->data_offset, entry->packed_size);
        g_autoptr(GByteArray) packed = bytes_of(slice);
        g_auto(ZlibReading) reading = zlib_inflate(packed, entry->size);
        guint64 next = 0;
        WS_EACH_IN_ARRAY (const WsAccessPoint, point, reading.blocks) {
            if (point->offset < next)
                continue;
            printf("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s\n", point->bit, point->offset,
                   entry->name);
            next = ws_round_up(point->offset + 1, WS_INFLATE_PIECE_BYTES);
        }
    }
}

/* One patch for each run of bytes that differ or are new. */
static GArray *find_patches(const GByteArray *old, const GByteArray *new)
{
    GArray *patches = ws_patches_new();
    for (guint start = 0, end = 0; start < new->len; start = ++end) {
        while (end < new->len && (end >= old->len || old->data[end] != new->data[end]))
            end++;
        if (end > start)
            ws_patches_add(patches, start, new->data + start, end - start);
    }
    return patches;
}

static WsContent *splice_member(const WsZip *zip, const WsZipEntry *entry, const GByteArray *new,
                                const WsDeflateSetup *setup)
{
    g_autoptr(GArray) checkpoints = ws_array_new(sizeof(WsCheckpoint), NULL);
    g_autoptr(GByteArray) old = read_member(zip, entry, checkpoints);
    g_autoptr(GArray) patches = find_patches(old, new);
    g_autoptr(WsContent) base = content_of(old->data, old->len);
    g_autoptr(WsContent) plain = ws_content_patch(base, patches, new->len);
    g_autoptr(WsContent) packed =
        ws_content_slice(zip->content, entry->data_offset, entry->packed_size);
    return checked(
        ws_splice(&(WsDeflateStream){packed, base, checkpoints}, patches, plain, setup, &error));
}

static WsContent *pack(const WsZip *old, const char *name, const GByteArray *bytes,
                       const WsDeflateSetup *setup)
{
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, old->entries)
        if (g_str_equal(entry->name, name) && entry->method == WS_ZIP_DEFLATED)
            return splice_member(old, entry, bytes, setup);
    g_autoptr(WsContent) plain = content_of(bytes->data, bytes->len);
    WsContent *stream = ws_content_new_chain();
    check(ws_deflate_range(plain, 0, bytes->len, setup, stream, &error));
    return stream;
}

static void splice_archive(const char *old_path, const char *new_path, const char *output_path)
{
    g_autoptr(WsZip) old = open_zip(old_path);
    g_autoptr(WsZip) new = open_zip(new_path);
    g_autoptr(WsSpool) spool = ws_spool_new(g_get_tmp_dir());
    WsDeflateSetup setup = {.level = 6, .spool = spool, .work = {.jobs = 2}};
    g_autoptr(GPtrArray) streams = g_ptr_array_new_with_free_func((GDestroyNotify)ws_content_unref);
    g_autoptr(GArray) items = ws_array_new(sizeof(WsZipItem), NULL);
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, new->entries) {
        g_autoptr(GByteArray) bytes = read_member(new, entry, NULL);
        WsContent *stream = pack(old, entry->name, bytes, &setup);
        g_ptr_array_add(streams, stream);
        WsZipItem item = {.name = entry->name,
                          .source = stream,
                          .packed_size = ws_content_size(stream),
                          .size = entry->size,
                          .crc = entry->crc,
                          .time = entry->time,
                          .method = WS_ZIP_DEFLATED,
                          .is_executable = entry->is_executable};
        g_array_append_val(items, item);
    }
    g_autoptr(WsOutput) output = checked(ws_output_new(output_path, &error));
    check(ws_zip_write(output, items, &setup.work, NULL, &error) &&
          ws_output_publish(output, NULL, true, &error));
}

int main(int argc, char **argv)
{
    if (argc == 3 && g_str_equal(argv[1], "points")) {
        print_points(argv[2]);
    } else if (argc == 5 && g_str_equal(argv[1], "splice")) {
        splice_archive(argv[2], argv[3], argv[4]);
    } else {
        fputs("usage: rezip points ZIP | rezip splice OLD NEW OUT\n", stderr);
        return 2;
    }
    return 0;
}
