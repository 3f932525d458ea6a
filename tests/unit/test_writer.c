#include "archive/writer.h"
#include "base/list.h"
#include "unit/bytes.h"
#include "unit/streams.h"
#include "unit/unit.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#define SOME_TIME 0x58216000

static GArray *items_of(const WsZipItem *items, guint count)
{
    return g_array_append_vals(ws_array_new(sizeof(WsZipItem), NULL), items, count);
}

/* The archive as it reads back, which must be as it was described and without a flaw. */
static WsZip *write_and_read(const GArray *items)
{
    g_autoptr(WsOutput) output = ws_output_new("a.whl", NULL);
    assert_true(ws_zip_write(output, items, &(WsWork){.jobs = 1}, NULL, NULL));
    g_autoptr(WsContent) content = ws_output_content(output, NULL);
    WsZip *zip = ws_zip_read(content, NULL);
    assert_non_null(zip);
    WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, zip->flaws)
        fail_msg("%s", flaw->description);
    assert_int_equal(zip->entries->len, items->len);
    WS_EACH_IN_ARRAY (const WsZipItem, item, items) {
        const WsZipEntry *entry = &g_array_index(zip->entries, WsZipEntry, item_index);
        assert_string_equal(entry->name, item->name);
        assert_int_equal(entry->size, item->size);
        assert_int_equal(entry->packed_size, item->packed_size);
        assert_int_equal(entry->crc, item->crc);
        assert_int_equal(entry->time, item->time);
        assert_int_equal(entry->method, item->method);
        assert_int_equal(entry->is_executable, item->is_executable);
    }
    return zip;
}

TEST(packed_bytes_are_written_as_they_are)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GByteArray) plain = bytes_sample(random, WS_MIB);
    g_autoptr(GByteArray) packed = zlib_deflate(plain, (ZlibRecipe){1, Z_HUFFMAN_ONLY, 8});
    g_autoptr(WsContent) stored = content_of(plain->data, plain->len);
    g_autoptr(WsContent) deflated = content_of(packed->data, packed->len);
    g_autoptr(WsContent) empty_stream = content_of("\3\0", 2);
    guint32 crc = (guint32)crc32(0, plain->data, plain->len);
    guint32 part_crc = (guint32)crc32(0, plain->data + 7, 5);
    const WsZipItem members[] = {
        {"z/deflated", deflated, 0, packed->len, plain->len, crc, SOME_TIME, WS_ZIP_DEFLATED, true},
        {"a/stored", stored, 0, plain->len, plain->len, crc, SOME_TIME, WS_ZIP_STORED},
        {"é, \"part\"", stored, 7, 5, 5, part_crc, ws_dos_time_from_unix(0), WS_ZIP_STORED},
        {"empty", stored, 0, 0, 0, 0, ws_dos_time_from_unix(G_MAXINT64), WS_ZIP_STORED},
        {"empty stream", empty_stream, 0, 2, 0, 0, SOME_TIME, WS_ZIP_DEFLATED},
    };
    g_autoptr(GArray) items = items_of(members, G_N_ELEMENTS(members));
    g_autoptr(WsZip) zip = write_and_read(items);
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, zip->entries) {
        const WsZipItem *item = &members[entry_index];
        gsize size = item->packed_size;
        g_autofree void *written = ws_content_dup(zip->content, entry->data_offset, size, NULL);
        g_autofree void *given = ws_content_dup(item->source, item->offset, size, NULL);
        assert_memory_equal(written, given, size);
    }
}

/* The writer does not inflate, so a size need only be claimed. */
TEST(sizes_on_both_sides_of_zip64)
{
    g_autoptr(WsContent) stream = content_of("\3\0", 2);
    for (guint64 size = G_MAXUINT32 - 1; size <= G_MAXUINT32 + G_GUINT64_CONSTANT(1); size++) {
        const WsZipItem members[] = {
            {"huge", stream, 0, 2, size, 1, SOME_TIME, WS_ZIP_DEFLATED},
            {"small", stream, 0, 2, 0, 0, SOME_TIME, WS_ZIP_DEFLATED},
        };
        g_autoptr(GArray) items = items_of(members, G_N_ELEMENTS(members));
        g_autoptr(WsZip) zip = write_and_read(items);
        g_autofree guint8 *header = ws_content_dup(zip->content, 0, 30, NULL);
        assert_int_equal(header[28], size < G_MAXUINT32 ? 0 : 20);
        if (size >= G_MAXUINT32)
            assert_memory_equal(header + 18, "\xff\xff\xff\xff\xff\xff\xff\xff", 8);
    }
}

/* The large member is a hole in the file. */
static void check_member_of(guint64 size)
{
    g_autoptr(WsContent) nothing = content_of("", 0);
    g_autoptr(GArray) no_patches = ws_patches_new();
    g_autoptr(WsContent) zeros = ws_content_patch(nothing, no_patches, size);
    const WsZipItem members[] = {{"a", zeros, 0, size, size, 1, SOME_TIME},
                                 {"b", nothing, .time = SOME_TIME}};
    g_autoptr(GArray) items = items_of(members, G_N_ELEMENTS(members));
    g_autoptr(WsContent) archive = ws_zip_assemble(items);
    g_autoptr(WsZip) zip = ws_zip_read(archive, NULL);
    assert_int_equal(zip->flaws->len, 0);
    const WsZipEntry *entries = (WsZipEntry *)zip->entries->data;
    assert_int_equal(entries[0].size, size);
    assert_int_equal(entries[1].header_offset, size + (size < G_MAXUINT32 ? 31 : 51));

    g_autoptr(WsOutput) output = ws_output_new("a.whl", NULL);
    guint8 bytes[1000];
    const guint64 offsets[] = {0, ws_content_size(archive) - sizeof bytes};
    for (gsize i = 0; i < G_N_ELEMENTS(offsets); i++)
        assert_true(ws_content_read(archive, offsets[i], bytes, sizeof bytes, NULL) &&
                    ws_write_at(ws_output_fd(output), offsets[i], bytes, sizeof bytes));
    assert_true(ws_zip_verify(ws_output_fd(output), items->len, NULL));
}

