/* An ELF file of aarch64 or x86-64, as cpu/code.h wants it. */
#include "binary/cpu/code.h"

#include "binary/elf/elf.h"

/* Version 1; a count of 4 bytes; and pairs of 4 bytes each, relative to the header. */
#define USUAL_UNWIND_HEADER 0x3b031b01
#define LONGEST_NAME_BYTES (4 * WS_KIB)

static void clear_segment(void *segment)
{
    g_free(((WsCodeSegment *)segment)->pointers);
}

static void read_segments(WsCode *code, const WsElfImage *image)
{
    guint64 words_left = WS_MAX_CODE_POINTERS;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, raw, image->segments) {
        WsCodeSegment segment = {raw->p_vaddr,  raw->p_memsz,        raw->p_offset,
                                 raw->p_filesz, raw->p_flags & PF_W, raw->p_flags & PF_X};
        if (raw->p_type != PT_LOAD || code->segments->len == WS_MAX_CODE_SEGMENTS ||
            !ws_range_fits(raw->p_offset, raw->p_filesz, ws_content_size(image->content)))
            continue;
        segment.word_count = segment.is_writable ? MIN(segment.stored / 8 + 1, words_left) : 0;
        segment.pointers = g_new0(WsCodePointer, segment.word_count);
        words_left -= segment.word_count;
        g_array_append_val(code->segments, segment);
    }
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections)
        if (section->sh_flags & SHF_EXECINSTR)
            g_array_append_vals(
                code->texts,
                &(WsExtent){section->sh_addr, ws_elf_section_bytes(image, section).size}, 1);
    WS_EACH_IN_ARRAY (const WsCodeSegment, segment, code->segments)
        if (segment->is_executable && image->sections->len == 0)
            g_array_append_vals(code->texts, &(WsExtent){segment->address, segment->stored}, 1);
}

static void read_symbols(WsCode *code, const WsElfImage *image)
{
    WS_EACH_IN_ARRAY (const Elf64_Sym, raw, image->symbols) {
        bool is_defined = raw->st_shndx != SHN_UNDEF;
        bool is_hidden =
            image->symbol_versions->len &&
            g_array_index(image->symbol_versions, guint16, raw_index) & WS_ELF_VERSION_HIDDEN;
        WsCodeSymbol symbol = {image->strings + raw->st_name, raw->st_value, is_defined,
                               is_defined && !is_hidden && ELF64_ST_BIND(raw->st_info) != STB_LOCAL,
                               is_defined && ELF64_ST_TYPE(raw->st_info) == STT_GNU_IFUNC};
        g_array_append_val(code->symbols, symbol);
        if (symbol.is_chosen)
            g_array_append_val(code->resolvers, symbol.address);
    }
}

/* The numbers of the two machines do not overlap. */
static void read_relocation(const Elf64_Rela *relocation, void *data)
{
    WsCode *code = data;
    guint64 symbol = ELF64_R_SYM(relocation->r_info);
    WsCodePointer pointer = {0, WS_CODE_UNKNOWN};
    switch (ELF64_R_TYPE(relocation->r_info)) {
    case R_AARCH64_ABS64:
    case R_AARCH64_GLOB_DAT:
    case R_AARCH64_JUMP_SLOT:
    case R_AARCH64_RELATIVE:
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_RELATIVE:
        if (symbol < MAX(code->symbols->len, 1) && (guint64)relocation->r_addend < WS_CODE_UNKNOWN)
            pointer = (WsCodePointer){(guint32)symbol, (guint32)relocation->r_addend};
        break;
    case R_AARCH64_IRELATIVE:
    case R_X86_64_IRELATIVE:
        if (code->resolvers->len < WS_ELF_MOST_CONSTRUCTORS)
            g_array_append_vals(code->resolvers, &(guint64){(guint64)relocation->r_addend}, 1);
        break;
    default:
        break;
    }
    WS_EACH_IN_ARRAY (const WsCodeSegment, segment, code->segments)
        if (ws_code_pointer(segment, relocation->r_offset))
            *ws_code_pointer(segment, relocation->r_offset) = pointer;
}

/* Even a stripped file lists its functions in .eh_frame_hdr, for the unwinder to search. */
static bool read_functions(WsCode *code, const WsElfImage *image, GError **error)
{
    const Elf64_Phdr *header = ws_elf_find_segment(image, PT_GNU_EH_FRAME);
    WsExtent extent = header ? ws_elf_map_address(image, header->p_vaddr) : (WsExtent){0};
    guint64 size = header ? MIN(MIN(extent.size, header->p_filesz), WS_MAX_CODE_POINTERS * 8) : 0;
    g_autofree guint8 *bytes = ws_content_dup(image->content, extent.offset, size, error);
    WsCursor cursor = ws_cursor(bytes, size);
    if (!bytes || !header || ws_cursor_u32(&cursor) != USUAL_UNWIND_HEADER)
        return bytes != NULL;
    ws_cursor_u32(&cursor);
    guint32 last = 0;
    for (guint32 count = ws_cursor_u32(&cursor); count > 0 && ws_cursor_left(&cursor) >= 8;
         count--) {
        guint32 start = (guint32)header->p_vaddr + (guint32)ws_cursor_u64(&cursor);
        if (start > last)
            g_array_append_val(code->functions, start);
        last = MAX(last, start);
    }
    return true;
}

