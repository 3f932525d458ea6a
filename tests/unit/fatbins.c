#include "unit/fatbins.h"

#include "binary/gpu/repack.h"
#include "unit/bytes.h"

#include <lz4.h>
#include <zstd.h>

static WsRepack *list_containers(const WsContent *content)
{
    g_autoptr(GArray) sections = ws_array_new(sizeof(WsSection), NULL);
    g_array_append_vals(sections, &(WsSection){".nv_fatbin", 0, ws_content_size(content)}, 1);
    WsRepack *repack = ws_repack_new(content, sections, NULL);
    g_assert_nonnull(repack);
    return repack;
}

static GBytes *unpack(const guint8 *file, const WsFatbinEntry *entry)
{
    const char *payload = (const char *)file + entry->payload.offset;
    gsize size = entry->plain_size;
    char *plain = g_malloc(size + 1);
    if (entry->packing == WS_PACKING_ZSTD)
        g_assert_cmpuint(ZSTD_decompress(plain, size, payload, entry->packed_size), ==, size);
    else if (entry->packing == WS_PACKING_LZ4)
        g_assert_cmpint(LZ4_decompress_safe(payload, plain, (int)entry->packed_size, (int)size), ==,
                        (int)size);
    else
        memcpy(plain, payload, size);
    return g_bytes_new_take(plain, size);
}

static void verify_entry(const guint8 *old_file, const WsFatbinEntry *old, const guint8 *new_file,
                         const WsFatbinEntry *new)
{
    const guint8 *a = old_file + old->header.offset, *b = new_file + new->header.offset;
    if (old->packing == new->packing) {
        g_assert_true(memcmp(a, b, old->header.size + old->payload.size) == 0);
        return;
    }
    g_assert_true(new->packing == WS_PACKING_ZSTD &&new->payload.size < old->payload.size);
    g_assert_cmpuint(new->payload.size % WS_FATBIN_ALIGNMENT, ==, 0);
    /* All of the header but the sizes and the byte of flags that has the packing. */
    for (gsize i = 0; i < old->header.size; i++)
        g_assert_true(a[i] == b[i] || (i >= 8 && i < 20) || i == 41 || (i >= 56 && i < 64));
    g_autoptr(GBytes) before = unpack(old_file, old);
    g_autoptr(GBytes) after = unpack(new_file, new);
    g_assert_true(g_bytes_equal(before, after));
}

static const WsFatbin *find_container(const WsRepack *repack, guint64 offset)
{
    WS_EACH_IN_ARRAY (const WsFatbin, fatbin, repack->fatbins)
        if (fatbin->extent.offset == offset)
            return fatbin;
    g_assert_not_reached();
}

static void verify_container(const guint8 *old_file, const WsFatbin *old, const guint8 *new_file,
                             const WsFatbin *new)
{
    g_assert_null(new->fault);
    guint kept = 0;
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, old->entries) {
        if (entry->is_dropped)
            continue;
        g_assert_cmpuint(kept, <, new->entries->len);
        verify_entry(old_file, entry, new_file,
                     &g_array_index(new->entries, WsFatbinEntry, kept++));
    }
    g_assert_cmpuint(kept, ==, new->entries->len);
    g_assert_true(kept > 0 || old->entries->len == 0);
    for (guint64 i = new->extent.size; i < old->extent.size; i++)
        g_assert_cmpuint(new_file[old->extent.offset + i], ==, 0);
}

GByteArray *repack_and_verify(const void *bytes, gsize size, const GArray *wanted, bool compresses,
                              guint jobs)
{
    g_autoptr(WsContent) content = content_of(bytes, size);
    g_autoptr(WsRepack) repack = list_containers(content);
    repack->compresses = compresses;
    WS_EACH_IN_ARRAY (const WsFatbin, fatbin, repack->fatbins)
        if (wanted && !fatbin->fault)
            ws_fatbin_prune(fatbin, wanted);
    WsWork work = {jobs, .temp_dir = g_get_tmp_dir()};
    g_autoptr(WsSpool) spool = ws_spool_new(work.temp_dir);
    g_autoptr(GHashTable) cache = ws_repack_cache_new();
    g_autoptr(WsContent) changed = ws_repack_apply(repack, content, &work, spool, cache, NULL);
    g_assert_nonnull(changed);
    GByteArray *result = bytes_of(changed);
    g_assert_cmpuint(result->len, ==, size);

    g_autoptr(WsRepack) after = list_containers(changed);
    guint64 end = 0;
    WS_EACH_IN_ARRAY (const WsFatbin, fatbin, repack->fatbins) {
        if (fatbin->fault)
            continue;
        guint64 gap = fatbin->extent.offset - end;
        g_assert_true(memcmp((const guint8 *)bytes + end, result->data + end, gap) == 0);
        verify_container(bytes, fatbin, result->data, find_container(after, fatbin->extent.offset));
        end = fatbin->extent.offset + fatbin->extent.size;
    }
    g_assert_true(size == end ||
                  memcmp((const guint8 *)bytes + end, result->data + end, size - end) == 0);
    return result;
}
