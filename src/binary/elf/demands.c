/* What a file asks of the loader by its relocations and flags, and what it runs as it is loaded. */
#include "binary/elf/image.h"

#define TAG_RELR 36 /* older <elf.h> lacks these */
#define TAG_CREL 0x40000026
#define TAG_ANDROID_REL 0x6000000f
#define TAG_ANDROID_RELA 0x60000011
#define TAG_ANDROID_RELR 0x6fffe000

#define CONSTRUCTOR_BYTES 40 /* that are looked at */

/* A machine's numbers for the kinds of relocation that matter here; 0 where it has none. */
typedef struct {
    guint16 machine;
    guint32 jump_slot, copy, irelative, initial_exec[2], size[2];
} Kinds;

static const Kinds all_kinds[] = {
    {EM_X86_64,
     R_X86_64_JUMP_SLOT,
     R_X86_64_COPY,
     R_X86_64_IRELATIVE,
     {R_X86_64_TPOFF64},
     {R_X86_64_SIZE32, R_X86_64_SIZE64}},
    {EM_386,
     R_386_JMP_SLOT,
     R_386_COPY,
     R_386_IRELATIVE,
     {R_386_TLS_TPOFF, R_386_TLS_TPOFF32},
     {R_386_SIZE32}},
    {EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_COPY, R_AARCH64_IRELATIVE, {R_AARCH64_TLS_TPREL}},
    {EM_ARM, R_ARM_JUMP_SLOT, R_ARM_COPY, R_ARM_IRELATIVE, {R_ARM_TLS_TPOFF32}},
    {EM_PPC64, R_PPC64_JMP_SLOT, R_PPC64_COPY, R_PPC64_IRELATIVE, {R_PPC64_TPREL64}},
    {EM_S390, R_390_JMP_SLOT, R_390_COPY, R_390_IRELATIVE, {R_390_TLS_TPOFF}},
    {EM_RISCV, R_RISCV_JUMP_SLOT, R_RISCV_COPY, 58, {R_RISCV_TLS_TPREL64}},
    {WS_ELF_LOONGARCH, 5, 4, 12, {11}},
};

typedef struct {
    const WsElfImage *image;
    WsBinary *binary;
    guint8 *uses;
    Kinds kinds;
    bool binds_now;
    guint64 array_address;
    GArray *constructors; /* guint64: the addresses in that array */
} Reader;

static guint word_bytes(const WsElfImage *image)
{
    return image->format.is_64 ? 8 : 4;
}

static guint feature_of(const WsElfImage *image, const Elf64_Dyn *entry)
{
    switch (entry->d_tag) {
    case TAG_RELR:
        return WS_FEATURE_RELR;
    case TAG_CREL:
    case TAG_ANDROID_REL:
    case TAG_ANDROID_RELA:
    case TAG_ANDROID_RELR:
        return WS_FEATURE_FOREIGN_PACKING;
    case DT_RELSZ:
        return image->format.is_64 && entry->d_un.d_val > 0 ? WS_FEATURE_REL : 0;
    case DT_FLAGS_1:
        return (entry->d_un.d_val & DF_1_NOOPEN ? WS_FEATURE_NO_DLOPEN : 0U) |
               (entry->d_un.d_val & DF_1_NODEFLIB ? WS_FEATURE_NO_DEFAULT_FOLDERS : 0U);
    default:
        return 0;
    }
}

/* DF_STATIC_TLS is no guide: loaders ignore it, and GNU ld leaves it out on some machines. */
static void read_relocation(const Elf64_Rela *relocation, void *data)
{
    const Reader *reader = data;
    const Kinds *kinds = &reader->kinds;
    const GArray *symbols = reader->image->symbols;
    guint64 kind = ELF64_R_TYPE(relocation->r_info);
    guint64 index = ELF64_R_SYM(relocation->r_info);
    if (kind == 0 || (index != STN_UNDEF && index >= symbols->len))
        return;
    const Elf64_Sym *symbol = index ? &g_array_index(symbols, Elf64_Sym, index) : NULL;
    bool is_own = !symbol || symbol->st_shndx != SHN_UNDEF;
    reader->uses[index] |=
        kind == kinds->jump_slot && !reader->binds_now ? WS_ELF_USE_AT_CALL : WS_ELF_USE_AT_LOAD;
    if (kind == kinds->copy)
        reader->uses[index] |= WS_ELF_USE_COPY;
    if (kind == kinds->initial_exec[0] || kind == kinds->initial_exec[1]) {
        reader->uses[index] |= WS_ELF_USE_INITIAL_EXEC;
        reader->binary->features |= is_own ? WS_FEATURE_INITIAL_EXEC : 0U;
    }
    if (kind == kinds->irelative ||
        (symbol && is_own && ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC))
        reader->binary->features |= WS_FEATURE_IFUNC;
    if (kind == kinds->size[0] || kind == kinds->size[1])
        reader->binary->features |= WS_FEATURE_SIZE_RELOCATION;

    /* lld leaves zeros in the array, and the addresses to the relocations. */
    guint64 offset = relocation->r_offset - reader->array_address;
    guint width = word_bytes(reader->image);
    if (offset < (guint64)reader->constructors->len * width && relocation->r_addend)
        g_array_index(reader->constructors, guint64, offset / width) =
            (guint64)relocation->r_addend;
}

