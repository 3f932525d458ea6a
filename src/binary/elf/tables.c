/* The second half of reading an image: the tables that the dynamic section points at. */
#include "base/size.h"
#include "binary/elf/image.h"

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
    return set_size(table, count * ws_elf_record_size(image->format, record), error) &&
           ws_require_count("it", count, WS_MAX_ELF_SYMBOLS, "symbols", error) &&
           ws_elf_image_load(image, records, record, table->offset, count, error);
}

static bool read_relocations(const WsElfImage *image, gint64 address_tag, gint64 size_tag,
                             bool has_addends, GArray *infos, GError **error)
{
    const Elf64_Dyn *address = ws_elf_find_tag(image, address_tag);
    const Elf64_Dyn *size = ws_elf_find_tag(image, size_tag);
    if (!address || !size)
        return true;
    WsExtent table = ws_elf_map_address(image, address->d_un.d_ptr);
    table.size = MIN(table.size, size->d_un.d_val);
    g_autofree guint8 *bytes = ws_elf_read_bytes(image->content, table.offset, table.size, error);
    if (!bytes)
        return false;
    WsCursor cursor = {.bytes = bytes, .size = table.size, .big_endian = image->format.big_endian};
    guint width = image->format.is_64 ? 8 : 4;
    while (ws_cursor_left(&cursor) > 0) {
        ws_cursor_take(&cursor, width); /* the place */
        guint64 info = ws_cursor_uint(&cursor, width);
        ws_cursor_take(&cursor, has_addends ? width : 0);
        if (!image->format.is_64)
            info = ELF64_R_INFO(ELF32_R_SYM(info), ELF32_R_TYPE(info));
        if (ELF64_R_SYM(info) != STN_UNDEF)
            g_array_append_val(infos, info);
    }
    return true;
}

GArray *ws_elf_read_symbol_relocations(const WsElfImage *image, GError **error)
{
    g_autoptr(GArray) infos = ws_array_new(sizeof(guint64), NULL);
    const Elf64_Dyn *plt_kind = ws_elf_find_tag(image, DT_PLTREL);
    bool plt_has_addends = plt_kind && plt_kind->d_un.d_val == DT_RELA;
    if (!read_relocations(image, DT_REL, DT_RELSZ, false, infos, error) ||
        !read_relocations(image, DT_RELA, DT_RELASZ, true, infos, error) ||
        !read_relocations(image, DT_JMPREL, DT_PLTRELSZ, plt_has_addends, infos, error))
        return NULL;
    return g_steal_pointer(&infos);
}

static bool read_symbols(WsElfImage *image, GError **error)
{
    guint64 count = 0;
    if (!measure_gnu_hash(image, &count, error) || !measure_hash(image, &count, error))
        return false;
    guint64 each = ws_elf_record_size(image->format, WS_ELF_SYMBOL);
    const Elf64_Shdr *section = ws_elf_find_section(image, SHT_DYNSYM);
    if (section && section->sh_offset == image->tables[WS_ELF_SYMBOLS].offset) {
        count = MAX(count, section->sh_size / each);
    } else if (count == 0) { /* it exports nothing, and so hashes nothing */
        g_autoptr(GArray) infos = ws_elf_read_symbol_relocations(image, error);
        if (!infos)
            return false;
        WS_EACH_IN_ARRAY (const guint64, info, infos)
            count = MAX(count, ELF64_R_SYM(*info) + 1);
    }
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
    g_autoptr(GArray) offsets = ws_elf_string_references(image);
    WS_EACH_IN_ARRAY (const guint64, offset, offsets)
        if (*offset >= image->tables[WS_ELF_STRINGS].size)
            return ws_fail(error, WS_ERROR_CORRUPT, "a name in it lies outside its string table");
    guint named = 0;
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic)
        named += ws_elf_tag_is_string(entry->d_tag);
    return named <= WS_MAX_ELF_LIST_ITEMS ||
           ws_fail(error, WS_ERROR_LIMIT, "it needs more than %d libraries, which is the limit",
                   WS_MAX_ELF_LIST_ITEMS);
}

bool ws_elf_read_tables(WsElfImage *image, GError **error)
{
    return locate_tables(image, error) && read_strings(image, error) &&
           read_symbols(image, error) && read_version_needs(image, error) &&
           read_version_definitions(image, error) && check_strings(image, error);
}
