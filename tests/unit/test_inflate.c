#include "archive/blocks.h"
#include "base/list.h"
#include "base/tempfile.h"
#include "unit/bytes.h"
#include "unit/streams.h"
#include "unit/unit.h"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#define PIECE WS_INFLATE_PIECE_BYTES
#define SEEKS 40

static const ZlibRecipe usual = {6, Z_DEFAULT_STRATEGY, 8};

static GByteArray *sample(gsize size)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)size);
    return bytes_sample(random, size);
}

static void assert_same_point(WsAccessPoint found, WsAccessPoint known)
{
    assert_int_equal(found.bit, known.bit);
    assert_int_equal(found.offset, known.offset);
}

/* Seeks places all over the stream, and holds each result to what zlib saw from the start. Returns
 * how many of those seeks had no need of the stream's first block. */
static guint check_stream(const GByteArray *plain, const GByteArray *packed)
{
    g_autoptr(GArray) checkpoints = ws_array_new(sizeof(WsCheckpoint), NULL);
    g_autoptr(GByteArray) inflated = inflate_whole(packed, plain->len, checkpoints, NULL);
    assert_true(inflated && bytes_equal(inflated, plain));
    g_auto(ZlibReading) reading = zlib_inflate(packed, plain->len);
    const WsAccessPoint *known = (WsAccessPoint *)reading.blocks->data;
    g_autoptr(WsContent) bytes = content_of(plain->data, plain->len);
    g_autoptr(WsContent) whole = content_of(packed->data, packed->len);
    g_autoptr(GArray) damage = ws_patches_new();
    ws_patches_add(damage, 0, "\7", 1);
    g_autoptr(WsContent) headless = ws_content_patch(whole, damage, packed->len);
    guint skipped = 0;
    for (guint64 turn = 1, at = 0; turn <= SEEKS; turn++) {
        guint64 offset = plain->len * turn / SEEKS;
        while (at + 1 < reading.blocks->len && known[at + 1].offset <= offset)
            at++;
        WsDeflateStream stream = {headless, bytes, checkpoints};
        WsBlock block;
        bool skips = ws_deflate_seek(&stream, known[0], offset, &block, NULL);
        stream.packed = whole;
        assert_true(skips || ws_deflate_seek(&stream, known[0], offset, &block, NULL));
        assert_same_point(block.start, known[at]);
        if (at + 1 < reading.blocks->len)
            assert_same_point(block.end, known[at + 1]);
        skipped += skips;
    }
    return skipped;
}

static guint check_seeks(const GByteArray *plain, ZlibRecipe recipe)
{
    g_autoptr(GByteArray) packed = zlib_deflate(plain, recipe);
    return check_stream(plain, packed);
}

TEST(a_seek_skips_most_of_a_stream)
{
    g_autoptr(GByteArray) plain = sample(16 * PIECE);
    assert_in_range(check_seeks(plain, (ZlibRecipe){0, Z_DEFAULT_STRATEGY, 8}), 30, SEEKS);
    assert_in_range(check_seeks(plain, (ZlibRecipe){6, Z_HUFFMAN_ONLY, 8}), 30, SEEKS);
    assert_in_range(check_seeks(plain, (ZlibRecipe){1, Z_DEFAULT_STRATEGY, 8, 999}), 30, SEEKS);
    assert_in_range(check_seeks(plain, usual), 30, SEEKS);
    check_seeks(plain, (ZlibRecipe){1, Z_FIXED, 8});
}

TEST(a_stream_within_stored_blocks_does_not_mislead_a_seek)
{
    g_autoptr(GByteArray) inner = sample(8 * PIECE);
    for (int level = 0; level <= 1; level++) {
        g_autoptr(GByteArray) plain =
            zlib_deflate(inner, (ZlibRecipe){level, Z_DEFAULT_STRATEGY, 8, 3000});
        check_seeks(plain, (ZlibRecipe){0, Z_DEFAULT_STRATEGY, 8});
    }
}

TEST(bytes_that_repeat_do_not_mislead_a_seek)
{
    g_autoptr(GByteArray) plain = sample(16 * PIECE);
    for (guint period = 1; period <= 3; period++) {
        for (guint i = 0; i < plain->len; i++)
            plain->data[i] = (guint8)(i % period);
        check_seeks(plain, (ZlibRecipe){6, Z_HUFFMAN_ONLY, 8});
    }
}

/* ISA-L knows the block header of its own compressor, and takes a short cut there. */
TEST(seeks_are_right_in_a_stream_from_isal)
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
    assert_in_range(check_stream(plain, packed), 20, SEEKS);
}

static void assert_refused(const GByteArray *packed, guint64 size, const char *why)
{
    g_autoptr(GArray) checkpoints = ws_array_new(sizeof(WsCheckpoint), NULL);
    GError *error = NULL;
    assert_null(inflate_whole(packed, size, NULL, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, why);
    assert_null(inflate_whole(packed, size, checkpoints, &error));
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

/* ISA-L reads ahead, by an amount that depends on how the stream ends. */
TEST(one_byte_of_excess_is_always_noticed)
{
    for (gsize size = 0; size < 600; size++) {
        g_autoptr(GByteArray) plain = sample(size * 7);
        ZlibRecipe recipe = {(int)(size % 3), (int)(size % 5), 8};
        g_autoptr(GByteArray) packed = zlib_deflate(plain, recipe);
        g_autoptr(GByteArray) inflated = inflate_whole(packed, plain->len, NULL, NULL);
        assert_true(inflated && bytes_equal(inflated, plain));
        bytes_put(packed, size, 1);
        assert_refused(packed, plain->len, "bytes after");
    }
}

TEST(a_stream_needs_a_final_block)
{
    g_autoptr(GByteArray) plain = sample(2 * PIECE + 100);
    g_autoptr(GByteArray) packed = zlib_deflate(plain, usual);
    g_auto(ZlibReading) reading = zlib_inflate(packed, plain->len);
    guint64 bit = g_array_index(reading.blocks, WsAccessPoint, reading.blocks->len - 1).bit;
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
        cmocka_unit_test(a_seek_skips_most_of_a_stream),
        cmocka_unit_test(a_stream_within_stored_blocks_does_not_mislead_a_seek),
        cmocka_unit_test(bytes_that_repeat_do_not_mislead_a_seek),
        cmocka_unit_test(seeks_are_right_in_a_stream_from_isal),
        cmocka_unit_test(a_stream_must_have_exactly_its_declared_sizes),
        cmocka_unit_test(one_byte_of_excess_is_always_noticed),
        cmocka_unit_test(a_stream_needs_a_final_block),
        cmocka_unit_test(what_zlib_calls_invalid_is_damaged),
        cmocka_unit_test(a_stored_member_has_one_size),
        cmocka_unit_test(some_entries_cannot_be_read),
        test_in_folder(only_a_large_member_is_unpacked_to_disk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