/* A static program has only a section. So has one of an old toolchain, with a mark at either end.
 */
guint64 ws_elf_find_constructors(const WsElfImage *image, guint64 *size)
{
    const Elf64_Dyn *array = ws_elf_find_tag(image, DT_INIT_ARRAY);
    const Elf64_Dyn *array_size = ws_elf_find_tag(image, DT_INIT_ARRAYSZ);
    *size = array && array_size ? array_size->d_un.d_val : 0;
    if (*size)
        return array->d_un.d_ptr;
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections) {
        bool is_old = g_str_equal(ws_elf_section_name(image, section), ".ctors");
        guint mark = is_old ? word_bytes(image) : 0;
        if ((is_old || section->sh_type == SHT_INIT_ARRAY) && section->sh_size > mark) {
            *size = section->sh_size - mark;
            return section->sh_addr + mark;
        }
    }
    return 0;
}

static bool read_constructors(Reader *reader, GError **error)
{
    const WsElfImage *image = reader->image;
    guint width = word_bytes(image);
    guint64 size = 0;
    reader->array_address = ws_elf_find_constructors(image, &size);
    WsExtent extent = ws_elf_map_address(image, reader->array_address);
    size = MIN(MIN(size, extent.size), (guint64)WS_ELF_MOST_CONSTRUCTORS * width);
    g_autofree guint8 *bytes = ws_content_dup(image->content, extent.offset, size, error);
    WsCursor cursor = {bytes, size, .big_endian = image->format.big_endian};
    while (bytes && ws_cursor_left(&cursor) >= width)
        g_array_append_vals(reader->constructors, &(guint64){ws_cursor_uint(&cursor, width)}, 1);
    return bytes != NULL;
}

#define FLUSHES "flush subnormal numbers to zero"
#define ROUNDS "round long doubles to fewer bits"

/* The registers and the frame differ among builds of such a constructor, and these parts do not. */
static const struct {
    guint16 machine;
    const char *parts[4];
    const char *change;
} float_modes[] = {
    {EM_X86_64, {"\x0f\xae", "\x40\x80", "\x0f\xae"}, FLUSHES},    /* stmxcsr; or; ldmxcsr */
    {EM_X86_64, {"\xd9\x7c\x24", "\xfc", "\xd9\x6c\x24"}, ROUNDS}, /* fnstcw; and; fldcw */
    {EM_AARCH64, {"\x20\xa0", "\x44\x1b\xd5"}, FLUSHES},           /* mov; msr fpcr */
};

static bool has_in_order(const char *at, const char *end, const char *const *parts)
{
    for (; *parts; at += strlen(*parts++)) {
        at = memmem(at, (gsize)(end - at), *parts, strlen(*parts));
        if (!at)
            return false;
    }
    return true;
}

bool ws_elf_read_demands(const WsElfImage *image, WsBinary *binary, guint8 *uses, GError **error)
{
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic)
        binary->features |= feature_of(image, entry);
    const Elf64_Phdr *tls = ws_elf_find_segment(image, PT_TLS);
    binary->tls_bytes = tls ? tls->p_memsz : 0;
    binary->tls_alignment = tls ? tls->p_align : 0;

    g_autoptr(GArray) constructors = ws_array_new(sizeof(guint64), NULL);
    Reader reader = {image, binary, .constructors = constructors};
    reader.uses = uses;
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic)
        reader.binds_now |= entry->d_tag == DT_BIND_NOW ||
                            (entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_BIND_NOW) ||
                            (entry->d_tag == DT_FLAGS_1 && entry->d_un.d_val & DF_1_NOW);
    for (guint i = 0; i < G_N_ELEMENTS(all_kinds); i++)
        if (all_kinds[i].machine == image->header.e_machine)
            reader.kinds = all_kinds[i];
    if (!read_constructors(&reader, error) ||
        !ws_elf_visit_relocations(image, read_relocation, &reader, error))
        return false;
    binary->constructors = constructors->len;
    WS_EACH_IN_ARRAY (const guint64, address, constructors) {
        char code[CONSTRUCTOR_BYTES];
        WsExtent extent = ws_elf_map_address(image, *address);
        gsize size = MIN(extent.size, sizeof code);
        if (!ws_content_read(image->content, extent.offset, code, size, error))
            return false;
        for (guint i = 0; i < G_N_ELEMENTS(float_modes); i++)
            if (float_modes[i].machine == image->header.e_machine &&
                has_in_order(code, code + size, float_modes[i].parts))
                binary->float_mode_change = float_modes[i].change;
    }
    return true;
}