static void add_constructor_slots(WsCode *code, guint64 address, guint64 size)
{
    for (guint64 i = 0; i < MIN(size / 8, WS_ELF_MOST_CONSTRUCTORS); i++)
        g_array_append_vals(code->constructor_slots, &(guint64){address + i * 8}, 1);
}

static void read_starts(WsCode *code, const WsElfImage *image)
{
    const Elf64_Dyn *early = ws_elf_find_tag(image, DT_PREINIT_ARRAY);
    const Elf64_Dyn *early_size = ws_elf_find_tag(image, DT_PREINIT_ARRAYSZ);
    if (early && early_size)
        add_constructor_slots(code, early->d_un.d_ptr, early_size->d_un.d_val);
    guint64 size = 0;
    guint64 address = ws_elf_find_constructors(image, &size);
    add_constructor_slots(code, address, size);
    const Elf64_Dyn *initializer = ws_elf_find_tag(image, DT_INIT);
    code->initializer = initializer ? initializer->d_un.d_ptr : 0;
    code->entry = image->header.e_entry;
}

WsCode *ws_code_read(WsContent *content, GError **error)
{
    g_autoptr(WsElfImage) image = ws_elf_image_read(content, error);
    if (!image)
        return NULL;
    g_autoptr(WsCode) code = g_new(WsCode, 1);
    *code = (WsCode){
        .content = ws_content_ref(content),
        .segments = ws_array_new(sizeof(WsCodeSegment), clear_segment),
        .texts = ws_array_new(sizeof(WsExtent), NULL),
        .symbols = ws_array_new(sizeof(WsCodeSymbol), NULL),
        .functions = ws_array_new(sizeof(guint32), NULL),
        .resolvers = ws_array_new(sizeof(guint64), NULL),
        .constructor_slots = ws_array_new(sizeof(guint64), NULL),
    };
    read_segments(code, image);
    read_symbols(code, image);
    read_starts(code, image);
    if (!ws_elf_visit_relocations(image, read_relocation, code, error) ||
        !read_functions(code, image, error))
        return NULL;
    code->strings = g_steal_pointer(&image->strings);
    return g_steal_pointer(&code);
}

void ws_code_free(WsCode *code)
{
    if (!code)
        return;
    ws_content_unref(code->content);
    g_array_unref(code->segments);
    g_array_unref(code->texts);
    g_array_unref(code->symbols);
    g_array_unref(code->functions);
    g_array_unref(code->resolvers);
    g_array_unref(code->constructor_slots);
    g_free(code->strings);
    g_free(code);
}

static bool lacks_name(GHashTable *names, guint64 address)
{
    void *name = NULL;
    return g_hash_table_lookup_extended(names, GSIZE_TO_POINTER(address), NULL, &name) && !name;
}

bool ws_code_name_functions(const WsCode *code, GHashTable *names, GError **error)
{
    WS_EACH_IN_ARRAY (const WsCodeSymbol, symbol, code->symbols)
        if (symbol->is_exported && lacks_name(names, symbol->address))
            g_hash_table_insert(names, GSIZE_TO_POINTER(symbol->address),
                                g_strndup(symbol->name, strnlen(symbol->name, LONGEST_NAME_BYTES)));
    g_autoptr(WsElfImage) image = ws_elf_image_read(code->content, error);
    const Elf64_Shdr *table = image ? ws_elf_find_section(image, SHT_SYMTAB) : NULL;
    if (!table || table->sh_link >= image->sections->len)
        return image != NULL;
    WsExtent strings =
        ws_elf_section_bytes(image, &g_array_index(image->sections, Elf64_Shdr, table->sh_link));
    for (WsExtent rest = ws_elf_find_symbols(image, code->content, SHT_SYMTAB); rest.size > 0;) {
        g_autoptr(GArray) symbols = ws_elf_take_symbols(image, code->content, &rest, error);
        if (!symbols)
            return false;
        WS_EACH_IN_ARRAY (const Elf64_Sym, symbol, symbols) {
            if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_name >= strings.size ||
                !lacks_name(names, symbol->st_value))
                continue;
            char *name =
                ws_content_dup(code->content, strings.offset + symbol->st_name,
                               MIN(strings.size - symbol->st_name, LONGEST_NAME_BYTES), error);
            if (!name)
                return false;
            g_hash_table_insert(names, GSIZE_TO_POINTER(symbol->st_value), name);
        }
    }
    return true;
}
