#include "binary/elf/tables.h"

#include "base/cursor.h"
#include "base/limits.h"
#include "base/list.h"
#include "base/size.h"
#include "binary/elf/relocations.h"

#define VERDEF_BYTES 20
#define VERDAUX_BYTES 8
#define LONGEST_HASH_CHAIN 65536

const gint64 ws_elf_table_tags[WS_ELF_TABLE_COUNT] = {
    [WS_ELF_STRINGS] = DT_STRTAB,
    [WS_ELF_SYMBOLS] = DT_SYMTAB,
    [WS_ELF_HASH] = DT_HASH,
    [WS_ELF_GNU_HASH] = DT_GNU_HASH,
    [WS_ELF_SYMBOL_VERSIONS] = DT_VERSYM,
    [WS_ELF_VERSION_DEFINITIONS] = DT_VERDEF,
    [WS_ELF_VERSION_NEEDS] = DT_VERNEED,
};

/* Until its size is known, each table is given the rest of its segment. */
static bool locate_tables(WsElfImage *image, GError **error)
{
    for (guint table = 0; table < WS_ELF_TABLE_COUNT; table++) {
        const Elf64_Dyn *entry = ws_elf_find_tag(image, ws_elf_table_tags[table]);
        if (!entry)
            continue;
        image->tables[table] = ws_elf_map_address(image, entry->d_un.d_ptr);
        if (image->tables[table].size == 0)
            return ws_fail(error, WS_ERROR_CORRUPT, "its dynamic section points outside the file");
    }
    return true;
}

static bool set_size(WsExtent *table, guint64 size, GError **error)
{
    if (size > table->size)
        return ws_fail(error, WS_ERROR_CORRUPT, "one of its loader tables runs out of its segment");
    table->size = size;
    return true;
}

/* Reads a record of a table into `bytes`, for a cursor in the file's byte order. */
static bool read_record(const WsElfImage *image, WsExtent table, guint64 position, guint8 *bytes,
                        gsize size, WsCursor *cursor, GError **error)
{
    *cursor = (WsCursor){.bytes = bytes, .size = size, .big_endian = image->format.big_endian};
    return set_size(&table, position + size, error) &&
           ws_content_read(image->content, table.offset + position, bytes, size, error);
}

static bool read_strings(WsElfImage *image, GError **error)
{
    WsExtent *table = &image->tables[WS_ELF_STRINGS];
    const Elf64_Dyn *size = ws_elf_find_tag(image, DT_STRSZ);
    if (!size || table->size == 0)
        return ws_fail(error, WS_ERROR_CORRUPT, "its dynamic section has no string table");
    if (!set_size(table, size->d_un.d_val, error))
        return false;
    image->strings = ws_elf_read_bytes(image->content, table->offset, table->size, error);
    return image->strings != NULL;
}

static bool measure_hash(WsElfImage *image, guint64 *symbol_count, GError **error)
{
    WsExtent *table = &image->tables[WS_ELF_HASH];
    if (table->size == 0)
        return true;
    guint8 bytes[16];
    WsCursor cursor;
    if (!read_record(image, *table, 0, bytes, 4, &cursor, error))
        return false;
    /* On s390x, GNU ld writes words of 8 bytes and lld of 4. The first word is never 0. */
    bool is_s390x = image->header.e_machine == EM_S390 && image->format.is_64;
    guint width = is_s390x && ws_cursor_u32(&cursor) == 0 ? 8 : 4;
    if (!read_record(image, *table, 0, bytes, 2 * (gsize)width, &cursor, error))
        return false;
    guint64 buckets = (guint32)ws_cursor_uint(&cursor, width);
    *symbol_count = (guint32)ws_cursor_uint(&cursor, width);
    return set_size(table, (2 + buckets + *symbol_count) * width, error);
}

