#include "archive/unpack.h"
#include "base/list.h"
#include "base/tempfile.h"
#include "unit/bytes.h"
#include "unit/streams.h"
#include "unit/unit.h"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#define PIECE WS_INFLATE_PIECE_BYTES

static const ZlibRecipe usual = {6, Z_DEFAULT_STRATEGY, 8};

static GByteArray *sample(gsize size)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)size);
    return bytes_sample(random, size);
}

/* Returns how many marks there were. */
static guint check_stream(const GByteArray *plain, const GByteArray *packed)
{
    g_autoptr(GArray) marks = ws_array_new(sizeof(WsMark), NULL);
    g_autoptr(GByteArray) inflated = inflate_whole(packed, plain->len, marks, NULL);
    g_auto(ZlibReading) reading = zlib_inflate(packed, plain->len);
    assert_true(inflated && bytes_equal(inflated, plain));
    assert_true(zlib_confirms_marks(&reading, marks));
    return marks->len;
}

static guint check_marks(const GByteArray *plain, ZlibRecipe recipe)
{
    g_autoptr(GByteArray) packed = zlib_deflate(plain, recipe);
    return check_stream(plain, packed);
}

TEST(there_is_a_mark_in_about_every_piece)
{
    g_autoptr(GByteArray) plain = sample(16 * PIECE);
    assert_in_range(check_marks(plain, (ZlibRecipe){0, Z_DEFAULT_STRATEGY, 8}), 12, 16);
    assert_in_range(check_marks(plain, (ZlibRecipe){1, Z_FIXED, 8}), 12, 16);
    assert_in_range(check_marks(plain, usual), 12, 16);
}

TEST(marks_are_right_where_blocks_and_pieces_end_together)
{
    for (gsize size = 2 * PIECE - 1; size <= 2 * PIECE + 1; size++) {
        g_autoptr(GByteArray) plain = sample(size);
        for (gsize every = PIECE / 2 - 1; every <= PIECE / 2 + 1; every++)
            for (int level = 0; level <= 1; level++)
                assert_in_range(
                    check_marks(plain, (ZlibRecipe){level, Z_DEFAULT_STRATEGY, 8, every}), 1, 3);
    }
}

TEST(a_block_may_span_many_pieces)
{
    g_autoptr(GByteArray) zeros = g_byte_array_new_take(g_malloc0(20 * WS_MIB), 20 * WS_MIB);
    assert_in_range(check_marks(zeros, usual), 2, 8);
}

/* ISA-L knows the block header of its own compressor, and takes a short cut there. */
TEST(marks_are_right_in_a_stream_from_isal)
{
    g_autoptr(GByteArray) plain = sample(8 * PIECE);
    g_autofree struct isal_zstream *isal = g_new(struct isal_zstream, 1);
    g_autoptr(GByteArray) packed = g_byte_array_set_size(g_byte_array_new(), 2 * plain->len);
    isal_deflate_init(isal);
    isal->flush = SYNC_FLUSH;
    isal->next_in = plain->data;
    isal->next_out = packed->data;
    isal->avail_out = packed->len;
    while (!isal->end_of_stream) {
        isal->avail_in = MIN(plain->len - isal->total_in, 100000);
        isal->end_of_stream = isal->total_in + isal->avail_in == plain->len;
        assert_int_equal(isal_deflate(isal), COMP_OK);
    }
    g_byte_array_set_size(packed, isal->total_out);
    assert_in_range(check_stream(plain, packed), 6, 8);
}

static void assert_refused(const GByteArray *packed, guint64 size, const char *why)
{
    g_autoptr(GArray) marks = ws_array_new(sizeof(WsMark), NULL);
    GError *error = NULL;
    assert_null(inflate_whole(packed, size, NULL, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, why);
    assert_null(inflate_whole(packed, size, marks, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, why);
}

TEST(a_stream_must_have_exactly_its_declared_sizes)
{
    static const gsize sizes[] = {1, 1000, PIECE, PIECE + 1, 3 * PIECE};
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GByteArray) plain = sample(sizes[i]);
        g_autoptr(GByteArray) packed = zlib_deflate(plain, usual);
        assert_refused(packed, 0, "beyond its declared size");
        assert_refused(packed, plain->len - 1, "beyond its declared size");
        assert_refused(packed, plain->len + 1, "less than its declared size");
        assert_refused(packed, G_MAXUINT64, "less than its declared size");
        bytes_put(packed, 0, 1);
        assert_refused(packed, plain->len, "bytes after");
        g_byte_array_set_size(packed, packed->len - 2);
        assert_refused(packed, plain->len, "cut short");
        g_byte_array_set_size(packed, 0);
        assert_refused(packed, plain->len, "cut short");
    }
}

