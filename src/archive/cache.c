/* An entry is the deflate blocks of one run, and then a CRC. Its name holds a CRC of the plain
 * bytes, which is enough: two runs that share a name only take each other's place. */
#include "archive/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <pthread.h>
#include <unistd.h>

/* With a suffix while it is being written. No other file of the folder is ever removed. */
#define ENTRY_NAME "[0-9a-f]{8}-\\d+-z\\d+-(last|open)-[\\w.]+\\.deflate(\\.\\w{6})?"
#define CRC_BYTES sizeof(guint32)

static const guint8 empty_final_block[] = {1, 0, 0, 0xff, 0xff};

typedef struct libdeflate_decompressor Decompressor;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decompressor, libdeflate_free_decompressor)

struct WsCache {
    const char *folder;
    guint64 most_bytes;
    bool is_read_only;
    _Atomic guint64 used_bytes; /* by the entries that this process has found or stored */
    pthread_mutex_t lock;
    GError *failure; /* the first */
};

typedef struct {
    char *path;
    struct stat status;
} Entry;

WsCache *ws_cache_new(const char *folder, guint64 most_bytes, bool is_read_only)
{
    return g_memdup2(&(WsCache){folder, most_bytes, is_read_only, 0, PTHREAD_MUTEX_INITIALIZER},
                     sizeof(WsCache));
}

void ws_cache_free(WsCache *cache)
{
    g_clear_error(&cache->failure);
    g_free(cache);
}

/* Another release of libdeflate makes other bytes, and the output must not depend on the cache. */
static char *locate(const WsCache *cache, const WsRun *run)
{
    return g_strdup_printf("%s/%08x-%zu-z%d-%s-" LIBDEFLATE_VERSION_STRING ".deflate",
                           cache->folder, libdeflate_crc32(0, run->bytes, run->size), run->size,
                           run->level, run->is_last ? "last" : "open");
}

/* This is for damage that inflating does not show, as in padding, or an entry under another's name.
 */
static guint32 sum_entry(const char *path, const void *packed, gsize size)
{
    const char *name = ws_path_base(path);
    return GUINT32_TO_LE(libdeflate_crc32(libdeflate_crc32(0, name, strlen(name)), packed, size));
}

/* `packed` has room for a final block. */
static bool inflates_to(guint8 *packed, gsize size, const WsRun *run)
{
    if (!run->is_last) {
        memcpy(packed + size, empty_final_block, sizeof empty_final_block);
        size += sizeof empty_final_block;
    }
    g_autoptr(Decompressor) decompressor = libdeflate_alloc_decompressor();
    g_autofree guint8 *plain = g_malloc(run->size);
    size_t taken = 0;
    return decompressor &&
           libdeflate_deflate_decompress_ex(decompressor, packed, size, plain, run->size, &taken,
                                            NULL) == LIBDEFLATE_SUCCESS &&
           taken == size && memcmp(plain, run->bytes, run->size) == 0;
}

GBytes *ws_cache_find(WsCache *cache, const WsRun *run)
{
    if (!cache)
        return NULL;
    g_autofree char *path = locate(cache, run);
    g_autoptr(WsContent) file = ws_content_open(path, NULL);
    if (!file || ws_content_size(file) <= CRC_BYTES ||
        ws_content_size(file) > 2 * run->size + WS_KIB)
        return NULL;
    gsize size = ws_content_size(file) - CRC_BYTES;
    g_autofree guint8 *packed = g_malloc(size + MAX(CRC_BYTES, sizeof empty_final_block));
    if (!ws_content_read(file, 0, packed, size + CRC_BYTES, NULL) ||
        memcmp(packed + size, &(guint32){sum_entry(path, packed, size)}, CRC_BYTES) != 0 ||
        !inflates_to(packed, size, run))
        return NULL;
    cache->used_bytes += size + CRC_BYTES;
    if (!cache->is_read_only)
        utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
    return g_bytes_new_take(g_steal_pointer(&packed), size);
}

static bool write_entry(const WsCache *cache, const WsRun *run, GBytes *packed, GError **error)
{
    g_autofree char *path = locate(cache, run);
    g_autoptr(GByteArray) entry = g_bytes_unref_to_array(g_bytes_ref(packed));
    guint32 crc = sum_entry(path, entry->data, entry->len);
    g_byte_array_append(entry, (const guint8 *)&crc, CRC_BYTES);
    if (g_mkdir_with_parents(cache->folder, 0777) != 0)
        return ws_fail_errno(error, "cannot create the folder");
    g_autoptr(GError) failure = NULL;
    /* A file that vanishes meanwhile was trimmed by another process. */
    return g_file_set_contents_full(path, (const char *)entry->data, entry->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT |
                                        G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                    0666, &failure) ||
           g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT) ||
           ws_fail(error, WS_ERROR_SYSTEM, "%s", failure->message);
}

/* What does not fit is left out, or each run would push out what the next one needs first. */
void ws_cache_store(WsCache *cache, const WsRun *run, GBytes *packed)
{
    if (!cache || cache->is_read_only)
        return;
    gsize size = g_bytes_get_size(packed) + CRC_BYTES;
    guint64 used_bytes = cache->used_bytes += size;
    if (used_bytes > cache->most_bytes) {
        cache->used_bytes -= size;
        return;
    }
    g_autoptr(GError) failure = NULL;
    if (write_entry(cache, run, packed, &failure))
        return;
    pthread_mutex_lock(&cache->lock);
    if (!cache->failure)
        cache->failure = g_steal_pointer(&failure);
    pthread_mutex_unlock(&cache->lock);
}

static void clear_entry(void *entry)
{
    g_free(((Entry *)entry)->path);
}

static int compare_ages(const void *first, const void *second)
{
    const struct timespec *a = &((const Entry *)first)->status.st_mtim;
    const struct timespec *b = &((const Entry *)second)->status.st_mtim;
    return a->tv_sec != b->tv_sec ? WS_COMPARE(b->tv_sec, a->tv_sec)
                                  : WS_COMPARE(b->tv_nsec, a->tv_nsec);
}

/* The youngest first. */
static GArray *list_entries(const char *folder)
{
    GArray *entries = ws_array_new(sizeof(Entry), clear_entry);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        Entry entry = {g_build_filename(folder, name, NULL)};
        if (ws_text_matches(ENTRY_NAME, name) && lstat(entry.path, &entry.status) == 0)
            g_array_append_val(entries, entry);
        else
            clear_entry(&entry);
    }
    g_array_sort(entries, compare_ages);
    return entries;
}

bool ws_cache_trim(WsCache *cache, GError **error)
{
    if (!cache || cache->is_read_only)
        return true;
    g_autoptr(GArray) entries = list_entries(cache->folder);
    guint64 total = 0;
    WS_EACH_IN_ARRAY (const Entry, entry, entries) {
        total += (guint64)entry->status.st_size;
        if (total > cache->most_bytes && unlink(entry->path) != 0 && errno != ENOENT)
            return ws_fail_errno(error, "cannot remove %s", ws_path_base(entry->path));
    }
    return !cache->failure || ws_fail_with(error, &cache->failure);
}