/* The last symbol is the end of the chain that the highest bucket starts. */
static bool measure_gnu_hash(WsElfImage *image, guint64 *symbol_count, GError **error)
{
    WsExtent *table = &image->tables[WS_ELF_GNU_HASH];
    if (table->size == 0)
        return true;
    guint8 bytes[16];
    WsCursor cursor;
    if (!read_record(image, *table, 0, bytes, sizeof bytes, &cursor, error))
        return false;
    guint64 bucket_count = ws_cursor_u32(&cursor);
    guint64 first_hashed = ws_cursor_u32(&cursor);
    guint64 buckets_at =
        sizeof bytes + (guint64)ws_cursor_u32(&cursor) * (image->format.is_64 ? 8 : 4);
    g_autoptr(GArray) buckets =
        ws_elf_read_records(image->content, image->format, WS_ELF_WORD, table->offset + buckets_at,
                            bucket_count, error);
    if (!buckets)
        return false;
    guint64 last = 0;
    WS_EACH_IN_ARRAY (const guint32, bucket, buckets)
        last = MAX(last, *bucket);
    guint64 end = buckets_at + 4 * bucket_count;
    if (last == 0 || last < first_hashed)
        return set_size(table, end, error);
    end += 4 * (last - first_hashed);
    for (guint length = 1; length <= LONGEST_HASH_CHAIN; length++, end += 4) {
        if (!read_record(image, *table, end, bytes, 4, &cursor, error))
            return false;
        if (ws_cursor_u32(&cursor) & 1) {
            *symbol_count = last + length;
            return set_size(table, end + 4, error);
        }
    }
    return ws_fail(error, WS_ERROR_CORRUPT, "a chain of its hash table has no end");
}

static bool read_into(WsElfImage *image, WsElfTable which, WsElfRecord record, guint64 count,
                      GArray **records, GError **error)
{
    WsExtent *table = &image->tables[which];
    if (table->size == 0)
        return true;
    if (!set_size(table, count * ws_elf_record_size(image->format, record), error))
        return false;
    if (count > WS_MAX_ELF_SYMBOLS)
        return ws_fail(error, WS_ERROR_LIMIT, "it has more than %s symbols, which is the limit",
                       ws_count_text(WS_MAX_ELF_SYMBOLS).text);
    GArray *read =
        ws_elf_read_records(image->content, image->format, record, table->offset, count, error);
    if (read) {
        g_array_unref(*records);
        *records = read;
    }
    return read != NULL;
}

static bool read_symbols(WsElfImage *image, GError **error)
{
    guint64 count = 0;
    if (!measure_gnu_hash(image, &count, error) || !measure_hash(image, &count, error))
        return false;
    guint64 each = ws_elf_record_size(image->format, WS_ELF_SYMBOL);
    const Elf64_Shdr *section = ws_elf_find_section(image, SHT_DYNSYM);
    if (section && section->sh_offset == image->tables[WS_ELF_SYMBOLS].offset)
        count = MAX(count, section->sh_size / each);
    else if (count == 0 && !ws_elf_count_relocated_symbols(image, &count, error))
        return false; /* it exports nothing, and so hashes nothing */
    return read_into(image, WS_ELF_SYMBOLS, WS_ELF_SYMBOL, count, &image->symbols, error) &&
           read_into(image, WS_ELF_SYMBOL_VERSIONS, WS_ELF_HALF, image->symbols->len,
                     &image->symbol_versions, error);
}

static bool add_version(GArray *versions, WsElfVersion version, GError **error)
{
    g_array_append_val(versions, version);
    return versions->len <= WS_MAX_ELF_LIST_ITEMS ||
           ws_fail(error, WS_ERROR_LIMIT, "it has more than %d symbol versions, which is the limit",
                   WS_MAX_ELF_LIST_ITEMS);
}

