/* The property: whatever the old stream and the edit, zlib reads the splice as the edited bytes,
 * the stretches that the edit cannot affect are copied, and the rest costs what it would in a
 * stream compressed afresh. Each seed is fixed, so a failure can be repeated. */
#include "archive/splice.h"
#include "base/list.h"
#include "unit/bytes.h"
#include "unit/streams.h"
#include "unit/unit.h"

#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

#define SAMPLE_BYTES (1100 * WS_KIB)
#define EDITS_PER_STREAM 4
#define WINDOW WS_DEFLATE_WINDOW_BYTES

/* A stream, ready to be edited. */
typedef struct {
    GByteArray *packed;
    WsContent *plain;
    GArray *blocks;
    GArray *checkpoints;
} Original;

typedef struct {
    GRand *random;
    WsDeflateSetup setup;
    guint entries[3][8]; /* into a copied run, by the type of its first block and its bit */
    guint exits[8];      /* out of one, by bit */
    guint64 copied_bytes;
    guint64 old_bytes;
} Trial;

static int start_trial(void **state)
{
    Trial *trial = *state = g_new0(Trial, 1);
    trial->random = g_rand_new_with_seed(1951);
    trial->setup = (WsDeflateSetup){1, ws_spool_new(g_get_tmp_dir()), {.jobs = 2}};
    return 0;
}

static int end_trial(void **state)
{
    g_autofree Trial *trial = *state;
    g_rand_free(trial->random);
    ws_spool_free(trial->setup.spool);
    return 0;
}

static WsAccessPoint point_at(const Original *old, guint index)
{
    return index < old->blocks->len
               ? g_array_index(old->blocks, WsAccessPoint, index)
               : (WsAccessPoint){old->packed->len * 8, ws_content_size(old->plain)};
}

/* Mostly where an error of one would show: at a block, or a window's length before it. */
static guint64 choose_offset(GRand *random, const Original *old)
{
    gint64 offset = (gint64)point_at(old, random_below(random, old->blocks->len + 1)).offset;
    if (g_rand_boolean(random))
        offset -= (gint64)WINDOW;
    offset += g_rand_int_range(random, -2, 2);
    return offset < 0 || random_below(random, 4) == 0
               ? random_below(random, ws_content_size(old->plain) + 1)
               : (guint64)offset;
}

static WsContent *choose_edit(GRand *random, const Original *old, GArray *patches)
{
    guint64 size = ws_content_size(old->plain);
    guint64 offset = 0;
    for (guint count = random_below(random, 4); count > 0; count--) {
        bool is_close = patches->len > 0 && g_rand_boolean(random);
        offset = is_close ? offset + random_below(random, 64) : choose_offset(random, old);
        guint8 bytes[300];
        for (gsize i = 0; i < sizeof bytes; i++)
            bytes[i] = (guint8)g_rand_int(random);
        ws_patches_add(patches, offset, bytes,
                       g_rand_boolean(random) ? 1 : random_below(random, sizeof bytes));
    }
    guint ending = random_below(random, 4);
    if (ending == 0) {
        size = choose_offset(random, old);
    } else if (ending == 1) {
        g_autoptr(GByteArray) tail = bytes_sample(random, 1 + random_below(random, 50000));
        size += random_below(random, 2) * 4096;
        ws_patches_add(patches, size, tail->data, tail->len);
        size += tail->len;
    }
    return ws_content_patch(old->plain, patches, size);
}

static bool is_out_of_reach(const Original *old, guint stretch, const GArray *patches, guint64 size)
{
    guint64 start = point_at(old, stretch).offset;
    guint64 end = point_at(old, stretch + 1).offset;
    WS_EACH_IN_ARRAY (const WsPatch, patch, patches)
        if (patch->offset < end && patch->offset + g_bytes_get_size(patch->bytes) + WINDOW > start)
            return false;
    guint64 old_size = ws_content_size(old->plain);
    return end < MIN(size, old_size) || (size == old_size && start < end);
}

