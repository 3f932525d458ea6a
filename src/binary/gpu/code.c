#include "binary/gpu/code.h"

#include "base/cursor.h"
#include "binary/gpu/fatbin.h"

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_BUNDLE_MAGIC "CCOB"
#define BUNDLE_HEADER_BYTES 32
#define BUNDLE_ALIGNMENT 4096
#define LONGEST_BUNDLE_ID 256
#define MOST_TARGETS 1024

/* After a failure it reads nothing more, which ends every walk. */
typedef struct {
    const WsContent *content;
    GArray *targets;
    GPtrArray *hashers; /* one for each target; NULL unless digests are wanted */
    GError *failure;
    guint8 bytes[4096]; /* what peek() read last */
} Inventory;

static void clear_target(void *target)
{
    g_free(((WsGpuTarget *)target)->name);
}

GArray *ws_gpu_targets_new(void)
{
    return ws_array_new(sizeof(WsGpuTarget), clear_target);
}

static guint count_target(GArray *targets, const char *name, guint64 bytes, guint count)
{
    guint index = 0;
    while (index < targets->len &&
           !g_str_equal(g_array_index(targets, WsGpuTarget, index).name, name))
        index++;
    if (index == targets->len)
        g_array_append_vals(targets, &(WsGpuTarget){.name = g_strdup(name)}, 1);
    g_array_index(targets, WsGpuTarget, index).bytes += bytes;
    g_array_index(targets, WsGpuTarget, index).count += count;
    return index;
}

static void add_payload(Inventory *inventory, const char *name, WsExtent payload)
{
    if (inventory->targets->len == MOST_TARGETS) {
        g_set_error(&inventory->failure, WS_ERROR, WS_ERROR_LIMIT,
                    "it has code for over %d GPU targets", MOST_TARGETS);
        return;
    }
    guint index = count_target(inventory->targets, name, payload.size, 1);
    if (!inventory->hashers)
        return;
    if (index == inventory->hashers->len)
        g_ptr_array_add(inventory->hashers, ws_hasher_new("sha256"));
    ws_hasher_update_from(inventory->hashers->pdata[index], inventory->content, payload.offset,
                          payload.size, &inventory->failure);
}

/* Reads as much of a header as `area` has. */
static WsCursor peek(Inventory *inventory, WsExtent area, gsize size)
{
    size = MIN(size, area.size);
    bool is_read =
        !inventory->failure && ws_content_read(inventory->content, area.offset, inventory->bytes,
                                               size, &inventory->failure);
    return ws_cursor(inventory->bytes, is_read ? size : 0);
}

static bool count_entries(const WsFatbin *fatbin, void *data, GError **error)
{
    Inventory *inventory = data;
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries) {
        g_autofree char *name = ws_cuda_target_name(entry->target);
        add_payload(inventory, name, entry->payload);
        if (inventory->failure)
            return ws_fail_with(error, &inventory->failure);
    }
    return true;
}

/* Reads the entries of one Clang offload bundle, and says where the bundle ends. An entry's id is
 * like "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". */
static guint64 read_bundle(Inventory *inventory, WsExtent area, guint64 count)
{
    guint64 end = BUNDLE_HEADER_BYTES;
    guint64 payloads_end = 0; /* entries that overlapped could multiply the bytes to be hashed */
    for (guint64 position = end, i = 0; i < MIN(count, MOST_TARGETS); i++) {
        WsCursor cursor = peek(inventory, ws_extent_after(area, position), 24 + LONGEST_BUNDLE_ID);
        guint64 offset = ws_cursor_u64(&cursor);
        guint64 size = ws_cursor_u64(&cursor);
        guint64 id_length = ws_cursor_u64(&cursor);
        const char *id_bytes = (const char *)ws_cursor_take(&cursor, id_length);
        if (!id_bytes || offset < payloads_end || !ws_range_fits(offset, size, area.size))
            break;
        position += cursor.position;
        payloads_end = offset + size;
        end = MAX(position, payloads_end);
        g_autofree char *id = g_strndup(id_bytes, id_length);
        char *name = strstr(id, "gfx");
        if (!name)
            continue; /* the host's entry */
        name[strcspn(name, ":")] = '\0';
        add_payload(inventory, name, (WsExtent){area.offset + offset, size});
    }
    return end;
}

