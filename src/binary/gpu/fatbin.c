#include "binary/gpu/fatbin.h"

#include "base/cursor.h"

#define MAGIC "\x50\xed\x55\xba"
#define MAGIC_BYTES 4
#define CONTAINER_VERSION 1
#define ENTRY_VERSION 0x101
#define ENTRY_HEADER_BYTES 64
#define MOST_ENTRIES 2048
#define WINDOW_BYTES 4096
#define UNKNOWN "is of an unknown version"

/* Where the fields are that a rewrite changes. */
enum {
    BODY_SIZE_AT = 8,
    PAYLOAD_SIZE_AT = 8,
    PACKED_SIZE_AT = 16,
    FLAGS_AT = 40,
    PLAIN_SIZE_AT = 56,
};

enum {
    FLAGS_OF_BUILD = 0x1000fff, /* the host, debug information and the like */
    FLAGS_OF_PACKING = WS_PACKING_LZ4 | WS_PACKING_ZSTD,
    FLAG_ARCH_SPECIFIC = 0x100000,
    FLAG_FAMILY_SPECIFIC = 0x200000,
    KNOWN_FLAGS = FLAGS_OF_BUILD | FLAGS_OF_PACKING | FLAG_ARCH_SPECIFIC | FLAG_FAMILY_SPECIFIC,
};

/* After a failure it reads nothing more. */
typedef struct {
    const WsContent *content;
    GError *failure;
    guint8 bytes[WINDOW_BYTES]; /* what peek() read last */
} Reader;

static WsCursor peek(Reader *reader, WsExtent area, gsize size)
{
    size = MIN(size, area.size);
    bool is_read = !reader->failure && ws_content_read(reader->content, area.offset, reader->bytes,
                                                       size, &reader->failure);
    return ws_cursor(reader->bytes, is_read ? size : 0);
}

static bool is_known_kind(WsCudaKind kind)
{
    return kind == WS_CUDA_PTX || kind == WS_CUDA_CUBIN || kind == WS_CUDA_LTO;
}

/* Appends the entry that `body` starts with, and returns its size; 0 if there is none. */
static guint64 read_entry(Reader *reader, WsExtent body, WsFatbin *fatbin)
{
    WsCursor cursor = peek(reader, body, ENTRY_HEADER_BYTES);
    WsFatbinEntry entry = {.target.kind = ws_cursor_u16(&cursor)};
    guint version = ws_cursor_u16(&cursor);
    entry.header = (WsExtent){body.offset, ws_cursor_u32(&cursor)};
    entry.payload = (WsExtent){body.offset + entry.header.size, ws_cursor_u64(&cursor)};
    entry.packed_size = ws_cursor_u32(&cursor);
    ws_cursor_take(&cursor, 4); /* offsets here are from the header's start, so it can move */
    entry.code_version = ws_cursor_u32(&cursor);
    entry.target.generation = ws_cursor_u32(&cursor);
    ws_cursor_take(&cursor, 8);
    guint64 flags = ws_cursor_u64(&cursor);
    guint64 reserved = ws_cursor_u64(&cursor);
    entry.plain_size = ws_cursor_u64(&cursor);
    if (cursor.overrun || entry.header.size < ENTRY_HEADER_BYTES ||
        !ws_range_fits(entry.header.size, entry.payload.size, body.size))
        return 0;

    if (flags & (FLAG_ARCH_SPECIFIC | FLAG_FAMILY_SPECIFIC))
        entry.target.suffix = flags & FLAG_ARCH_SPECIFIC ? 'a' : 'f';
    entry.packing = flags & FLAGS_OF_PACKING;
    if (entry.packing == WS_PACKING_NONE)
        entry.packed_size = entry.plain_size = entry.payload.size;
    if (version != ENTRY_VERSION || !is_known_kind(entry.target.kind) || reserved ||
        flags & ~(guint64)KNOWN_FLAGS || (flags & FLAGS_OF_PACKING) == FLAGS_OF_PACKING)
        fatbin->fault = UNKNOWN;
    else if (entry.packed_size > entry.payload.size)
        fatbin->fault = WS_FATBIN_DAMAGED;
    g_array_append_val(fatbin->entries, entry);
    return entry.header.size + entry.payload.size;
}