static guint bit_at(const GByteArray *bytes, guint64 bit)
{
    return bytes->data[bit / 8] >> bit % 8 & 1;
}

/* Looks for the old stream's own bytes in the result, and returns how many there are. */
static guint64 check_copies(Trial *trial, const Original *old, const GArray *patches, guint64 size,
                            const GByteArray *result)
{
    guint64 copied = 0;
    const guint8 *rest = result->data;
    for (guint first = 0, last = 0; first < old->blocks->len; first = ++last) {
        while (last < old->blocks->len && is_out_of_reach(old, last, patches, size))
            last++;
        WsAccessPoint start = point_at(old, first);
        WsAccessPoint end = point_at(old, last);
        if (start.offset == end.offset)
            continue;
        gsize length = end.bit / 8 - start.bit / 8 - 1;
        rest = memmem(rest, (gsize)(result->data + result->len - rest),
                      old->packed->data + start.bit / 8 + 1, length);
        assert_non_null(rest);
        copied += length;
        guint type = bit_at(old->packed, start.bit + 1) + 2 * bit_at(old->packed, start.bit + 2);
        trial->entries[type][start.bit % 8] += start.offset > 0;
        trial->exits[end.bit % 8] += last < old->blocks->len;
    }
    return copied;
}

static void check_reading(const WsContent *stream, const GByteArray *expected)
{
    g_autoptr(GByteArray) packed = bytes_of(stream);
    g_auto(ZlibReading) reading = zlib_inflate(packed, expected->len);
    assert_string_equal(reading.complaint ? reading.complaint : "", "");
    assert_true(bytes_equal(reading.plain, expected));

    g_autoptr(GByteArray) ours = inflate_whole(packed, expected->len, NULL, NULL);
    assert_true(ours && bytes_equal(ours, expected));

    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    g_autofree guint8 *theirs = g_malloc(expected->len + 1);
    assert_int_equal(libdeflate_deflate_decompress(decompressor, packed->data, packed->len, theirs,
                                                   expected->len, NULL),
                     LIBDEFLATE_SUCCESS);
    assert_true(memcmp(theirs, expected->data, expected->len) == 0);
    libdeflate_free_decompressor(decompressor);
}

static void try_edit(Trial *trial, const Original *old, bool against_fresh_stream)
{
    g_autoptr(GArray) patches = ws_patches_new();
    g_autoptr(WsContent) plain = choose_edit(trial->random, old, patches);
    g_autoptr(GByteArray) expected = bytes_of(plain);
    g_autoptr(WsContent) packed = content_of(old->packed->data, old->packed->len);
    WsDeflateStream source = {packed, old->plain, old->checkpoints};
    g_autoptr(WsContent) spliced = ws_splice(&source, patches, plain, &trial->setup, NULL);
    assert_non_null(spliced);
    check_reading(spliced, expected);

    g_autoptr(GByteArray) result = bytes_of(spliced);
    guint64 copied = check_copies(trial, old, patches, expected->len, result);
    trial->copied_bytes += copied;
    trial->old_bytes += old->packed->len;
    if (against_fresh_stream) {
        g_autoptr(WsContent) fresh = ws_content_new_chain();
        assert_true(ws_deflate_range(plain, 0, expected->len, &trial->setup, fresh, NULL));
        check_reading(fresh, expected);
        /* A recompressed range starts without a window, and so may cost that much more. */
        assert_in_range(result->len - copied, 0, ws_content_size(fresh) + 4 * WINDOW);
    }
}

/* Edits a stream with the help of checkpoints and without. */
static void try_stream(Trial *trial, const GByteArray *plain, GByteArray *packed)
{
    g_autoptr(GArray) checkpoints = ws_array_new(sizeof(WsCheckpoint), NULL);
    g_autoptr(GByteArray) inflated = inflate_whole(packed, plain->len, checkpoints, NULL);
    g_auto(ZlibReading) reading = zlib_inflate(packed, plain->len);
    assert_true(inflated && bytes_equal(inflated, plain));

    g_autoptr(WsContent) content = content_of(plain->data, plain->len);
    for (guint i = 0; i < EDITS_PER_STREAM; i++)
        try_edit(trial, &(Original){packed, content, reading.blocks, i % 2 ? NULL : checkpoints},
                 i == 0);
}