static bool take_magic(WsCursor *cursor, const char *magic)
{
    const guint8 *bytes = ws_cursor_take(cursor, strlen(magic));
    return bytes && memcmp(bytes, magic, strlen(magic)) == 0;
}

static void read_bundles(Inventory *inventory, WsExtent area)
{
    while (area.size > 0 && !inventory->failure) {
        WsCursor cursor = peek(inventory, area, BUNDLE_HEADER_BYTES);
        WsCursor again = cursor;
        if (take_magic(&again, COMPRESSED_BUNDLE_MAGIC)) {
            add_payload(inventory, WS_GPU_UNKNOWN_TARGET, area);
            return;
        }
        guint64 end = take_magic(&cursor, BUNDLE_MAGIC)
                          ? read_bundle(inventory, area, ws_cursor_u64(&cursor))
                          : 1;
        area = ws_extent_after(area, ws_round_up(end, BUNDLE_ALIGNMENT));
    }
}

/* AMD counts in hexadecimal: gfx90a comes between gfx908 and gfx942. */
static guint64 generation_of(const char *name, gsize family_length)
{
    return g_ascii_strtoull(name + family_length, NULL, g_str_has_prefix(name, "gfx") ? 16 : 10);
}

int ws_gpu_compare_targets(const char *a, const char *b)
{
    gsize a_family = strcspn(a, "0123456789");
    gsize b_family = strcspn(b, "0123456789");
    int order = strncmp(b, a, MIN(a_family, b_family)); /* reversed, for machine code before PTX */
    if (order == 0)
        order = WS_COMPARE(b_family, a_family);
    if (order == 0)
        order = WS_COMPARE(generation_of(a, a_family), generation_of(b, b_family));
    return order ? order : strcmp(a, b);
}

static int compare_targets(const void *a, const void *b)
{
    return ws_gpu_compare_targets(((const WsGpuTarget *)a)->name, ((const WsGpuTarget *)b)->name);
}

void ws_gpu_targets_add(GArray *total, const GArray *targets)
{
    /* Each file is held to the limit, but a wheel may have many. */
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets)
        count_target(total, total->len < MOST_TARGETS ? target->name : "others", target->bytes,
                     target->count);
    g_array_sort(total, compare_targets);
}

char *ws_gpu_targets_summarize(const GArray *targets, guint most)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets)
        g_ptr_array_add(names, target->name);
    return ws_strings_summarize(names, most);
}

GArray *ws_gpu_read_targets(const WsContent *content, const GArray *sections, bool with_digests,
                            GError **error)
{
    g_autoptr(GArray) targets = ws_gpu_targets_new();
    g_autoptr(GPtrArray) hashers = g_ptr_array_new_with_free_func((GDestroyNotify)ws_hasher_free);
    Inventory inventory = {content, targets, with_digests ? hashers : NULL};
    WS_EACH_IN_ARRAY (const WsSection, section, sections) {
        WsExtent area = {section->offset, section->size};
        /* PE cuts a name to eight bytes. */
        if ((g_str_equal(section->name, ".nv_fatbin") || g_str_equal(section->name, ".nv_fatb") ||
             g_str_equal(section->name, "__nv_fatbin")) &&
            !ws_fatbins_visit(content, area, count_entries, &inventory, error))
            return NULL;
        if (g_str_equal(section->name, ".hip_fatbin") || g_str_equal(section->name, ".hip_fat"))
            read_bundles(&inventory, area);
        if (inventory.failure) {
            g_propagate_error(error, inventory.failure);
            return NULL;
        }
    }
    WS_EACH (WsHasher, hasher, hashers)
        ws_hasher_finish(hasher, g_array_index(targets, WsGpuTarget, hasher_index).sha256.bytes);
    g_array_sort(targets, compare_targets);
    return g_steal_pointer(&targets);
}