/* These take the directory's offset, the second member's, and the size over the edge. */
TEST(sizes_and_offsets_on_both_sides_of_zip64)
{
    for (guint64 size = G_MAXUINT32 - 64; size <= G_MAXUINT32 + G_GUINT64_CONSTANT(1); size++)
        check_member_of(size);
}

TEST(member_data_that_looks_like_a_header_is_left_alone)
{
    static const char header[46] = {'P',    'K',    1,      2,       [24] = '\xff',
                                    '\xff', '\xff', '\xff', [30] = 4};
    g_autoptr(WsContent) source = content_of(header, sizeof header);
    WsZipItem item = {"a", source, 0, sizeof header, 100, 1, SOME_TIME, WS_ZIP_DEFLATED};
    g_autoptr(GArray) items = items_of(&item, 1);
    g_autoptr(WsZip) zip = write_and_read(items);
    guint64 offset = g_array_index(zip->entries, WsZipEntry, 0).data_offset;
    g_autofree char *written = ws_content_dup(zip->content, offset, sizeof header, NULL);
    assert_memory_equal(written, header, sizeof header);
}

TEST(counts_on_both_sides_of_zip64)
{
    g_autoptr(WsContent) nothing = content_of("", 0);
    g_autoptr(GPtrArray) names = ws_strings_new();
    g_autoptr(GArray) items = items_of(NULL, 0);
    while (items->len <= G_MAXUINT16) {
        char *name = g_strdup_printf("%u", items->len);
        g_ptr_array_add(names, name);
        g_array_append_vals(items, &(WsZipItem){name, nothing, .time = SOME_TIME}, 1);
        if (items->len >= G_MAXUINT16)
            ws_zip_free(write_and_read(items));
    }
}

static bool try_to_write(const WsZipItem *members, guint count, GError **error)
{
    g_autoptr(GArray) items = items_of(members, count);
    g_autoptr(WsOutput) output = ws_output_new("a.whl", NULL);
    return ws_zip_write(output, items, &(WsWork){.jobs = 1}, NULL, error);
}

TEST(libzip_notices_headers_that_disagree)
{
    g_autoptr(WsContent) source = content_of("", 0);
    g_autoptr(GArray) items = items_of(&(WsZipItem){"a", source, .time = SOME_TIME}, 1);
    g_autoptr(WsOutput) output = ws_output_new("a.whl", NULL);
    GError *error = NULL;
    assert_true(ws_zip_write(output, items, &(WsWork){.jobs = 1}, NULL, NULL));
    assert_false(ws_zip_verify(ws_output_fd(output), 2, NULL));
    assert_true(ws_write_at(ws_output_fd(output), 30, "b", 1));
    assert_false(ws_zip_verify(ws_output_fd(output), 1, &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "inconsistent");
}

TEST(any_time_passes_in_any_zone)
{
    /* As UTC: 02:30 on the nights in 2024 that skip it and repeat it, and winter and summer. */
    static const gint64 times[] = {1711852200, 1729996200, 1704067200, 1719792000};
    g_setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", true);
    tzset();
    g_autoptr(WsContent) source = content_of("", 0);
    for (guint i = 0; i < 64; i++) {
        const WsZipItem members[] = {
            {"a", source, .time = ws_dos_time_from_unix(times[i / 16])},
            {"b", source, .time = ws_dos_time_from_unix(times[i / 4 % 4])},
            {"c", source, .time = ws_dos_time_from_unix(times[i % 4])},
        };
        assert_true(try_to_write(members, G_N_ELEMENTS(members), NULL));
    }
}

TEST(a_bad_member_is_reported)
{
    g_autoptr(WsContent) source = content_of("\3\0", 2);
    WsZipItem item = {"a", source, 0, 2, 0, 0, SOME_TIME, WS_ZIP_DEFLATED};
    GError *error = NULL;
    assert_false(try_to_write((WsZipItem[]){item, item}, 2, &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "already exists");
    item.offset = 1;
    assert_false(try_to_write(&item, 1, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, "ends after 2 bytes");
}

TEST(a_write_that_fails_anywhere_is_reported)
{
    static const rlim_t limits[] = {0, 300000, WS_MIB, WS_MIB + 40};
    g_autoptr(WsContent) source = ws_content_take(g_malloc0(WS_MIB), WS_MIB);
    WsZipItem item = {"a", source, 0, WS_MIB, WS_MIB, 0, SOME_TIME, WS_ZIP_DEFLATED};
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (gsize i = 0; i < G_N_ELEMENTS(limits); i++) {
        GError *error = NULL;
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], usual.rlim_max});
        bool written = try_to_write(&item, 1, &error);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_false(written);
        assert_failure(&error, WS_ERROR_SYSTEM, "cannot write a.whl: File too large");
        assert_text(list_folder("."), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_folder(packed_bytes_are_written_as_they_are),
        test_in_folder(sizes_on_both_sides_of_zip64),
        test_in_folder(sizes_and_offsets_on_both_sides_of_zip64),
        test_in_folder(member_data_that_looks_like_a_header_is_left_alone),
        test_in_folder(counts_on_both_sides_of_zip64),
        test_in_folder(libzip_notices_headers_that_disagree),
        test_in_folder(any_time_passes_in_any_zone),
        test_in_folder(a_bad_member_is_reported),
        test_in_folder(a_write_that_fails_anywhere_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
