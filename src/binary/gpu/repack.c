#include "binary/gpu/repack.h"

#include "base/cursor.h"

#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

#define ZSTD_LEVEL 9 /* 17 gains a tenth more, in ten times the time */
#define ZSTD_CONTEXT_BYTES (12 * WS_MIB)
#define MEMORY_BYTES (160 * WS_MIB) /* of all threads together */
#define SMALL_TASK_BYTES (24 * WS_MIB)
#define HIGHEST_LZ4_RATIO 255

/* One entry that is to be compressed. */
typedef struct {
    const WsFatbinEntry *entry;
    WsFatbin *fatbin;
    char *digest;      /* of the entry as it was */
    WsContent *result; /* the header and the payload; NULL if that would be no smaller */
    bool is_damaged;
} Task;

typedef struct {
    WsContent *content;
    const WsWork *work;
    WsSpool *spool;
    GHashTable *cache; /* only read while tasks run */
    GPtrArray *tasks;  /* Task */
} Round;

static void clear_fatbin(void *fatbin)
{
    g_array_unref(((WsFatbin *)fatbin)->entries);
}

static bool add_fatbin(const WsFatbin *fatbin, void *data, GError **error)
{
    WsRepack *repack = data;
    g_array_ref(fatbin->entries);
    g_array_append_vals(repack->fatbins, fatbin, 1);
    repack->entry_count += MAX(fatbin->entries->len, 1);
    return ws_require_count("it", repack->entry_count, WS_MAX_GPU_ENTRIES, "GPU code objects",
                            error);
}

static int compare_offsets(const void *a, const void *b)
{
    return WS_COMPARE(((const WsExtent *)a)->offset, ((const WsExtent *)b)->offset);
}

WsRepack *ws_repack_new(const WsContent *content, const GArray *sections, GError **error)
{
    g_autoptr(GArray) areas = ws_array_new(sizeof(WsExtent), NULL);
    WS_EACH_IN_ARRAY (const WsSection, section, sections)
        /* The second has what the driver links by itself, of a build with -rdc. */
        if (g_str_equal(section->name, ".nv_fatbin") ||
            g_str_equal(section->name, "__nv_relfatbin"))
            g_array_append_vals(areas, &(WsExtent){section->offset, section->size}, 1);
    g_array_sort(areas, compare_offsets);

    g_autoptr(WsRepack) repack = g_new0(WsRepack, 1);
    repack->fatbins = ws_array_new(sizeof(WsFatbin), clear_fatbin);
    guint64 end = 0;
    WS_EACH_IN_ARRAY (const WsExtent, area, areas) {
        WsExtent rest = ws_extent_after(*area, end - MIN(end, area->offset));
        if (!ws_fatbins_visit(content, rest, add_fatbin, repack, error))
            return NULL;
        end = MAX(end, area->offset + area->size);
    }
    return g_steal_pointer(&repack);
}

void ws_repack_free(WsRepack *repack)
{
    if (repack)
        g_array_unref(repack->fatbins);
    g_free(repack);
}

static bool can_compress(const WsFatbin *fatbin, const WsFatbinEntry *entry)
{
    return !fatbin->fault && !entry->is_dropped && entry->packing != WS_PACKING_ZSTD &&
           entry->target.kind != WS_CUDA_LTO;
}

/* It cannot overflow, whatever the header claims. */
static guint64 memory_for(const WsFatbinEntry *entry)
{
    return ZSTD_CONTEXT_BYTES + MIN(entry->plain_size, MEMORY_BYTES) + entry->header.size +
           entry->payload.size;
}

guint64 ws_repack_weight(const WsRepack *repack)
{
    guint64 weight = 0;
    WS_EACH_FATBIN_ENTRY (entry, repack)
        if (can_compress(fatbin, entry))
            weight += MIN(entry->plain_size, MEMORY_BYTES);
    return weight;
}

/* NULL if it is damaged. */
static guint8 *unpack(const WsFatbinEntry *entry, const guint8 *payload)
{
    g_autofree guint8 *plain = g_malloc(entry->plain_size + 1);
    if (entry->packing == WS_PACKING_NONE)
        memcpy(plain, payload, entry->plain_size);
    else if (LZ4_decompress_safe((const char *)payload, (char *)plain, (int)entry->packed_size,
                                 (int)entry->plain_size) != (int)entry->plain_size)
        return NULL;
    return g_steal_pointer(&plain);
}

/* `bytes` are the entry's, and are overwritten. */
static bool compress_entry(Task *task, guint8 *bytes, WsSpool *spool, GError **error)
{
    const WsFatbinEntry *entry = task->entry;
    guint8 *payload = bytes + entry->header.size;
    g_autofree guint8 *plain = unpack(entry, payload);
    task->is_damaged = !plain;
    if (!plain || entry->payload.size == 0)
        return true;
    /* Into the old payload's place, less one step of padding: what does not fit is no gain. */
    gsize room = ws_round_up(entry->payload.size, WS_FATBIN_ALIGNMENT) - WS_FATBIN_ALIGNMENT;
    gsize size = ZSTD_compress(payload, room, plain, entry->plain_size, ZSTD_LEVEL);
    if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall)
        return true;
    if (ZSTD_isError(size))
        g_error("zstd fails: %s", ZSTD_getErrorName(size));
    gsize padded = ws_round_up(size, WS_FATBIN_ALIGNMENT);
    memset(payload + size, 0, padded - size);
    ws_fatbin_entry_set_zstd(bytes, size, entry->plain_size);
    task->result = ws_spool_store(spool, bytes, entry->header.size + padded, error);
    return task->result != NULL;
}