/* Is there a container at the start of `area`? */
static bool read_container(Reader *reader, WsExtent area, WsFatbin *fatbin)
{
    WsCursor cursor = peek(reader, area, WS_FATBIN_HEADER_BYTES);
    const guint8 *magic = ws_cursor_take(&cursor, MAGIC_BYTES);
    guint version = ws_cursor_u16(&cursor);
    guint64 header_size = ws_cursor_u16(&cursor);
    WsExtent body = {area.offset + header_size, ws_cursor_u64(&cursor)};
    if (cursor.overrun || memcmp(magic, MAGIC, MAGIC_BYTES) != 0 ||
        header_size < WS_FATBIN_HEADER_BYTES || !ws_range_fits(header_size, body.size, area.size))
        return false;
    fatbin->extent.size = header_size + body.size;
    for (guint64 size = 1; size > 0 && body.size > 0; body = ws_extent_after(body, size))
        size = fatbin->entries->len < MOST_ENTRIES ? read_entry(reader, body, fatbin) : 0;
    if (version != CONTAINER_VERSION || header_size != WS_FATBIN_HEADER_BYTES)
        fatbin->fault = UNKNOWN;
    else if (body.size > 0)
        fatbin->fault = WS_FATBIN_DAMAGED;
    return true;
}

/* Takes in all up to the next place where a container may start. */
static void read_gap(Reader *reader, WsExtent area, WsFatbin *gap)
{
    static const guint8 zeros[WINDOW_BYTES];
    for (bool is_over = false; !is_over;) {
        WsCursor window = peek(reader, ws_extent_after(area, gap->extent.size), WINDOW_BYTES);
        gsize size = gap->extent.size ? 0 : WS_FATBIN_ALIGNMENT;
        while (size + MAGIC_BYTES <= window.size &&
               memcmp(window.bytes + size, MAGIC, MAGIC_BYTES) != 0)
            size += WS_FATBIN_ALIGNMENT;
        size = size + MAGIC_BYTES <= window.size ? size : window.size;
        if (memcmp(window.bytes, zeros, size) != 0)
            gap->fault = WS_FATBIN_DAMAGED;
        gap->extent.size += size;
        is_over = size < WINDOW_BYTES;
    }
}

bool ws_fatbins_visit(const WsContent *content, WsExtent area, WsFatbinFunc *visit, void *data,
                      GError **error)
{
    Reader reader = {content};
    while (area.size > 0) {
        g_autoptr(GArray) entries = ws_array_new(sizeof(WsFatbinEntry), NULL);
        WsFatbin fatbin = {{area.offset}, entries};
        bool is_container = read_container(&reader, area, &fatbin);
        if (!is_container)
            read_gap(&reader, area, &fatbin);
        if (reader.failure)
            return ws_fail_with(error, &reader.failure);
        if ((is_container || fatbin.fault) && !visit(&fatbin, data, error))
            return false;
        area = ws_extent_after(area, ws_round_up(fatbin.extent.size, WS_FATBIN_ALIGNMENT));
    }
    return true;
}

char *ws_cuda_target_name(WsCudaTarget target)
{
    const char *family = target.kind == WS_CUDA_CUBIN ? "sm"
                         : target.kind == WS_CUDA_PTX ? "compute"
                                                      : "lto";
    return g_strdup_printf("%s_%u%.1s", family, target.generation, &target.suffix);
}

static void put(guint8 *field, guint64 value, gsize width)
{
    memcpy(field, &(guint64){GUINT64_TO_LE(value)}, width);
}

void ws_fatbin_set_body_size(guint8 header[WS_FATBIN_HEADER_BYTES], guint64 size)
{
    put(header + BODY_SIZE_AT, size, 8);
}

void ws_fatbin_entry_set_zstd(guint8 *header, guint64 packed_size, guint64 plain_size)
{
    WsCursor flags = ws_cursor(header + FLAGS_AT, 8);
    put(header + FLAGS_AT, (ws_cursor_u64(&flags) & ~(guint64)WS_PACKING_LZ4) | WS_PACKING_ZSTD, 8);
    put(header + PAYLOAD_SIZE_AT, ws_round_up(packed_size, WS_FATBIN_ALIGNMENT), 8);
    put(header + PACKED_SIZE_AT, packed_size, 4);
    put(header + PLAIN_SIZE_AT, plain_size, 8);
}
