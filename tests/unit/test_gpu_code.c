#include "base/list.h"
#include "unit/bytes.h"
#include "unit/gpu.h"
#include "unit/unit.h"

#include <string.h>

#define HIP "hipv4-amdgcn-amd-amdhsa--"

enum {
    PTX = 1,
    CUBIN = 2,
    LTO = 8,
};

typedef struct {
    guint kind;
    guint generation;
    guint64 flags;
    const char *payload;
} Entry;

static void pad(GByteArray *bytes, guint multiple)
{
    while (bytes->len % multiple)
        bytes_put(bytes, 0, 1);
}

/* `entries` ends with one of kind 0. */
static void put_fatbin(GByteArray *bytes, const Entry *entries)
{
    guint start = bytes->len;
    bytes_put(bytes, 0xba55ed50, 4);
    bytes_put(bytes, 1, 2);
    bytes_put(bytes, 16, 2);
    bytes_put(bytes, 0, 8);
    for (const Entry *entry = entries; entry->kind; entry++) {
        guint header = bytes->len;
        bytes_put(bytes, entry->kind, 64);
        bytes_set(bytes, header + 4, 64, 4);
        bytes_set(bytes, header + 8, strlen(entry->payload), 8);
        bytes_set(bytes, header + 28, entry->generation, 4);
        bytes_set(bytes, header + 40, entry->flags, 8);
        bytes_put_text(bytes, entry->payload);
    }
    bytes_set(bytes, start + 8, bytes->len - start - 16, 8);
    pad(bytes, 8);
}

/* Each of the space-separated `ids` gets a payload of `size` bytes. */
static void put_bundle(GByteArray *bytes, const char *ids, guint size)
{
    g_autoptr(GPtrArray) entries = ws_strings_split(ids, " ");
    bytes_put_text(bytes, "__CLANG_OFFLOAD_BUNDLE__");
    bytes_put(bytes, entries->len, 8);
    WS_EACH (const char, id, entries) {
        bytes_put(bytes, 4096 + id_index * size, 8);
        bytes_put(bytes, size, 8);
        bytes_put(bytes, strlen(id), 8);
        bytes_put_text(bytes, id);
    }
    pad(bytes, 4096);
    bytes_put(bytes, 0, entries->len * size);
}

/* As "NAME:COUNT:BYTES ...". */
static char *describe(const GArray *targets)
{
    GString *text = g_string_new(NULL);
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets)
        g_string_append_printf(text, "%s:%u:%u ", target->name, target->count,
                               (guint)target->bytes);
    return g_strchomp(g_string_free(text, false));
}

static char *inventory(const char *section, const GByteArray *bytes)
{
    g_autoptr(GArray) targets = read_gpu_section(section, bytes->data, bytes->len, NULL);
    assert_non_null(targets);
    return describe(targets);
}

TEST(fatbins_are_counted_by_target)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_fatbin(bytes, (Entry[]){{PTX, 90, 0x8000, "p"},
                                {CUBIN, 100, 0x200000, "ab"},
                                {CUBIN, 90, 0x100000, "abc"},
                                {CUBIN, 80, 0, "abcd"},
                                {0}});
    bytes_put(bytes, 0, 10000);
    put_fatbin(bytes, (Entry[]){{0}});
    bytes_put(bytes, 0, 8);
    put_fatbin(bytes, (Entry[]){{CUBIN, 80, 0, "e"}, {LTO, 75, 0, "ir"}, {0}});
    assert_text(inventory(".nv_fatbin", bytes),
                "sm_80:2:5 sm_90a:1:3 sm_100f:1:2 lto_75:1:2 compute_90:1:1");
    assert_text(inventory(".rodata", bytes), "");
}

TEST(a_digest_covers_the_payloads_of_one_target)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_fatbin(bytes, (Entry[]){{CUBIN, 90, 0, "x"}, {CUBIN, 80, 0, "ab"}, {0}});
    put_fatbin(bytes, (Entry[]){{CUBIN, 80, 0, "c"}, {0}});
    g_autoptr(GArray) targets = read_gpu_section(".nv_fatbin", bytes->data, bytes->len, NULL);
    g_autofree char *expected = g_compute_checksum_for_string(G_CHECKSUM_SHA256, "abc", -1);
    assert_text(ws_sha256_hex(&g_array_index(targets, WsGpuTarget, 0).sha256), expected);
}