static bool run_task(guint index, void *data, GError **error)
{
    const Round *round = data;
    Task *task = round->tasks->pdata[index];
    gsize size = task->entry->header.size + task->entry->payload.size;
    g_autofree guint8 *bytes =
        ws_content_dup(round->content, task->entry->header.offset, size, error);
    if (!bytes)
        return false;
    WsSha256 digest;
    g_autoptr(WsHasher) hasher = ws_hasher_new("sha256");
    ws_hasher_update(hasher, bytes, size);
    ws_hasher_finish(hasher, digest.bytes);
    task->digest = ws_sha256_hex(&digest);
    task->result = ws_content_ref(g_hash_table_lookup(round->cache, task->digest));
    bool is_done = task->result || compress_entry(task, bytes, round->spool, error);
    ws_work_advance(round->work, task->entry->plain_size);
    return is_done;
}

/* An LZ4 block unpacks only as a whole, so the largest task decides how many can run at once. */
static bool run_round(Round round, const GArray *tasks, bool takes_small, GError **error)
{
    g_autoptr(GPtrArray) chosen = round.tasks = g_ptr_array_new();
    guint64 largest = 1;
    WS_EACH_IN_ARRAY (Task, task, tasks) {
        guint64 memory = memory_for(task->entry);
        if ((memory <= SMALL_TASK_BYTES) == takes_small) {
            g_ptr_array_add(chosen, task);
            largest = MAX(largest, memory);
        }
    }
    guint jobs = round.work->jobs;
    guint64 allowed = round.work->max_memory ? jobs * SMALL_TASK_BYTES : MEMORY_BYTES;
    return ws_work_run((guint)MIN(jobs, MIN(allowed, MEMORY_BYTES) / largest), chosen->len,
                       run_task, &round, error);
}

static void clear_task(void *task)
{
    g_free(((Task *)task)->digest);
    ws_content_unref(((Task *)task)->result);
}

static GArray *list_tasks(WsRepack *repack)
{
    GArray *tasks = ws_array_new(sizeof(Task), clear_task);
    WS_EACH_IN_ARRAY (WsFatbin, fatbin, repack->fatbins) {
        WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries) {
            if (!repack->compresses || !can_compress(fatbin, entry))
                continue;
            if (entry->plain_size / HIGHEST_LZ4_RATIO > entry->packed_size)
                fatbin->fault = WS_FATBIN_DAMAGED;
            else if (memory_for(entry) > MEMORY_BYTES)
                repack->too_large++;
            else
                g_array_append_vals(tasks, &(Task){entry, fatbin}, 1);
        }
    }
    return tasks;
}

/* `results` leads from an entry to its new bytes. */
static WsContent *gather_entries(WsRepack *repack, const WsFatbin *fatbin, WsContent *content,
                                 GHashTable *results)
{
    WsContent *body = ws_content_new_chain();
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries) {
        WsContent *result = g_hash_table_lookup(results, entry);
        if (result)
            ws_content_append(body, result, 0, ws_content_size(result));
        else if (!entry->is_dropped)
            ws_content_append(body, content, entry->header.offset,
                              entry->header.size + entry->payload.size);
        repack->compressed += result != NULL;
        repack->dropped += entry->is_dropped;
    }
    return body;
}

/* Extends `file` to the end of the container. */
static bool append_container(WsContent *file, WsContent *content, WsExtent place, WsContent *body,
                             GError **error)
{
    guint8 *header = ws_content_dup(content, place.offset, WS_FATBIN_HEADER_BYTES, error);
    if (!header)
        return false;
    ws_fatbin_set_body_size(header, ws_content_size(body));
    g_autoptr(WsContent) new_header = ws_content_take(header, WS_FATBIN_HEADER_BYTES);
    g_autoptr(GArray) no_patches = ws_patches_new();
    g_autoptr(WsContent) padded =
        ws_content_patch(body, no_patches, place.size - WS_FATBIN_HEADER_BYTES);
    ws_content_append(file, content, ws_content_size(file), place.offset - ws_content_size(file));
    ws_content_append(file, new_header, 0, WS_FATBIN_HEADER_BYTES);
    ws_content_append(file, padded, 0, ws_content_size(padded));
    return true;
}

GHashTable *ws_repack_cache_new(void)
{
    return ws_table_new((GDestroyNotify)ws_content_unref);
}

WsContent *ws_repack_apply(WsRepack *repack, WsContent *content, const WsWork *work, WsSpool *spool,
                           GHashTable *cache, GError **error)
{
    g_autoptr(GArray) tasks = list_tasks(repack);
    Round round = {content, work, spool, cache};
    if (!run_round(round, tasks, false, error) || !run_round(round, tasks, true, error))
        return NULL;
    g_autoptr(GHashTable) results = g_hash_table_new(NULL, NULL);
    WS_EACH_IN_ARRAY (const Task, task, tasks) {
        g_hash_table_insert(results, (void *)task->entry, task->result);
        g_hash_table_insert(cache, g_strdup(task->digest), ws_content_ref(task->result));
        if (task->is_damaged)
            task->fatbin->fault = WS_FATBIN_DAMAGED;
    }

    g_autoptr(WsContent) file = ws_content_new_chain();
    WS_EACH_IN_ARRAY (const WsFatbin, fatbin, repack->fatbins) {
        if (fatbin->fault)
            continue;
        g_autoptr(WsContent) body = gather_entries(repack, fatbin, content, results);
        if (!append_container(file, content, fatbin->extent, body, error))
            return NULL;
    }
    guint64 done = ws_content_size(file);
    ws_content_append(file, content, done, ws_content_size(content) - done);
    return g_steal_pointer(&file);
}
