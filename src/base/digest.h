/* Cryptographic hashes, and their spellings. */
#pragma once

#include "base/content.h"

#define WS_MAX_DIGEST_BYTES 64

typedef struct {
    guint8 bytes[32];
} WsSha256;

/* The two sums that a wheel keeps of each member: the ZIP's CRC and RECORD's SHA-256. */
typedef struct {
    guint32 crc;
    WsSha256 sha256;
} WsChecksums;

typedef struct WsHasher WsHasher;

/* `algorithm` is spelled as in Python's hashlib. Returns NULL if it is not one that a wheel may use
 * (SHA-256 or stronger), or OpenSSL is configured not to offer it. */
WsHasher *ws_hasher_new(const char *algorithm);
void ws_hasher_free(WsHasher *hasher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsHasher, ws_hasher_free)

void ws_hasher_update(WsHasher *hasher, const void *bytes, gsize size);
bool ws_hasher_update_from(WsHasher *hasher, const WsContent *content, guint64 offset,
                           guint64 length, GError **error);

/* Returns the digest's length. */
gsize ws_hasher_finish(WsHasher *hasher, guint8 *digest);

bool ws_checksums_of_content(const WsContent *content, WsChecksums *sums, GError **error);
bool ws_sha256_of_content(const WsContent *content, WsSha256 *digest, GError **error);
bool ws_sha256_equal(const WsSha256 *a, const WsSha256 *b);

char *ws_digest_hex(const guint8 *digest, gsize size);
char *ws_sha256_hex(const WsSha256 *digest);

/* URL-safe and unpadded, as RECORD wants it. */
char *ws_digest_base64(const guint8 *digest, gsize size);
