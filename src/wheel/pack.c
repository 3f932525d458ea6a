#include "wheel/pack.h"

#include "archive/splice.h"

typedef struct {
    WsZipItem item;
    WsChecksums sums;
} Remembered;

typedef struct {
    const WsWheel *wheel;
    const GPtrArray *members;
    const WsPackOptions *options;
    GArray *results; /* WsZipItem */
    WsDeflateSetup setup;
    GArray *unsummed; /* guint, an index of `members`; so for the next two */
    GArray *small;    /* one thread each */
    GArray *large;    /* one at a time, on every thread */
} Packer;

static void clear_item(void *item)
{
    ws_content_unref(((WsZipItem *)item)->source);
}

static void free_remembered(void *remembered)
{
    clear_item(&((Remembered *)remembered)->item);
    g_free(remembered);
}

GHashTable *ws_pack_cache_new(void)
{
    return ws_table_new(free_remembered);
}

/* A stream that is copied or spliced is not the one that compressing gives. */
static char *cache_key(const Packer *packer, const WsMember *member)
{
    guint64 borrowed = member->borrowed ? ws_content_size(member->borrowed) : 0;
    return member->pack_key ? g_strdup_printf("%d %" G_GUINT64_FORMAT " %s", packer->options->level,
                                              borrowed, member->pack_key)
                            : NULL;
}

static bool can_splice(const Packer *packer, const WsMember *member)
{
    return member->checkpoints && member->is_changed && packer->options->level == WS_LEVEL_UNSET;
}

static WsContent *deflate_member(const Packer *packer, const WsMember *member, WsContent *plain,
                                 const WsDeflateSetup *setup, GError **error)
{
    WsContent *base = NULL;
    const GArray *patches = NULL;
    if (can_splice(packer, member) && ws_content_get_patches(plain, &base, &patches)) {
        const WsZipEntry *entry = member->entry;
        g_autoptr(WsContent) old = member->borrowed
                                       ? ws_content_ref(member->borrowed)
                                       : ws_content_slice(packer->wheel->zip->content,
                                                          entry->data_offset, entry->packed_size);
        WsDeflateStream source = {old, base, member->checkpoints};
        /* Compressing it whole mends a failed splice, and meets any other failure again. */
        g_autoptr(WsContent) spliced = ws_splice(&source, patches, plain, setup, NULL);
        if (spliced && ws_content_size(spliced) < member->size)
            return g_steal_pointer(&spliced);
    }
    g_autoptr(WsContent) stream = ws_content_new_chain();
    return ws_deflate_range(plain, 0, member->size, setup, stream, error) ? g_steal_pointer(&stream)
                                                                          : NULL;
}

/* A large member has all the threads, and gets its sums on the way. */
static bool pack_member(Packer *packer, guint index, bool is_large, GError **error)
{
    WsMember *member = packer->members->pdata[index];
    WsZipItem *result = &g_array_index(packer->results, WsZipItem, index);
    g_autoptr(WsContent) plain =
        ws_wheel_member_bytes(packer->wheel, member, packer->setup.work.temp_dir, error);
    if (!plain)
        return ws_fail_within(error, member->name);
    WsDeflateSetup setup = packer->setup;
    setup.work.jobs = is_large ? setup.work.jobs : 1;
    setup.sums = is_large && !member->has_sums ? &member->sums : NULL;
    setup.may_refer = member->content != NULL;
    setup.cache = member->binary ? packer->options->lasting_cache : NULL;
    g_autoptr(WsContent) deflated = NULL;
    if (setup.level > 0 && member->size > 0) {
        deflated = deflate_member(packer, member, plain, &setup, error);
        if (!deflated)
            return ws_fail_within(error, member->name);
    }
    if (is_large)
        member->has_sums = true;
    bool has_shrunk = deflated && ws_content_size(deflated) < member->size;
    if (has_shrunk)
        result->source = g_steal_pointer(&deflated);
    else if (member->content || member->entry->method == WS_ZIP_STORED)
        result->source = g_steal_pointer(&plain);
    else /* or every such member would stay in memory */
        result->source = ws_spool_keep(setup.spool, plain, error);
    result->method = has_shrunk ? WS_ZIP_DEFLATED : WS_ZIP_STORED;
    result->packed_size = has_shrunk ? ws_content_size(result->source) : member->size;
    return result->source != NULL;
}