TEST(a_stream_needs_a_final_block)
{
    g_autoptr(GByteArray) plain = sample(2 * PIECE + 100);
    g_autoptr(GByteArray) packed = zlib_deflate(plain, usual);
    g_auto(ZlibReading) reading = zlib_inflate(packed, plain->len);
    guint64 bit = g_array_index(reading.blocks, WsMark, reading.blocks->len - 1).bit;
    packed->data[bit / 8] ^= (guint8)(1 << bit % 8);
    assert_refused(packed, plain->len, "cut short");
}

TEST(what_zlib_calls_invalid_is_damaged)
{
    static const struct {
        guint64 bits;
        guint length;
        guint size;
    } cases[] = {
        {0x07, 1, 0},           /* the reserved block type */
        {0x41fffd000101, 6, 1}, /* a stored block whose length is not complemented */
        {0x000203, 3, 3},       /* a match before the first byte */
        {0x003e044b, 4, 4},     /* distance symbol 30 */
        {0x00031b, 3, 1},       /* length symbol 286 */
        {0x0000fd, 8, 0},       /* 288 literal and length symbols */
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) packed = g_byte_array_new();
        bytes_put(packed, cases[i].bits, cases[i].length);
        g_auto(ZlibReading) reading = zlib_inflate(packed, 100);
        assert_true(g_str_has_prefix(reading.complaint, "invalid") ||
                    g_str_has_prefix(reading.complaint, "too many"));
        assert_refused(packed, cases[i].size, "damaged");
    }
}

TEST(a_stored_member_has_one_size)
{
    g_autoptr(GByteArray) plain = sample(PIECE + 1);
    g_autoptr(WsContent) content = content_of(plain->data, plain->len);
    g_autoptr(WsInflater) right = ws_inflater_new(content, WS_ZIP_STORED, plain->len, NULL);
    g_autoptr(GByteArray) read = drain_inflater(right, NULL);
    assert_true(read && bytes_equal(read, plain));

    GError *error = NULL;
    g_autoptr(WsInflater) wrong = ws_inflater_new(content, WS_ZIP_STORED, PIECE, NULL);
    assert_null(drain_inflater(wrong, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, "two sizes differ");
}

TEST(some_entries_cannot_be_read)
{
    GError *error = NULL;
    assert_null(ws_inflater_for_entry(&(WsZip){0}, &(WsZipEntry){.flags = 1}, NULL, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, "encrypted");
    assert_null(ws_inflater_for_entry(&(WsZip){0}, &(WsZipEntry){.method = 12}, NULL, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, "method 12");
    assert_null(
        ws_inflater_for_entry(&(WsZip){0}, &(WsZipEntry){.is_misplaced = true}, NULL, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, "cannot be located");
}

TEST(only_a_large_member_is_unpacked_to_disk)
{
    for (guint is_large = 0; is_large <= 1; is_large++) {
        g_autoptr(GByteArray) plain = sample(WS_LARGEST_CONTENT_IN_MEMORY + is_large);
        g_autoptr(GByteArray) bytes = zlib_deflate(plain, (ZlibRecipe){0, Z_DEFAULT_STRATEGY, 8});
        g_autoptr(WsContent) packed = content_of(bytes->data, bytes->len);
        g_autoptr(WsContent) unpacked = ws_inflate_whole(packed, plain->len, ".", NULL);
        g_autoptr(GByteArray) read = bytes_of(unpacked);
        assert_true(bytes_equal(read, plain));
        g_autoptr(WsContent) diskless = ws_inflate_whole(packed, plain->len, "absent", NULL);
        assert_int_equal(diskless == NULL, is_large);
        assert_null(ws_inflate_whole(packed, plain->len + 1, ".", NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(there_is_a_mark_in_about_every_piece),
        cmocka_unit_test(marks_are_right_where_blocks_and_pieces_end_together),
        cmocka_unit_test(a_block_may_span_many_pieces),
        cmocka_unit_test(marks_are_right_in_a_stream_from_isal),
        cmocka_unit_test(a_stream_must_have_exactly_its_declared_sizes),
        cmocka_unit_test(a_stream_needs_a_final_block),
        cmocka_unit_test(what_zlib_calls_invalid_is_damaged),
        cmocka_unit_test(a_stored_member_has_one_size),
        cmocka_unit_test(some_entries_cannot_be_read),
        test_in_folder(only_a_large_member_is_unpacked_to_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
