#include "archive/deflate.h"
#include "unit/bytes.h"
#include "unit/streams.h"
#include "unit/unit.h"

#include <string.h>

#define CHUNK WS_DEFLATE_CHUNK_BYTES

/* Compresses `plain` as two ranges if `cut` is not 0. */
static GByteArray *compress(const GByteArray *plain, guint64 cut, int level, guint jobs)
{
    g_autoptr(WsContent) content = content_of(plain->data, plain->len);
    g_autoptr(WsSpool) spool = ws_spool_new(g_get_tmp_dir());
    g_autoptr(WsContent) stream = ws_content_new_chain();
    WsDeflateSetup setup = {level, spool, {.jobs = jobs}};
    assert_true(cut == 0 || ws_deflate_range(content, 0, cut, &setup, stream, NULL));
    assert_true(ws_deflate_range(content, cut, plain->len, &setup, stream, NULL));
    return bytes_of(stream);
}

static void assert_inflates_to(const GByteArray *packed, const GByteArray *plain)
{
    g_auto(ZlibReading) reading = zlib_inflate(packed, plain->len);
    assert_null(reading.complaint);
    assert_true(bytes_equal(reading.plain, plain));
}

TEST(the_stream_does_not_depend_on_the_jobs)
{
    static const gsize sizes[] = {0, 1, CHUNK, CHUNK + 1, 3 * CHUNK + 1000};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GByteArray) plain = bytes_sample(random, sizes[i]);
        g_autoptr(GByteArray) alone = compress(plain, 0, 3, 1);
        assert_inflates_to(alone, plain);
        for (guint jobs = 2; jobs <= 5; jobs += 3) {
            g_autoptr(GByteArray) together = compress(plain, 0, 3, jobs);
            assert_true(bytes_equal(together, alone));
        }
    }
}

TEST(ranges_join_at_every_level)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 90; round++) {
        g_autoptr(GByteArray) plain = bytes_sample(random, 2 + random_below(random, 50000));
        g_autoptr(GByteArray) packed =
            compress(plain, 1 + random_below(random, plain->len - 1), 1 + round % 9, 1);
        assert_inflates_to(packed, plain);
    }
}

TEST(chunks_of_random_bytes_and_of_zeros_join)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GByteArray) plain = g_byte_array_new_take(g_malloc0(2 * CHUNK + 1), 2 * CHUNK + 1);
    for (gsize offset = 0; offset < CHUNK; offset += 4)
        bytes_set(plain, offset, g_rand_int(random), 4);
    g_autoptr(GByteArray) packed = compress(plain, 0, 6, 2);
    assert_inflates_to(packed, plain);
    assert_in_range(packed->len, CHUNK, CHUNK + CHUNK / 100);
}

TEST(skipping_incompressible_runs_costs_no_compression)
{
    enum {
        SIZE = 1 << 20,
        PERIOD = 20000,
        HOLE = 30000
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(GByteArray) dense = g_byte_array_set_size(g_byte_array_new(), SIZE);
    for (gsize offset = 0; offset < SIZE; offset += 4)
        bytes_set(dense, offset, g_rand_int(random), 4);

    g_autoptr(GByteArray) repeated = g_byte_array_new();
    while (repeated->len < SIZE)
        g_byte_array_append(repeated, dense->data, PERIOD);
    g_autoptr(GByteArray) packed_repeats = compress(repeated, 0, 6, 1);
    assert_inflates_to(packed_repeats, repeated);
    assert_in_range(packed_repeats->len, PERIOD, SIZE / 10);

    memset(dense->data + SIZE / 3, 0, HOLE);
    g_autoptr(GByteArray) packed_dense = compress(dense, 0, 6, 1);
    assert_inflates_to(packed_dense, dense);
    assert_in_range(packed_dense->len, SIZE - HOLE, SIZE - HOLE * 9 / 10);
}

TEST(a_failure_to_spool_is_reported)
{
    g_autoptr(WsContent) content = content_of("text", 4);
    g_autoptr(WsSpool) spool = ws_spool_new("absent");
    g_autoptr(WsContent) stream = ws_content_new_chain();
    GError *error = NULL;
    assert_false(ws_deflate_range(content, 0, 4, &(WsDeflateSetup){6, spool}, stream, &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "temporary file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stream_does_not_depend_on_the_jobs),
        cmocka_unit_test(ranges_join_at_every_level),
        cmocka_unit_test(chunks_of_random_bytes_and_of_zeros_join),
        cmocka_unit_test(skipping_incompressible_runs_costs_no_compression),
        test_in_folder(a_failure_to_spool_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
