#include "bytes.h"
#include "streams.h"
#include "unit.h"

#include "base/list.h"
#include "wheel/pack.h"

#include <string.h>
#include <zlib.h>

#define SAMPLE_BYTES 1200000
#define SHARED_BYTES 1000

/* Patches a member, whose old bytes may belie its stream. Says whether the result starts as the old
 * stream did. */
static bool is_spliced(bool has_wrong_base)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1951);
    g_autoptr(GByteArray) plain = bytes_sample(random, SAMPLE_BYTES);
    g_autoptr(GByteArray) old = zlib_deflate(plain, (ZlibRecipe){1, Z_FIXED, 8});
    g_autoptr(WsContent) archive = content_of(old->data, old->len);
    WsZipEntry entry = {"a", .packed_size = old->len, .size = plain->len,
                        .method = WS_ZIP_DEFLATED};
    g_autoptr(WsWheel) wheel = ws_wheel_new();
    WsMember *member = ws_member_from_entry(&entry);
    ws_wheel_append(wheel, member);
    plain->data[SAMPLE_BYTES / 2 - 1] ^= has_wrong_base;
    member->content = content_of(plain->data, plain->len);
    member->checkpoints = ws_array_new(sizeof(WsCheckpoint), NULL);
    g_byte_array_unref(inflate_whole(old, plain->len, member->checkpoints, NULL));

    g_autoptr(GArray) patches = ws_patches_new();
    plain->data[SAMPLE_BYTES / 2] ^= 1;
    ws_patches_add(patches, SAMPLE_BYTES / 2, plain->data + SAMPLE_BYTES / 2, 1);
    g_autoptr(WsContent) patched = ws_content_patch(member->content, patches, plain->len);
    ws_member_edit(member, patched, NULL);

    WsPackOptions options = {WS_LEVEL_UNSET, &(WsWork){.jobs = 1, .temp_dir = "."}};
    wheel->zip = &(WsZip){archive};
    g_autoptr(GArray) packs = ws_pack_members(wheel, wheel->members, &options, NULL);
    wheel->zip = NULL;
    assert_non_null(packs);
    g_autoptr(GByteArray) packed = bytes_of(g_array_index(packs, WsZipItem, 0).source);
    g_auto(ZlibReading) reading = zlib_inflate(packed, plain->len);
    assert_null(reading.complaint);
    assert_true(bytes_equal(reading.plain, plain));
    return memcmp(packed->data, old->data, SHARED_BYTES) == 0;
}

TEST(an_edited_member_is_spliced)
{
    assert_true(is_spliced(false));
}

TEST(one_that_cannot_be_spliced_is_compressed_afresh)
{
    assert_false(is_spliced(true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_folder(an_edited_member_is_spliced),
        test_in_folder(one_that_cannot_be_spliced_is_compressed_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
