/* Reads an image: its headers, its dynamic section, and the tables that this points at. */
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

/* Replaces one of the image's arrays with records from its file. */
static bool load_records(const WsElfImage *image, GArray **records, WsElfRecord record,
                         guint64 offset, guint64 count, GError **error)
{
    GArray *read = ws_elf_read_records(image->content, image->format, record, offset, count, error);
    if (!read)
        return false;
    g_array_unref(*records);
    *records = read;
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
           ws_require_count("it", count, WS_MAX_BINARY_SYMBOLS, "symbols", error) &&
           load_records(image, records, record, table->offset, count, error);
}

static bool visit_table(const WsElfImage *image, gint64 address_tag, gint64 size_tag,
                        bool has_addends, WsElfRelocationFunc *visit, void *data, GError **error)
{
    const Elf64_Dyn *address = ws_elf_find_tag(image, address_tag);
    const Elf64_Dyn *size = ws_elf_find_tag(image, size_tag);
    if (!address || !size)
        return true;
    WsExtent table = ws_elf_map_address(image, address->d_un.d_ptr);
    table.size = MIN(table.size, size->d_un.d_val);
    guint width = image->format.is_64 ? 8 : 4;
    guint8 window[2048 * sizeof(Elf64_Rela)]; /* whole records of every kind */
    for (guint64 done = 0; done < table.size; done += sizeof window) {
        WsCursor cursor = {window, MIN(table.size - done, sizeof window),
                           .big_endian = image->format.big_endian};
        if (!ws_content_read(image->content, table.offset + done, window, cursor.size, error))
            return false;
        while (ws_cursor_left(&cursor) > 0) {
            Elf64_Rela record = {.r_offset = ws_cursor_uint(&cursor, width)};
            guint64 info = ws_cursor_uint(&cursor, width);
            record.r_info = width == 8 ? info : ELF64_R_INFO(ELF32_R_SYM(info), ELF32_R_TYPE(info));
            record.r_addend = (gint64)ws_cursor_uint(&cursor, has_addends ? width : 0);
            visit(&record, data);
        }
    }
    return true;
}

bool ws_elf_visit_relocations(const WsElfImage *image, WsElfRelocationFunc *visit, void *data,
                              GError **error)
{
    const Elf64_Dyn *plt_kind = ws_elf_find_tag(image, DT_PLTREL);
    bool plt_has_addends = plt_kind && plt_kind->d_un.d_val == DT_RELA;
    return visit_table(image, DT_REL, DT_RELSZ, false, visit, data, error) &&
           visit_table(image, DT_RELA, DT_RELASZ, true, visit, data, error) &&
           visit_table(image, DT_JMPREL, DT_PLTRELSZ, plt_has_addends, visit, data, error);
}

static void count_symbol(const Elf64_Rela *relocation, void *data)
{
    guint64 *count = data;
    if (ELF64_R_SYM(relocation->r_info) != STN_UNDEF)
        *count = MAX(*count, ELF64_R_SYM(relocation->r_info) + 1);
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
        if (!ws_elf_visit_relocations(image, count_symbol, &count, error))
            return false;
    }
    return read_into(image, WS_ELF_SYMBOLS, WS_ELF_SYMBOL, count, &image->symbols, error) &&
           read_into(image, WS_ELF_SYMBOL_VERSIONS, WS_ELF_HALF, image->symbols->len,
                     &image->symbol_versions, error);
}

static bool add_version(GArray *versions, WsElfVersion version, GError **error)
{
    g_array_append_val(versions, version);
    return versions->len <= WS_MAX_BINARY_LIST_ITEMS ||
           ws_fail(error, WS_ERROR_LIMIT, "it has more than %d symbol versions, which is the limit",
                   WS_MAX_BINARY_LIST_ITEMS);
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
    return named <= WS_MAX_BINARY_LIST_ITEMS ||
           ws_fail(error, WS_ERROR_LIMIT, "it needs more than %d libraries, which is the limit",
                   WS_MAX_BINARY_LIST_ITEMS);
}

/* Until its size is known, each table is given the rest of its segment. */
static bool read_tables(WsElfImage *image, GError **error)
{
    for (guint table = 0; table < WS_ELF_TABLE_COUNT; table++) {
        const Elf64_Dyn *entry = ws_elf_find_tag(image, ws_elf_table_tags[table]);
        if (entry)
            image->tables[table] = ws_elf_map_address(image, entry->d_un.d_ptr);
        if (entry && image->tables[table].size == 0)
            return ws_fail(error, WS_ERROR_CORRUPT, "its dynamic section points outside the file");
    }
    WsExtent *strings = &image->tables[WS_ELF_STRINGS];
    const Elf64_Dyn *size = ws_elf_find_tag(image, DT_STRSZ);
    if (!size || strings->size == 0)
        return ws_fail(error, WS_ERROR_CORRUPT, "its dynamic section has no string table");
    if (set_size(strings, size->d_un.d_val, error))
        image->strings = ws_elf_read_bytes(image->content, strings->offset, strings->size, error);
    return image->strings && read_symbols(image, error) && read_version_needs(image, error) &&
           read_version_definitions(image, error) && check_strings(image, error);
}

