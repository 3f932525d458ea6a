#include "base/digest.h"

#include <libdeflate.h>
#include <openssl/evp.h>

#define READ_BYTES (256 * WS_KIB)

static const struct {
    const char *name;
    const EVP_MD *(*method)(void);
} algorithms[] = {
    {"sha256", EVP_sha256},      {"sha384", EVP_sha384},      {"sha512", EVP_sha512},
    {"sha3_256", EVP_sha3_256},  {"sha3_384", EVP_sha3_384},  {"sha3_512", EVP_sha3_512},
    {"blake2b", EVP_blake2b512}, {"blake2s", EVP_blake2s256},
};

/* Like running out of memory, a failure here leaves nothing sensible to do. */
static void require(int succeeded)
{
    if (!succeeded)
        g_error("OpenSSL cannot compute a digest");
}

WsHasher *ws_hasher_new(const char *algorithm)
{
    for (gsize i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        if (g_str_equal(algorithm, algorithms[i].name)) {
            EVP_MD_CTX *context = EVP_MD_CTX_new();
            if (context && EVP_DigestInit_ex(context, algorithms[i].method(), NULL))
                return (WsHasher *)context;
            EVP_MD_CTX_free(context);
            require(i > 0); /* a host's openssl.cnf may forbid the others, as FIPS does BLAKE2 */
        }
    }
    return NULL;
}

void ws_hasher_free(WsHasher *hasher)
{
    EVP_MD_CTX_free((EVP_MD_CTX *)hasher);
}

void ws_hasher_update(WsHasher *hasher, const void *bytes, gsize size)
{
    require(EVP_DigestUpdate((EVP_MD_CTX *)hasher, bytes, size));
}

/* `crc` may be NULL. */
static bool sum_range(WsHasher *hasher, guint32 *crc, const WsContent *content, guint64 offset,
                      guint64 length, GError **error)
{
    g_autofree guint8 *buffer = g_malloc(MIN(length, READ_BYTES));
    for (guint64 done = 0; done < length; done += READ_BYTES) {
        gsize count = MIN(length - done, READ_BYTES);
        if (!ws_content_read(content, offset + done, buffer, count, error))
            return false;
        ws_hasher_update(hasher, buffer, count);
        if (crc)
            *crc = libdeflate_crc32(*crc, buffer, count);
    }
    return true;
}

bool ws_hasher_update_from(WsHasher *hasher, const WsContent *content, guint64 offset,
                           guint64 length, GError **error)
{
    return sum_range(hasher, NULL, content, offset, length, error);
}

gsize ws_hasher_finish(WsHasher *hasher, guint8 *digest)
{
    unsigned size = 0;
    require(EVP_DigestFinal_ex((EVP_MD_CTX *)hasher, digest, &size));
    return size;
}

bool ws_checksums_of_content(const WsContent *content, WsChecksums *sums, GError **error)
{
    g_autoptr(WsHasher) hasher = ws_hasher_new("sha256");
    sums->crc = 0;
    return sum_range(hasher, &sums->crc, content, 0, ws_content_size(content), error) &&
           ws_hasher_finish(hasher, sums->sha256.bytes);
}

bool ws_sha256_of_content(const WsContent *content, WsSha256 *digest, GError **error)
{
    g_autoptr(WsHasher) hasher = ws_hasher_new("sha256");
    return sum_range(hasher, NULL, content, 0, ws_content_size(content), error) &&
           ws_hasher_finish(hasher, digest->bytes);
}

bool ws_sha256_equal(const WsSha256 *a, const WsSha256 *b)
{
    return memcmp(a->bytes, b->bytes, sizeof a->bytes) == 0;
}

char *ws_digest_hex(const guint8 *digest, gsize size)
{
    GString *hex = g_string_sized_new(2 * size);
    for (gsize i = 0; i < size; i++)
        g_string_append_printf(hex, "%02x", digest[i]);
    return g_string_free(hex, false);
}

char *ws_sha256_hex(const WsSha256 *digest)
{
    return ws_digest_hex(digest->bytes, sizeof digest->bytes);
}

char *ws_digest_base64(const guint8 *digest, gsize size)
{
    char *text = g_base64_encode(digest, size);
    text[strcspn(text, "=")] = '\0';
    return g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_');
}