/* Like the loader, these follow the links to their end and ignore the counts. */
static bool read_version_needs(WsElfImage *image, GError **error)
{
    WsExtent *table = &image->tables[WS_ELF_VERSION_NEEDS];
    guint8 bytes[WS_ELF_VERSION_RECORD_BYTES];
    WsCursor cursor;
    guint64 end = 0;
    for (guint64 need = 0, next_need = table->size; next_need; need += next_need) {
        if (!read_record(image, *table, need, bytes, sizeof bytes, &cursor, error))
            return false;
        ws_cursor_take(&cursor, 4); /* revision, count */
        guint32 file = ws_cursor_u32(&cursor);
        guint64 aux = need + ws_cursor_u32(&cursor);
        next_need = ws_cursor_u32(&cursor);
        for (guint64 next_aux = 1; next_aux; aux += next_aux) {
            if (!read_record(image, *table, aux, bytes, sizeof bytes, &cursor, error))
                return false;
            WsElfVersion version = {.file = file, .hash = ws_cursor_u32(&cursor)};
            version.flags = ws_cursor_u16(&cursor);
            version.index = ws_cursor_u16(&cursor);
            version.name = ws_cursor_u32(&cursor);
            next_aux = ws_cursor_u32(&cursor);
            end = MAX(end, aux + sizeof bytes);
            if (!add_version(image->version_needs, version, error))
                return false;
        }
    }
    return set_size(table, end, error);
}

static bool read_version_definitions(WsElfImage *image, GError **error)
{
    WsExtent *table = &image->tables[WS_ELF_VERSION_DEFINITIONS];
    guint8 bytes[VERDEF_BYTES];
    WsCursor cursor;
    guint64 end = 0;
    for (guint64 definition = 0, next = table->size; next; definition += next) {
        if (!read_record(image, *table, definition, bytes, VERDEF_BYTES, &cursor, error))
            return false;
        ws_cursor_take(&cursor, 2); /* revision */
        WsElfVersion version = {.flags = ws_cursor_u16(&cursor)};
        version.index = ws_cursor_u16(&cursor);
        guint64 name_count = ws_cursor_u16(&cursor); /* its own, then its parents' */
        version.hash = ws_cursor_u32(&cursor);
        guint64 aux = definition + ws_cursor_u32(&cursor);
        next = ws_cursor_u32(&cursor);
        if (!read_record(image, *table, aux, bytes, VERDAUX_BYTES, &cursor, error))
            return false;
        version.name = ws_cursor_u32(&cursor);
        end = MAX(end, MAX(definition + VERDEF_BYTES, aux + MAX(name_count, 1) * VERDAUX_BYTES));
        if (!add_version(image->version_definitions, version, error))
            return false;
    }
    return set_size(table, end, error);
}

static bool check_strings(const WsElfImage *image, GError **error)
{
    guint64 highest = 0;
    guint named = 0;
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic) {
        if (ws_elf_tag_is_string(entry->d_tag)) {
            highest = MAX(highest, entry->d_un.d_val);
            named++;
        }
    }
    WS_EACH_IN_ARRAY (const Elf64_Sym, symbol, image->symbols)
        highest = MAX(highest, symbol->st_name);
    WS_EACH_IN_ARRAY (const WsElfVersion, version, image->version_needs)
        highest = MAX(highest, MAX(version->name, version->file));
    WS_EACH_IN_ARRAY (const WsElfVersion, version, image->version_definitions)
        highest = MAX(highest, version->name);
    if (named > WS_MAX_ELF_LIST_ITEMS)
        return ws_fail(error, WS_ERROR_LIMIT, "it needs more than %d libraries, which is the limit",
                       WS_MAX_ELF_LIST_ITEMS);
    return highest < image->tables[WS_ELF_STRINGS].size ||
           ws_fail(error, WS_ERROR_CORRUPT, "a name in it lies outside its string table");
}

bool ws_elf_read_tables(WsElfImage *image, GError **error)
{
    return locate_tables(image, error) && read_strings(image, error) &&
           read_symbols(image, error) && read_version_needs(image, error) &&
           read_version_definitions(image, error) && check_strings(image, error);
}