static bool read_header(WsElfImage *image, GError **error)
{
    guint8 ident[EI_NIDENT];
    if (!ws_content_read(image->content, 0, ident, sizeof ident, error))
        return false;
    if (memcmp(ident, ELFMAG, SELFMAG) != 0 ||
        (ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
        (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB))
        return ws_fail(error, WS_ERROR_CORRUPT, "it has no valid ELF header");
    image->format = (WsElfFormat){ident[EI_CLASS] == ELFCLASS64, ident[EI_DATA] == ELFDATA2MSB};
    g_autoptr(GArray) header =
        ws_elf_read_records(image->content, image->format, WS_ELF_HEADER, 0, 1, error);
    if (header)
        image->header = g_array_index(header, Elf64_Ehdr, 0);
    return header != NULL;
}

static bool read_segments(WsElfImage *image, GError **error)
{
    const Elf64_Ehdr *header = &image->header;
    if (header->e_phnum == 0)
        return true;
    if (header->e_phentsize != ws_elf_record_size(image->format, WS_ELF_SEGMENT))
        return ws_fail(error, WS_ERROR_CORRUPT, "its program headers have the wrong size");
    if (!load_records(image, &image->segments, WS_ELF_SEGMENT, header->e_phoff, header->e_phnum,
                      error))
        return false;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_filesz > 0 &&
            !ws_range_fits(segment->p_offset, segment->p_filesz, ws_content_size(image->content)))
            return ws_fail(error, WS_ERROR_CORRUPT, "it is truncated: a segment lies past its end");
        if (segment->p_filesz > segment->p_memsz ||
            !ws_range_fits(segment->p_vaddr, segment->p_memsz, G_MAXUINT64))
            return ws_fail(error, WS_ERROR_CORRUPT, "a segment has an impossible size");
    }
    return true;
}

static bool read_sections(WsElfImage *image, GError **error)
{
    const Elf64_Ehdr *header = &image->header;
    guint64 each = ws_elf_record_size(image->format, WS_ELF_SECTION);
    guint64 size = ws_content_size(image->content);
    if (header->e_shoff == 0 || header->e_shentsize != each ||
        !ws_range_fits(header->e_shoff, each, size))
        return true;
    guint64 count = header->e_shnum;
    if (count == 0) { /* too many for the field: the first section holds the number */
        if (!load_records(image, &image->sections, WS_ELF_SECTION, header->e_shoff, 1, error))
            return false;
        count = g_array_index(image->sections, Elf64_Shdr, 0).sh_size;
    }
    bool is_whole = count <= (size - header->e_shoff) / each;
    return load_records(image, &image->sections, WS_ELF_SECTION, header->e_shoff,
                        is_whole ? count : 0, error);
}

static bool read_section_names(WsElfImage *image, GError **error)
{
    const Elf64_Shdr *sections = (const Elf64_Shdr *)image->sections->data;
    guint index = image->header.e_shstrndx;
    if (index == SHN_XINDEX && image->sections->len > 0)
        index = sections[0].sh_link;
    if (index >= image->sections->len)
        return true;
    WsExtent names = ws_elf_section_bytes(image, &sections[index]);
    image->section_names = ws_elf_read_bytes(image->content, names.offset, names.size, error);
    image->section_names_size = names.size;
    return image->section_names != NULL;
}

/* A file of split-off debug information keeps the segment's header, but not its bytes. */
static bool dynamic_was_split_off(const WsElfImage *image, const Elf64_Phdr *segment)
{
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections)
        if (section->sh_type == SHT_NOBITS && !(section->sh_flags & SHF_TLS) &&
            section->sh_addr == segment->p_vaddr && section->sh_size == segment->p_memsz)
            return true;
    return segment->p_filesz == 0;
}

static bool read_dynamic(WsElfImage *image, GError **error)
{
    const Elf64_Phdr *segment = ws_elf_find_segment(image, PT_DYNAMIC);
    if (!segment || dynamic_was_split_off(image, segment))
        return true;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, other, image->segments)
        if (other->p_type == PT_DYNAMIC && other != segment)
            return ws_fail(error, WS_ERROR_CORRUPT, "it has more than one dynamic section");
    WsExtent mapped = ws_elf_map_address(image, segment->p_vaddr);
    if (mapped.offset != segment->p_offset || mapped.size < segment->p_filesz)
        return ws_fail(error, WS_ERROR_CORRUPT,
                       "its dynamic section is not where it is loaded from");
    guint64 count = segment->p_filesz / ws_elf_record_size(image->format, WS_ELF_DYNAMIC);
    if (!load_records(image, &image->dynamic, WS_ELF_DYNAMIC, segment->p_offset, count, error))
        return false;
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic) {
        if (entry->d_tag == DT_NULL) {
            g_array_set_size(image->dynamic, entry_index);
            return read_tables(image, error);
        }
    }
    return ws_fail(error, WS_ERROR_CORRUPT, "its dynamic section has no end");
}

WsElfImage *ws_elf_image_read(WsContent *content, GError **error)
{
    g_autoptr(WsElfImage) image = g_new0(WsElfImage, 1);
    image->content = ws_content_ref(content);
    image->segments = ws_array_new(sizeof(Elf64_Phdr), NULL);
    image->sections = ws_array_new(sizeof(Elf64_Shdr), NULL);
    image->dynamic = ws_array_new(sizeof(Elf64_Dyn), NULL);
    image->symbols = ws_array_new(sizeof(Elf64_Sym), NULL);
    image->symbol_versions = ws_array_new(sizeof(guint16), NULL);
    image->version_needs = ws_array_new(sizeof(WsElfVersion), NULL);
    image->version_definitions = ws_array_new(sizeof(WsElfVersion), NULL);
    if (!read_header(image, error) || !read_segments(image, error) ||
        !read_sections(image, error) || !read_section_names(image, error) ||
        !read_dynamic(image, error))
        return NULL;
    return g_steal_pointer(&image);
}
