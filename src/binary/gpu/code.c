#include "binary/gpu/code.h"

#include "base/cursor.h"

#define FATBIN_MAGIC 0xba55ed50
#define FATBIN_HEADER_BYTES 16
#define ENTRY_HEADER_BYTES 48
#define FATBIN_ALIGNMENT 8
#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_BUNDLE_MAGIC "CCOB"
#define BUNDLE_HEADER_BYTES 32
#define BUNDLE_ALIGNMENT 4096
#define LONGEST_BUNDLE_ID 256
#define MOST_TARGETS 1024

enum {
    ENTRY_PTX = 1,
    ENTRY_CUBIN = 2,
    FLAG_ARCH_SPECIFIC = 0x100000,
    FLAG_FAMILY_SPECIFIC = 0x200000,
};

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

static WsExtent after(WsExtent area, guint64 skipped)
{
    skipped = MIN(skipped, area.size);
    return (WsExtent){area.offset + skipped, area.size - skipped};
}

static void read_fatbin_entries(Inventory *inventory, WsExtent body)
{
    while (body.size > 0) {
        WsCursor cursor = peek(inventory, body, ENTRY_HEADER_BYTES);
        guint kind = ws_cursor_u16(&cursor);
        ws_cursor_take(&cursor, 2); /* version */
        guint64 header_size = ws_cursor_u32(&cursor);
        guint64 payload_size = ws_cursor_u64(&cursor);
        ws_cursor_take(&cursor, 12);
        guint32 generation = ws_cursor_u32(&cursor);
        ws_cursor_take(&cursor, 8);
        guint64 flags = ws_cursor_u64(&cursor);
        if (cursor.overrun || header_size < ENTRY_HEADER_BYTES ||
            !ws_range_fits(header_size, payload_size, body.size))
            break;
        const char *suffix = flags & FLAG_ARCH_SPECIFIC     ? "a"
                             : flags & FLAG_FAMILY_SPECIFIC ? "f"
                                                            : "";
        const char *family = kind == ENTRY_CUBIN ? "sm" : kind == ENTRY_PTX ? "compute" : "lto";
        g_autofree char *name = g_strdup_printf("%s_%u%s", family, generation, suffix);
        add_payload(inventory, name, (WsExtent){body.offset + header_size, payload_size});
        body = after(body, header_size + payload_size);
    }
}

/* Zeros lie between two objects' containers. */
static guint64 measure_padding(Inventory *inventory, WsExtent area)
{
    WsCursor cursor = peek(inventory, area, sizeof inventory->bytes);
    gsize zeros = 0;
    while (zeros < cursor.size && cursor.bytes[zeros] == 0)
        zeros++;
    return MAX(zeros / FATBIN_ALIGNMENT, 1) * FATBIN_ALIGNMENT;
}

static void read_fatbins(Inventory *inventory, WsExtent area)
{
    while (area.size > 0 && !inventory->failure) {
        WsCursor cursor = peek(inventory, area, FATBIN_HEADER_BYTES);
        guint32 magic = ws_cursor_u32(&cursor);
        ws_cursor_take(&cursor, 2); /* version */
        guint64 header_size = ws_cursor_u16(&cursor);
        guint64 body_size = ws_cursor_u64(&cursor);
        if (magic == 0) {
            area = after(area, measure_padding(inventory, area));
            continue;
        }
        if (cursor.overrun || magic != FATBIN_MAGIC || header_size < FATBIN_HEADER_BYTES ||
            !ws_range_fits(header_size, body_size, area.size))
            break;
        read_fatbin_entries(inventory, (WsExtent){area.offset + header_size, body_size});
        area = after(area, ws_round_up(header_size + body_size, FATBIN_ALIGNMENT));
    }
}

/* Reads the entries of one Clang offload bundle, and says where the bundle ends. An entry's id is
 * like "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-". */
static guint64 read_bundle(Inventory *inventory, WsExtent area, guint64 count)
{
    guint64 end = BUNDLE_HEADER_BYTES;
    guint64 payloads_end = 0; /* entries that overlapped could multiply the bytes to be hashed */
    for (guint64 position = end, i = 0; i < MIN(count, MOST_TARGETS); i++) {
        WsCursor cursor = peek(inventory, after(area, position), 24 + LONGEST_BUNDLE_ID);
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
        area = after(area, ws_round_up(end, BUNDLE_ALIGNMENT));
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

GArray *ws_gpu_read_targets(const WsContent *content, const GArray *sections, bool with_digests,
                            GError **error)
{
    g_autoptr(GArray) targets = ws_gpu_targets_new();
    g_autoptr(GPtrArray) hashers = g_ptr_array_new_with_free_func((GDestroyNotify)ws_hasher_free);
    Inventory inventory = {content, targets, with_digests ? hashers : NULL};
    WS_EACH_IN_ARRAY (const WsSection, section, sections) {
        WsExtent area = {section->offset, section->size};
        if (g_str_equal(section->name, ".nv_fatbin"))
            read_fatbins(&inventory, area);
        else if (g_str_equal(section->name, ".hip_fatbin"))
            read_bundles(&inventory, area);
    }
    if (inventory.failure) {
        g_propagate_error(error, inventory.failure);
        return NULL;
    }
    WS_EACH (WsHasher, hasher, hashers)
        ws_hasher_finish(hasher, g_array_index(targets, WsGpuTarget, hasher_index).sha256.bytes);
    g_array_sort(targets, compare_targets);
    return g_steal_pointer(&targets);
}
