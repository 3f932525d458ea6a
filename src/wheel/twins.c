#include "wheel/twins.h"

#include <pthread.h>

#define SMALLEST_BYTES WS_MIB
#define MOST_BYTES \
    (256 * WS_MIB) /* with the above, this also bounds the temporary files kept open */
#define PIECE_BYTES (256 * WS_KIB)

/* Reference counted, and never changed. */
typedef struct {
    char *key;
    guint64 bytes; /* that it keeps */
    WsContent *packed;
    WsMember scanned;
} Twin;

struct WsTwins {
    pthread_mutex_t lock;
    GHashTable *by_key; /* to Twin */
    GQueue by_age;      /* lends the same */
    guint64 bytes;
};

static void clear_twin(void *pointer)
{
    Twin *twin = pointer;
    g_free(twin->key);
    ws_content_unref(twin->packed);
    ws_content_unref(twin->scanned.content);
    ws_binary_unref(twin->scanned.binary);
}

static void release_twin(void *twin)
{
    g_atomic_rc_box_release_full(twin, clear_twin);
}

WsTwins *ws_twins_new(void)
{
    WsTwins twins = {PTHREAD_MUTEX_INITIALIZER,
                     g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, release_twin)};
    return g_memdup2(&twins, sizeof twins);
}

void ws_twins_free(WsTwins *twins)
{
    g_queue_clear(&twins->by_age);
    g_hash_table_unref(twins->by_key);
    g_free(twins);
}

/* All that the scan heeds of a member besides its data; NULL if it is not worth keeping. */
static char *make_key(const WsWheel *wheel, const WsMember *member)
{
    const WsZipEntry *entry = member->entry;
    const WsRecordRow *row = ws_record_find(wheel->record, member->name);
    if (member->size < SMALLEST_BYTES || entry->is_misplaced ||
        (row && !g_str_equal(row->algorithm, "sha256")))
        return NULL;
    return g_strdup_printf("%x %x %x %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %s", entry->method,
                           entry->flags, entry->crc, entry->size, entry->packed_size, member->name);
}

static WsContent *slice_data(const WsWheel *wheel, const WsMember *member)
{
    return ws_content_slice(wheel->zip->content, member->entry->data_offset,
                            member->entry->packed_size);
}

static void copy_facts(WsMember *to, const WsMember *from)
{
    to->has_sums = true;
    to->sums = from->sums;
    to->content = from->content ? ws_content_ref(from->content) : NULL;
    to->binary = ws_binary_ref(from->binary);
    to->os = from->os;
    to->archived = from->archived;
}

void ws_twins_remember(WsTwins *twins, const WsWheel *wheel, const WsMember *member)
{
    g_autofree char *key = make_key(wheel, member);
    if (!key || !member->has_sums || member->binary_fault)
        return;
    WS_EACH_SLICE (slice, member->binary)
        ws_binary_index_exports(slice);
    Twin twin = {NULL, member->size + (member->binary ? member->binary->weight : 0)};
    pthread_mutex_lock(&twins->lock);
    if (!g_hash_table_contains(twins->by_key, key)) {
        twin.key = g_steal_pointer(&key);
        twin.packed = slice_data(wheel, member);
        copy_facts(&twin.scanned, member);
        Twin *kept = g_atomic_rc_box_dup(sizeof twin, &twin);
        g_hash_table_insert(twins->by_key, kept->key, kept);
        g_queue_push_tail(&twins->by_age, kept);
        twins->bytes += kept->bytes;
    }
    while (twins->bytes > MOST_BYTES) {
        const Twin *oldest = g_queue_pop_head(&twins->by_age);
        twins->bytes -= oldest->bytes;
        g_hash_table_remove(twins->by_key, oldest->key);
    }
    pthread_mutex_unlock(&twins->lock);
}

/* They have one size. What cannot be read differs, and the scan will then say why. */
static bool have_same_bytes(const WsContent *a, const WsContent *b)
{
    g_autofree guint8 *first = g_malloc(PIECE_BYTES);
    g_autofree guint8 *second = g_malloc(PIECE_BYTES);
    for (guint64 at = 0; at < ws_content_size(a); at += PIECE_BYTES) {
        gsize length = MIN(ws_content_size(a) - at, PIECE_BYTES);
        if (!ws_content_read(a, at, first, length, NULL) ||
            !ws_content_read(b, at, second, length, NULL) || memcmp(first, second, length) != 0)
            return false;
    }
    return true;
}

bool ws_twins_recall(WsTwins *twins, const WsWheel *wheel, WsMember *member)
{
    g_autofree char *key = make_key(wheel, member);
    if (!key)
        return false;
    pthread_mutex_lock(&twins->lock);
    Twin *twin = g_hash_table_lookup(twins->by_key, key);
    if (twin)
        g_atomic_rc_box_acquire(twin);
    pthread_mutex_unlock(&twins->lock);
    if (!twin)
        return false;
    g_autoptr(WsContent) packed = slice_data(wheel, member);
    bool is_same = have_same_bytes(twin->packed, packed);
    if (is_same)
        copy_facts(member, &twin->scanned);
    release_twin(twin);
    return is_same;
}