static void assert_mostly_copied(const Trial *trial)
{
    assert_true(trial->copied_bytes > trial->old_bytes / 2);
}

static void zlib_streams_splice(void **state)
{
    Trial *trial = *state;
    GRand *random = trial->random;
    for (int level = 0; level <= 9; level++) {
        for (int strategy = Z_DEFAULT_STRATEGY; strategy <= Z_FIXED; strategy++) {
            ZlibRecipe recipe = {level, strategy, g_rand_int_range(random, 3, 10)};
            if (g_rand_boolean(random))
                recipe.flush_every = 1000 + random_below(random, 60000);
            g_autoptr(GByteArray) plain = bytes_sample(random, SAMPLE_BYTES);
            g_autoptr(GByteArray) packed = zlib_deflate(plain, recipe);
            try_stream(trial, plain, packed);
        }
    }
    assert_mostly_copied(trial);
}

static guint rarest_seam(const Trial *trial)
{
    guint least = G_MAXUINT;
    for (guint bit = 0; bit < 8; bit++) {
        least = MIN(least, trial->exits[bit]);
        for (gsize type = 0; type < G_N_ELEMENTS(trial->entries); type++)
            least = MIN(least, trial->entries[type][bit]);
    }
    return least;
}

static void every_type_of_block_is_joined_at_every_bit(void **state)
{
    Trial *trial = *state;
    for (guint round = 0; rarest_seam(trial) < 3; round++) {
        assert_in_range(round, 0, 2000);
        g_autoptr(GByteArray) plain = bytes_sample(trial->random, 4 * WINDOW);
        /* zlib gives short blocks fixed codes, and stores random bytes. */
        ZlibRecipe recipe = {1, Z_DEFAULT_STRATEGY, 8, 50 + random_below(trial->random, 800)};
        g_autoptr(GByteArray) packed = zlib_deflate(plain, recipe);
        g_auto(ZlibReading) reading = zlib_inflate(packed, plain->len);
        g_autoptr(WsContent) content = content_of(plain->data, plain->len);
        for (guint i = 0; i < EDITS_PER_STREAM; i++)
            try_edit(trial, &(Original){packed, content, reading.blocks}, false);
    }
}

static void libdeflate_streams_splice(void **state)
{
    Trial *trial = *state;
    for (int level = 0; level <= 12; level++) {
        g_autoptr(GByteArray) plain = bytes_sample(trial->random, SAMPLE_BYTES);
        struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
        gsize capacity = libdeflate_deflate_compress_bound(compressor, plain->len);
        guint8 *bytes = g_malloc(capacity);
        gsize size =
            libdeflate_deflate_compress(compressor, plain->data, plain->len, bytes, capacity);
        libdeflate_free_compressor(compressor);
        g_autoptr(GByteArray) packed = g_byte_array_new_take(bytes, size);
        try_stream(trial, plain, packed);
    }
    assert_mostly_copied(trial);
}

static void a_splice_can_be_spliced_again(void **state)
{
    Trial *trial = *state;
    g_autoptr(GByteArray) plain = bytes_sample(trial->random, SAMPLE_BYTES);
    g_autoptr(GByteArray) packed = zlib_deflate(plain, (ZlibRecipe){6, Z_DEFAULT_STRATEGY, 6});
    for (guint round = 0; round < 4; round++) {
        g_autoptr(GArray) patches = ws_patches_new();
        guint offset = random_below(trial->random, plain->len);
        g_autoptr(WsContent) base = content_of(plain->data, plain->len);
        plain->data[offset] ^= 1;
        ws_patches_add(patches, offset, plain->data + offset, 1);
        g_autoptr(WsContent) stream = content_of(packed->data, packed->len);
        g_autoptr(WsContent) edited = content_of(plain->data, plain->len);
        WsDeflateStream source = {stream, base};
        g_autoptr(WsContent) spliced = ws_splice(&source, patches, edited, &trial->setup, NULL);
        assert_non_null(spliced);
        g_byte_array_unref(packed);
        packed = bytes_of(spliced);
        try_stream(trial, plain, packed);
    }
    assert_mostly_copied(trial);
}

