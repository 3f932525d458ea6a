#include "binary/cpu/memory.h"

#include "base/cursor.h"

#define PAGE_BYTES 4096
#define CACHED_PAGES 1024
#define LINE_BYTES 32 /* two bits for each fill a pointer */
#define IMPORT_BASE                                                              \
    (G_GUINT64_CONSTANT(0x7f) << 56) /* the role follows, in the place of a file \
                                      */
#define NO_ADDRESS G_MAXUINT64
#define STEPS_PER_ENTRY 16 /* of a table that grows */

struct WsPage {
    guint64 address;
    guint8 bytes[PAGE_BYTES + WS_LONGEST_INSTRUCTION_BYTES];
};

static void free_file(void *pointer)
{
    WsMapped *file = pointer;
    ws_code_free(file->code);
    g_clear_pointer(&file->scope, g_ptr_array_unref);
    g_clear_pointer(&file->exports, g_hash_table_unref);
    g_free(file->bound);
    g_free(file);
}

WsMemory *ws_memory_new(void)
{
    WsMemory *memory = g_new0(WsMemory, 1);
    memory->files = g_ptr_array_new_with_free_func(free_file);
    memory->changes = g_hash_table_new(NULL, NULL);
    memory->pages = g_new0(struct WsPage, CACHED_PAGES);
    return memory;
}

void ws_memory_free(WsMemory *memory)
{
    g_ptr_array_unref(memory->files);
    g_hash_table_unref(memory->changes);
    g_clear_error(&memory->failure);
    g_free(memory->pages);
    g_free(memory);
}

WsMapped *ws_memory_map(WsMemory *memory, const char *name, WsCode *code)
{
    WsMapped *file = g_new(WsMapped, 1);
    g_ptr_array_add(memory->files, file);
    *file = (WsMapped){name, code, (guint64)memory->files->len << WS_FILE_SHIFT,
                       .bound = g_new0(guint64, code->symbols->len)};
    memory->steps += 4 * (guint64)code->symbols->len + code->functions->len;
    WS_EACH_IN_ARRAY (const WsCodeSegment, segment, code->segments)
        memory->steps += segment->word_count / 2;
    return file;
}

WsMapped *ws_memory_file(const WsMemory *memory, guint64 address)
{
    guint64 index = (address >> WS_FILE_SHIFT) - 1;
    return index < memory->files->len ? memory->files->pdata[index] : NULL;
}

static const WsCodeSegment *find_segment(const WsMapped *file, guint64 address)
{
    if (file)
        WS_EACH_IN_ARRAY (const WsCodeSegment, segment, file->code->segments)
            if (ws_address_in_file(address) - segment->address < segment->size)
                return segment;
    return NULL;
}

bool ws_address_is_import(guint64 address, WsImportRole *role)
{
    guint64 number = (address - IMPORT_BASE) >> WS_FILE_SHIFT;
    *role = number < WS_IMPORT_COUNT ? (WsImportRole)number : WS_IMPORT_PLAIN;
    return number < WS_IMPORT_COUNT;
}

static guint64 address_of(const WsMapped *file, const WsCodeSymbol *symbol)
{
    return symbol->is_chosen ? NO_ADDRESS : file->base | ws_address_in_file(symbol->address);
}

guint64 ws_memory_find_export(WsMapped *file, const char *name)
{
    if (!file->exports) {
        file->exports = g_hash_table_new(ws_hash_text, g_str_equal);
        WS_EACH_IN_ARRAY (WsCodeSymbol, symbol, file->code->symbols)
            if (symbol->is_exported)
                g_hash_table_insert(file->exports, (char *)symbol->name, symbol);
    }
    const WsCodeSymbol *symbol = g_hash_table_lookup(file->exports, name);
    return symbol ? address_of(file, symbol) : 0;
}

/* As the loader does, this prefers an earlier file's definition to the file's own. */
static guint64 look_up(WsMemory *memory, const WsMapped *file, const WsCodeSymbol *symbol)
{
    guint64 cost = 1 + strlen(symbol->name) / STEPS_PER_ENTRY;
    WS_EACH (WsMapped, other, file->scope) {
        memory->steps += cost;
        guint64 address = other != file        ? ws_memory_find_export(other, symbol->name)
                          : symbol->is_defined ? address_of(file, symbol)
                                               : 0;
        if (address)
            return address;
    }
    return IMPORT_BASE + ((guint64)ws_import_role(symbol->name) << WS_FILE_SHIFT);
}

static WsValue load_pointer(WsMemory *memory, WsMapped *file, const WsCodePointer *pointer)
{
    guint64 *bound = pointer->symbol ? &file->bound[pointer->symbol] : &file->base;
    if (!*bound)
        *bound = look_up(memory, file,
                         &g_array_index(file->code->symbols, WsCodeSymbol, pointer->symbol));
    if (*bound == NO_ADDRESS || pointer->value == WS_CODE_UNKNOWN)
        return (WsValue){0};
    return (WsValue){WS_VALUE_KNOWN, *bound + pointer->value};
}

bool ws_memory_is_code(const WsMemory *memory, guint64 address)
{
    const WsCodeSegment *segment = find_segment(ws_memory_file(memory, address), address);
    return segment && segment->is_executable;
}

