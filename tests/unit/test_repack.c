#include "base/cursor.h"
#include "binary/gpu/repack.h"
#include "unit/bytes.h"
#include "unit/fatbins.h"
#include "unit/unit.h"

#include <lz4.h>
#include <zstd.h>

#define SEEDS 150

static void put_entry(GByteArray *bytes, const char *name, WsPacking packing,
                      const GByteArray *code)
{
    g_auto(GStrv) group = ws_text_capture("(\\w+)_(\\d+)([af]?)", name);
    gsize room = 2 * code->len + 64;
    g_autofree char *payload = g_malloc0(room);
    gsize size = code->len;
    if (packing == WS_PACKING_LZ4)
        size = (gsize)LZ4_compress_default((char *)code->data, payload, (int)size, (int)room);
    else if (packing == WS_PACKING_ZSTD)
        size = ZSTD_compress(payload, room, code->data, size, 1);
    else
        memcpy(payload, code->data, size);
    memset(payload + size, 0, 8);

    guint start = bytes->len, header_size = *name == 'c' ? 80 : 64;
    bytes_put(bytes, 0x01010000 | (*name == 'c' ? 1 : *name == 's' ? 2 : 8), header_size);
    bytes_set(bytes, start + 4, header_size, 4);
    bytes_set(bytes, start + 8, ws_round_up(size, 8), 8);
    bytes_set(bytes, start + 16, packing ? size : 0, 4);
    bytes_set(bytes, start + 28, g_ascii_strtoull(group[2], NULL, 10), 4);
    guint suffix = *group[3] == 'a' ? 0x100000 : *group[3] == 'f' ? 0x200000 : 0;
    bytes_set(bytes, start + 40, 0x11 | packing | suffix, 8);
    bytes_set(bytes, start + 56, packing ? code->len : 0, 8);
    g_byte_array_append(bytes, (guint8 *)payload, (guint)ws_round_up(size, 8));
}

/* Without `random`, each entry is plain and larger than the one before. */
static void put_container(GByteArray *bytes, const char *targets, GRand *random)
{
    static const WsPacking packings[] = {WS_PACKING_NONE, WS_PACKING_LZ4, WS_PACKING_ZSTD};
    guint start = bytes->len;
    bytes_put(bytes, 0x00100001ba55ed50, WS_FATBIN_HEADER_BYTES);
    g_autoptr(GRand) fixed = g_rand_new_with_seed(0);
    g_autoptr(GPtrArray) names = ws_strings_split(targets, " ");
    WS_EACH (const char, name, names) {
        g_autoptr(GByteArray) code = random ? bytes_sample(random, 1 + random_below(random, 4000))
                                            : bytes_sample(fixed, 8 + 8 * name_index);
        put_entry(bytes, name, random ? packings[random_below(random, 3)] : WS_PACKING_NONE, code);
    }
    bytes_set(bytes, start + 8, bytes->len - start - WS_FATBIN_HEADER_BYTES, 8);
}

static bool list_entries(const WsFatbin *fatbin, void *names, G_GNUC_UNUSED GError **error)
{
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries)
        g_ptr_array_add(names, ws_cuda_target_name(entry->target));
    if (fatbin->fault)
        ws_strings_add(names, "(%s)", fatbin->fault);
    return true;
}

static char *prune(const GByteArray *bytes, const char *gpus)
{
    g_autoptr(GArray) wanted = ws_cuda_parse_wanted(gpus, NULL);
    g_autoptr(GByteArray) pruned = repack_and_verify(bytes->data, bytes->len, wanted, false, 1);
    g_autoptr(WsContent) content = content_of(pruned->data, pruned->len);
    g_autoptr(GPtrArray) names = ws_strings_new();
    assert_true(ws_fatbins_visit(content, (WsExtent){0, pruned->len}, list_entries, names, NULL));
    return ws_strings_join(names, " ");
}