TEST(a_malformed_fatbin_does_not_count)
{
    static const guint faults[][3] = {
        /* offset, value and width */
        {0, 0x12345678, 4}, {6, 0, 2}, {8, 100000, 8}, {16 + 4, 0, 4}, {16 + 8, 100000, 8},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        put_fatbin(bytes, (Entry[]){{CUBIN, 80, 0, "a"}, {0}});
        guint second = bytes->len;
        put_fatbin(bytes, (Entry[]){{CUBIN, 90, 0, "b"}, {0}});
        bytes_set(bytes, second + faults[i][0], faults[i][1], faults[i][2]);
        put_fatbin(bytes, (Entry[]){{CUBIN, 80, 0, "c"}, {0}});
        assert_text(inventory(".nv_fatbin", bytes), "sm_80:2:2");
    }
}

TEST(targets_have_a_limit)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (guint generation = 0; generation < 2000; generation++)
        put_fatbin(bytes, (Entry[]){{CUBIN, generation, 0, ""}, {0}});
    GError *error = NULL;
    assert_null(read_gpu_section(".nv_fatbin", bytes->data, bytes->len, &error));
    assert_failure(&error, WS_ERROR_LIMIT, "GPU targets");
}

TEST(bundles_are_counted_by_target)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_bundle(bytes, "host-x86_64-unknown-linux " HIP "gfx1030 " HIP "gfx90a:xnack-", 3000);
    pad(bytes, 4096);
    put_bundle(bytes, HIP "gfx90a:xnack+ " HIP "gfx942 " HIP "gfx908", 10);
    assert_text(inventory(".hip_fatbin", bytes),
                "gfx908:1:10 gfx90a:2:3010 gfx942:1:10 gfx1030:1:3000");
}

TEST(a_malformed_entry_ends_its_bundle)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    put_bundle(bytes, "gfx900 gfx906", 10);
    guint second_offset = 32 + 24 + strlen("gfx900");
    bytes_set(bytes, second_offset, 4096, 8);
    assert_text(inventory(".hip_fatbin", bytes), "gfx900:1:10");
    bytes_set(bytes, second_offset, G_MAXUINT64, 8);
    assert_text(inventory(".hip_fatbin", bytes), "gfx900:1:10");
}

TEST(a_compressed_bundle_hides_its_targets)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    bytes_put_text(bytes, "CCOB and more");
    assert_text(inventory(".hip_fatbin", bytes), WS_GPU_UNKNOWN_TARGET ":1:13");
}

TEST(inventories_add_up)
{
    g_autoptr(GArray) total = ws_gpu_targets_new();
    for (guint generation = 100; generation >= 90; generation -= 10) {
        g_autoptr(GByteArray) bytes = g_byte_array_new();
        put_fatbin(bytes, (Entry[]){{CUBIN, generation, 0, "a"}, {PTX, 75, 0, "bc"}, {0}});
        g_autoptr(GArray) targets = read_gpu_section(".nv_fatbin", bytes->data, bytes->len, NULL);
        ws_gpu_targets_add(total, targets);
    }
    assert_text(describe(total), "sm_90:1:1 sm_100:1:1 compute_75:2:4");
}

TEST(names_without_a_number_have_one_order)
{
    static const char *const names[] = {"gfx!", "gfx", "gfx90a", "gf"};
    for (gsize a = 0; a < G_N_ELEMENTS(names); a++)
        for (gsize b = 0; b < G_N_ELEMENTS(names); b++)
            assert_int_equal(ws_gpu_compare_targets(names[a], names[b]) < 0, a < b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fatbins_are_counted_by_target),
        cmocka_unit_test(a_digest_covers_the_payloads_of_one_target),
        cmocka_unit_test(a_malformed_fatbin_does_not_count),
        cmocka_unit_test(targets_have_a_limit),
        cmocka_unit_test(names_without_a_number_have_one_order),
        cmocka_unit_test(bundles_are_counted_by_target),
        cmocka_unit_test(a_malformed_entry_ends_its_bundle),
        cmocka_unit_test(a_compressed_bundle_hides_its_targets),
        cmocka_unit_test(inventories_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