/* How many of the file's functions start at or before the address. */
static guint count_functions(const WsMapped *file, guint64 address)
{
    const guint32 *starts = (const guint32 *)file->code->functions->data;
    guint low = 0;
    for (guint high = file->code->functions->len; low < high;) {
        guint middle = (low + high) / 2;
        if (starts[middle] <= ws_address_in_file(address))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool ws_memory_starts_function(const WsMemory *memory, guint64 address)
{
    const WsMapped *file = ws_memory_file(memory, address);
    guint count = file ? count_functions(file, address) : 0;
    return count > 0 &&
           g_array_index(file->code->functions, guint32, count - 1) == ws_address_in_file(address);
}

guint64 ws_memory_code_end(const WsMemory *memory, guint64 address)
{
    const WsMapped *file = ws_memory_file(memory, address);
    const WsCodeSegment *segment = find_segment(file, address);
    if (!segment || !segment->is_executable)
        return 0;
    guint64 end = segment->address + segment->stored;
    guint next = count_functions(file, address);
    if (next < file->code->functions->len)
        end = MIN(end, g_array_index(file->code->functions, guint32, next));
    return file->base | ws_address_in_file(end);
}

static void read_page(WsMemory *memory, struct WsPage *page)
{
    const WsMapped *file = ws_memory_file(memory, page->address);
    guint64 start = ws_address_in_file(page->address);
    memory->steps += STEPS_PER_ENTRY;
    memset(page->bytes, 0, sizeof page->bytes);
    for (guint i = 0; file && !memory->failure && i < file->code->segments->len; i++) {
        const WsCodeSegment *segment = &g_array_index(file->code->segments, WsCodeSegment, i);
        if (!ws_ranges_overlap(start, sizeof page->bytes, segment->address, segment->stored))
            continue;
        guint64 from = MAX(start, segment->address);
        guint64 to = MIN(start + sizeof page->bytes, segment->address + segment->stored);
        ws_content_read(file->code->content, segment->offset + (from - segment->address),
                        page->bytes + (from - start), to - from, &memory->failure);
    }
}

const guint8 *ws_memory_peek(WsMemory *memory, guint64 address)
{
    guint64 number = address / PAGE_BYTES;
    struct WsPage *page = &memory->pages[(number + 97 * (address >> WS_FILE_SHIFT)) % CACHED_PAGES];
    if (page->address != number * PAGE_BYTES) {
        page->address = number * PAGE_BYTES;
        read_page(memory, page);
    }
    return page->bytes + address % PAGE_BYTES;
}

/* For each aligned line, the table of changes has a bit for each byte that has changed, and above
 * those a bit for each that holds an answer. */
static guint64 bytes_in_line(guint64 address, guint size)
{
    return (guint32)((WS_BIT(MIN(size, LINE_BYTES)) - 1) << address % LINE_BYTES);
}

static void *line_of(guint64 address)
{
    return GSIZE_TO_POINTER(address / LINE_BYTES);
}

static guint64 find_changes(const WsMemory *memory, guint64 address)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(memory->changes, line_of(address)));
}

WsValue ws_memory_load(WsMemory *memory, guint64 address, guint size)
{
    WsMapped *file = ws_memory_file(memory, address);
    const WsCodeSegment *segment = find_segment(file, address);
    WsImportRole role;
    if (ws_address_is_import(address, &role) && role == WS_IMPORT_ASKS)
        return (WsValue){WS_VALUE_ANSWER};
    if (!segment || size > 8)
        return (WsValue){0};
    guint64 changes = segment->is_writable ? find_changes(memory, address) : 0;
    guint64 bytes = bytes_in_line(address, size);
    if (changes & bytes)
        return (WsValue){changes >> LINE_BYTES & bytes ? WS_VALUE_ANSWER : WS_VALUE_UNKNOWN};

    const WsCodePointer *pointer = ws_code_pointer(segment, ws_address_in_file(address));
    if (size == 8 && pointer && (pointer->symbol || pointer->value))
        return load_pointer(memory, file, pointer);
    WsCursor cursor = ws_cursor(ws_memory_peek(memory, address), size);
    return (WsValue){segment->is_writable ? WS_VALUE_INITIAL : WS_VALUE_KNOWN,
                     ws_cursor_uint(&cursor, size)};
}

void ws_memory_store(WsMemory *memory, guint64 address, guint size, WsValue value)
{
    if (!ws_memory_file(memory, address))
        return;
    WsValue present = ws_memory_load(memory, address, size);
    if (ws_value_has_bits(value) && ws_value_has_bits(present) && value.bits == present.bits)
        return;
    for (guint64 at = address; at < address + size; at += LINE_BYTES - at % LINE_BYTES) {
        guint64 bytes = bytes_in_line(at, (guint)(address + size - at));
        bytes |=
            (value.kind == WS_VALUE_ANSWER ? bytes << LINE_BYTES : 0) | find_changes(memory, at);
        if (g_hash_table_insert(memory->changes, line_of(at), GSIZE_TO_POINTER(bytes)))
            memory->steps += STEPS_PER_ENTRY;
    }
}