TEST(what_the_driver_would_choose_stays)
{
    static const char *const cases[][3] = {
        /* a container, the GPUs, and what stays */
        {"sm_80 sm_86 sm_90 compute_90", "9.0", "sm_90"},
        {"sm_80 sm_86 sm_90 compute_90", "8.9", "sm_86"},
        {"sm_80 sm_86 sm_90 compute_90", "8.0 12.0", "sm_80 compute_90"},
        {"sm_80 sm_86 sm_90 compute_90", "9.0+PTX", "sm_90 compute_90"},
        {"sm_80 sm_86 sm_90 compute_90", "90-virtual", "compute_90"},
        {"compute_70 compute_80 sm_86 compute_90", "8.0", "compute_80"},
        {"sm_80 sm_90 sm_90a", "9.0", "sm_90 sm_90a"},
        {"compute_80 sm_90a compute_90a", "10.0", "compute_80"},
        {"compute_80 sm_90a compute_90a", "9.0+PTX", "compute_80 sm_90a"},
        {"sm_80 compute_90a", "9.0", "compute_90a"},
        {"sm_100a sm_100f sm_120f", "10.3", "sm_100f"},
        {"sm_100a sm_103a sm_110 compute_100", "10.0f", "sm_100a sm_103a"},
        {"sm_100a sm_103a", "10.0", "sm_100a"},
        {"compute_90 compute_100f", "12.0", "compute_90"},
        {"sm_86 sm_87", "8.9", "sm_86"},
        {"sm_86 sm_87 compute_86", "8.7", "sm_87"},
        {"sm_80 sm_90 compute_80", "8.7", "sm_80 compute_80"},
        {"sm_90 sm_80 sm_90 lto_80", "9.0", "sm_90 sm_90 lto_80"},
        {"sm_120a sm_100a", "9.0", "sm_120a"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        put_container(bytes, cases[i][0], NULL);
        assert_text(prune(bytes, cases[i][1]), cases[i][2]);
    }
}

TEST(a_container_with_a_fault_stays_and_the_next_is_pruned)
{
    static const struct {
        guint offset, value, width;
        const char *left;
    } faults[] = {
        {0, 0x12345678, 4, "(is damaged)"},
        {4, 2, 2, "sm_80 sm_90 (is of an unknown version)"},
        {8, 100000, 8, "(is damaged)"},
        {16, 0x20, 2, "lto_80 sm_90 (is of an unknown version)"},
        {16 + 2, 0x102, 2, "sm_80 sm_90 (is of an unknown version)"},
        {16 + 8, 16, 8, "sm_80 (is damaged)"},
        {16 + 40, 0x400011, 8, "sm_80 sm_90 (is of an unknown version)"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        put_container(bytes, "sm_80 sm_90", NULL);
        put_container(bytes, "sm_80 sm_90", NULL);
        bytes_set(bytes, faults[i].offset, faults[i].value, faults[i].width);
        g_autofree char *expected = g_strconcat(faults[i].left, " sm_90", NULL);
        assert_text(prune(bytes, "9.0"), expected);
    }
}

static const char *const generations[] = {"75", "80", "86", "89", "90", "100", "103", "120"};

static char *random_targets(GRand *random, bool has_ptx)
{
    g_autoptr(GPtrArray) names = ws_strings_new();
    for (guint count = 1 + random_below(random, has_ptx ? 6 : 3); count > 0; count--)
        ws_strings_add(names, "%s_%s%s", has_ptx && random_below(random, 3) == 0 ? "compute" : "sm",
                       generations[random_below(random, G_N_ELEMENTS(generations))],
                       (const char *[]){"", "", "", "a", "f"}[random_below(random, 5)]);
    return ws_strings_join(names, " ");
}

static bool require_no_loss(const WsFatbin *fatbin, void *wanted, G_GNUC_UNUSED GError **error)
{
    ws_fatbin_prune(fatbin, wanted);
    WS_EACH_IN_ARRAY (const WsCudaTarget, gpu, (const GArray *)wanted)
        assert_int_equal(ws_fatbin_find_loss(fatbin, *gpu), 0);
    return true;
}

/* repack_and_verify() holds each rewrite to the properties that need no second one. */
TEST(random_sections_keep_their_code)
{
    guint changed = 0;
    for (guint seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        for (guint count = 1 + random_below(random, 4); count > 0; count--) {
            g_autofree char *targets = random_targets(random, true);
            put_container(bytes, targets, random);
            bytes_put(bytes, 0, 8 * random_below(random, 3) * random_below(random, 600));
        }
        if (seed % 4 == 0)
            bytes->data[random_below(random, 200) % bytes->len] ^=
                (guint8)(1U << random_below(random, 8));
        g_autofree char *gpus = random_targets(random, false);
        g_autoptr(GArray) wanted = ws_cuda_parse_wanted(gpus, NULL);
        g_autoptr(WsContent) content = content_of(bytes->data, bytes->len);
        assert_true(
            ws_fatbins_visit(content, (WsExtent){0, bytes->len}, require_no_loss, wanted, NULL));

        g_autoptr(GByteArray) once = repack_and_verify(bytes->data, bytes->len, wanted, true, 1);
        g_autoptr(GByteArray) twice = repack_and_verify(once->data, once->len, wanted, true, 1);
        g_autoptr(GByteArray) threaded =
            repack_and_verify(bytes->data, bytes->len, wanted, true, 3);
        if (!bytes_equal(once, twice) || !bytes_equal(once, threaded))
            fail_msg("seed %u gives other bytes a second time, or on more threads", seed);
        changed += !bytes_equal(bytes, once);
    }
    assert_in_range(changed, SEEDS * 3 / 4, SEEDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_the_driver_would_choose_stays),
        cmocka_unit_test(a_container_with_a_fault_stays_and_the_next_is_pruned),
        cmocka_unit_test(random_sections_keep_their_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
