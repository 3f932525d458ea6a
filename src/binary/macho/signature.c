/* A code signature has a hash of each page before it, which the kernel checks as it maps the page.
 * Who signed it does not matter here. The layouts are those of xnu's cs_blobs.h. */
#include "binary/macho/macho.h"

#define SIGNATURE_MAGIC 0xfade0cc0
#define DIRECTORY_MAGIC 0xfade0c02
#define SMALLEST_PAGE_SHIFT 12
#define LARGEST_PAGE_SHIFT 16

enum {
    HASH_SHA1 = 1,
    HASH_SHA256,
    HASH_SHA256_TRUNCATED,
    HASH_SHA384,
};

typedef struct {
    WsCursor hashes;
    guint64 page_count, code_size;
    guint hash_size, hash_type, page_shift;
} Directory;

/* All zero for a blob of another kind. */
static Directory read_directory(WsCursor blob)
{
    Directory directory = {blob};
    if (ws_cursor_u32(&blob) != DIRECTORY_MAGIC)
        return (Directory){0};
    ws_cursor_take(&blob, 12);
    ws_cursor_take(&directory.hashes, ws_cursor_u32(&blob));
    ws_cursor_take(&blob, 8);
    directory.page_count = ws_cursor_u32(&blob);
    directory.code_size = ws_cursor_u32(&blob);
    directory.hash_size = (guint)ws_cursor_uint(&blob, 1);
    directory.hash_type = (guint)ws_cursor_uint(&blob, 1);
    ws_cursor_take(&blob, 1);
    directory.page_shift = (guint)ws_cursor_uint(&blob, 1);
    return directory;
}

/* The kernel heeds the one with the strongest hash. */
static Directory choose_directory(WsCursor signature)
{
    Directory best = {0};
    signature.big_endian = true;
    WsCursor index = signature;
    bool is_signature = ws_cursor_u32(&index) == SIGNATURE_MAGIC;
    ws_cursor_take(&index, 4);
    for (guint32 count = ws_cursor_u32(&index); is_signature && count && !index.overrun; count--) {
        WsCursor blob = signature;
        ws_cursor_take(&index, 4);
        ws_cursor_take(&blob, ws_cursor_u32(&index));
        Directory directory = read_directory(blob);
        if (directory.hash_type > best.hash_type && directory.hash_type <= HASH_SHA384)
            best = directory;
    }
    return best;
}

static gsize hash_page(guint type, const guint8 *page, gsize size, guint8 *digest)
{
    if (type == HASH_SHA1) {
        gsize length = WS_MAX_DIGEST_BYTES;
        g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);
        g_checksum_update(checksum, page, (gssize)size);
        g_checksum_get_digest(checksum, digest, &length);
        return length;
    }
    g_autoptr(WsHasher) hasher = ws_hasher_new(type == HASH_SHA384 ? "sha384" : "sha256");
    ws_hasher_update(hasher, page, size);
    return ws_hasher_finish(hasher, digest);
}

static bool has_right_hashes(WsParser *parser, Directory directory)
{
    guint64 page_size = (guint64)1 << directory.page_shift;
    g_autofree guint8 *page = g_malloc(page_size);
    for (guint64 at = 0; at < directory.code_size; at += page_size) {
        gsize size = MIN(page_size, directory.code_size - at);
        guint8 digest[WS_MAX_DIGEST_BYTES];
        const guint8 *hash = ws_cursor_take(&directory.hashes, directory.hash_size);
        if (!hash || !ws_content_read(parser->content, at, page, size, &parser->failure) ||
            hash_page(directory.hash_type, page, size, digest) < directory.hash_size ||
            memcmp(digest, hash, directory.hash_size) != 0)
            return false;
    }
    return true;
}

const char *ws_macho_find_signature_fault(WsParser *parser, WsExtent signature)
{
    if (signature.size == 0)
        return "has no code signature";
    bool fits = ws_range_fits(signature.offset, signature.size, ws_content_size(parser->content));
    Directory directory =
        fits ? choose_directory(ws_parser_table(parser, signature.offset, signature.size))
             : (Directory){0};
    if (directory.hash_size == 0 || directory.page_shift < SMALLEST_PAGE_SHIFT ||
        directory.page_shift > LARGEST_PAGE_SHIFT)
        return "has a malformed code signature";
    guint64 page_size = (guint64)1 << directory.page_shift;
    bool covers_code = directory.code_size == signature.offset &&
                       directory.page_count * page_size == ws_round_up(signature.offset, page_size);
    return covers_code && has_right_hashes(parser, directory) ? NULL
                                                              : "was changed after it was signed";
}