static void tiny_streams_splice(void **state)
{
    Trial *trial = *state;
    for (gsize size = 0; size < 40; size++) {
        g_autoptr(GByteArray) plain = bytes_sample(trial->random, size);
        g_autoptr(GByteArray) packed =
            zlib_deflate(plain, (ZlibRecipe){6, Z_DEFAULT_STRATEGY, 8, size % 5});
        try_stream(trial, plain, packed);
    }
}

/* zlib never refers quite as far back as the format allows, so this stream is made by hand. */
static void a_patch_reaches_a_whole_window_ahead(void **state)
{
    Trial *trial = *state;
    g_autoptr(GByteArray) packed = g_byte_array_new();
    bytes_put(packed, 0, 1); /* a stored block of zeros */
    bytes_put(packed, WINDOW | ~WINDOW << 16, 4);
    bytes_put(packed, 0, WINDOW);
    /* A final fixed block: length 3, and the last distance symbol with all its extra bits set. */
    bytes_put(packed, 0x3 | 0x40 << 3 | 0x17 << 10 | 0x1fff << 15, 5);
    g_auto(ZlibReading) reading = zlib_inflate(packed, 2 * WINDOW);
    assert_null(reading.complaint);

    g_autoptr(GArray) patches = ws_patches_new();
    ws_patches_add(patches, 0, "x", 1);
    g_autoptr(WsContent) base = content_of(reading.plain->data, reading.plain->len);
    reading.plain->data[0] = 'x';
    g_autoptr(WsContent) stream = content_of(packed->data, packed->len);
    g_autoptr(WsContent) edited = content_of(reading.plain->data, reading.plain->len);
    WsDeflateStream source = {stream, base};
    g_autoptr(WsContent) spliced = ws_splice(&source, patches, edited, &trial->setup, NULL);
    assert_non_null(spliced);
    check_reading(spliced, reading.plain);
}

static void a_change_that_no_patch_declares_is_caught_at_the_seam(void **state)
{
    Trial *trial = *state;
    g_autoptr(GByteArray) plain = bytes_sample(trial->random, SAMPLE_BYTES);
    g_autoptr(GByteArray) packed =
        zlib_deflate(plain, (ZlibRecipe){6, Z_DEFAULT_STRATEGY, 8, 1000});
    g_autoptr(WsContent) base = content_of(plain->data, plain->len);
    g_autoptr(WsContent) stream = content_of(packed->data, packed->len);
    g_autoptr(GArray) patches = ws_patches_new();
    ws_patches_add(patches, 0, plain->data, 1);
    plain->data[2 * WINDOW] ^= 1;
    g_autoptr(WsContent) edited = content_of(plain->data, plain->len);
    GError *error = NULL;
    assert_null(
        ws_splice(&(WsDeflateStream){stream, base}, patches, edited, &trial->setup, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, "deflate stream");
}

#define trial_test(name) cmocka_unit_test_setup_teardown(name, start_trial, end_trial)

int main(void)
{
    const struct CMUnitTest tests[] = {
        trial_test(zlib_streams_splice),
        trial_test(every_type_of_block_is_joined_at_every_bit),
        trial_test(libdeflate_streams_splice),
        trial_test(a_splice_can_be_spliced_again),
        trial_test(tiny_streams_splice),
        trial_test(a_patch_reaches_a_whole_window_ahead),
        trial_test(a_change_that_no_patch_declares_is_caught_at_the_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
