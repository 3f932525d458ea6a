#include "base/digest.h"
#include "unit/bytes.h"
#include "unit/unit.h"

#include <zlib.h>

TEST(sums_agree_with_other_implementations)
{
    static const gsize sizes[] = {0, 1, 262144, 600000};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(GByteArray) bytes = bytes_sample(random, sizes[i]);
        g_autoptr(WsContent) content = content_of(bytes->data, bytes->len);
        g_autofree char *expected =
            g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes->data, bytes->len);
        WsChecksums sums;
        WsSha256 sha256;
        assert_true(ws_checksums_of_content(content, &sums, NULL));
        assert_true(ws_sha256_of_content(content, &sha256, NULL));
        assert_int_equal(sums.crc, crc32(0, bytes->data, bytes->len));
        assert_text(ws_sha256_hex(&sha256), expected);
        assert_true(ws_sha256_equal(&sums.sha256, &sha256));
    }
}

TEST(only_strong_algorithms_are_offered)
{
    g_autoptr(WsHasher) hasher = ws_hasher_new("sha512");
    guint8 digest[WS_MAX_DIGEST_BYTES];
    ws_hasher_update(hasher, "abc", 3);
    gsize size = ws_hasher_finish(hasher, digest);
    g_autofree char *expected = g_compute_checksum_for_string(G_CHECKSUM_SHA512, "abc", -1);
    assert_text(ws_digest_hex(digest, size), expected);
    assert_null(ws_hasher_new("md5"));
    assert_null(ws_hasher_new("sha1"));
}

TEST(base64_is_url_safe_and_unpadded)
{
    assert_text(ws_digest_base64((const guint8[]){0xfb, 0xff, 0xfe, 0x00}, 4), "-__-AA");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_agree_with_other_implementations),
        cmocka_unit_test(only_strong_algorithms_are_offered),
        cmocka_unit_test(base64_is_url_safe_and_unpadded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