/* Summing comes first, since it is the one job that cannot be divided. */
static bool run_task(guint task, void *data, GError **error)
{
    Packer *packer = data;
    if (task >= packer->unsummed->len)
        return pack_member(packer,
                           g_array_index(packer->small, guint, task - packer->unsummed->len), false,
                           error);
    WsMember *member = packer->members->pdata[g_array_index(packer->unsummed, guint, task)];
    member->has_sums = ws_checksums_of_content(member->content, &member->sums, error);
    ws_work_advance(packer->options->work, member->size);
    return member->has_sums;
}

/* Returns the bytes of work that it adds. */
static guint64 schedule(Packer *packer, WsMember *member, guint index)
{
    WsZipItem *result = &g_array_index(packer->results, WsZipItem, index);
    g_autofree char *key = cache_key(packer, member);
    const Remembered *known = key ? g_hash_table_lookup(packer->options->cache, key) : NULL;
    if (known) {
        *result = known->item;
        ws_content_ref(result->source);
        member->sums = known->sums;
        member->has_sums = true;
        return 0;
    }
    bool may_copy = !member->is_changed && packer->options->level == WS_LEVEL_UNSET;
    if (may_copy && member->borrowed) {
        *result = (WsZipItem){NULL, ws_content_ref(member->borrowed), 0,
                              ws_content_size(member->borrowed), .method = WS_ZIP_DEFLATED};
        return 0;
    }
    if (may_copy && member->entry->method == WS_ZIP_DEFLATED) {
        *result = (WsZipItem){NULL, ws_content_ref(packer->wheel->zip->content),
                              member->entry->data_offset, member->entry->packed_size,
                              .method = WS_ZIP_DEFLATED};
        return 0;
    }
    bool is_large = member->size > WS_DEFLATE_CHUNK_BYTES && packer->setup.level > 0 &&
                    !can_splice(packer, member);
    g_array_append_val(is_large ? packer->large : packer->small, index);
    if (member->has_sums || is_large)
        return member->size;
    g_array_append_val(packer->unsummed, index);
    return 2 * member->size;
}

static void finish_item(const Packer *packer, const WsMember *member, WsZipItem *item)
{
    item->name = member->name;
    item->size = member->size;
    item->crc = member->sums.crc;
    item->time = member->time;
    item->is_executable = member->is_executable;
    if (!member->pack_key || item->offset > 0) /* it was copied */
        return;
    ws_content_ref(item->source);
    g_hash_table_replace(packer->options->cache, cache_key(packer, member),
                         g_memdup2(&(Remembered){*item, member->sums}, sizeof(Remembered)));
}

GArray *ws_pack_members(const WsWheel *wheel, const GPtrArray *members,
                        const WsPackOptions *options, GError **error)
{
    g_autoptr(WsSpool) spool = ws_spool_new(options->work->temp_dir);
    g_autoptr(GArray) results =
        g_array_set_size(ws_array_new(sizeof(WsZipItem), clear_item), members->len);
    g_autoptr(GArray) unsummed = ws_array_new(sizeof(guint), NULL);
    g_autoptr(GArray) small = ws_array_new(sizeof(guint), NULL);
    g_autoptr(GArray) large = ws_array_new(sizeof(guint), NULL);
    int level = options->level == WS_LEVEL_UNSET ? WS_DEFAULT_LEVEL : options->level;
    Packer packer = {wheel,    members, options, results, {level, spool, *options->work},
                     unsummed, small,   large};

    guint64 total = 0;
    WS_EACH (WsMember, member, members)
        total += schedule(&packer, member, member_index);
    ws_work_begin(options->work, "compressing", total);
    if (!ws_work_run(options->work->jobs, unsummed->len + small->len, run_task, &packer, error))
        return NULL;
    WS_EACH_IN_ARRAY (const guint, index, large)
        if (!pack_member(&packer, *index, true, error))
            return NULL;
    WS_EACH_IN_ARRAY (WsZipItem, item, results)
        finish_item(&packer, members->pdata[item_index], item);
    return g_steal_pointer(&results);
}
