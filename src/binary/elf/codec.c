/* Only libelf's translation functions are used. Its handles want a whole file in memory or behind a
 * descriptor, and its writer drops what no section covers. */
#include "binary/elf/codec.h"

#include <libelf.h>
#include <pthread.h>

/* clang-format off */
#define HEADER_FIELDS(X) X(e_type) X(e_machine) X(e_version) X(e_entry) X(e_phoff) X(e_shoff) \
    X(e_flags) X(e_ehsize) X(e_phentsize) X(e_phnum) X(e_shentsize) X(e_shnum) X(e_shstrndx)
#define SEGMENT_FIELDS(X) X(p_type) X(p_flags) X(p_offset) X(p_vaddr) X(p_paddr) X(p_filesz) \
    X(p_memsz) X(p_align)
#define SECTION_FIELDS(X) X(sh_name) X(sh_type) X(sh_flags) X(sh_addr) X(sh_offset) X(sh_size) \
    X(sh_link) X(sh_info) X(sh_addralign) X(sh_entsize)
#define DYNAMIC_FIELDS(X) X(d_tag) X(d_un.d_val)
#define SYMBOL_FIELDS(X) X(st_name) X(st_info) X(st_other) X(st_shndx) X(st_value) X(st_size)
/* clang-format on */

#define COPY_FIELD(field) to->field = (__typeof__(to->field))from->field;

/* Copies one record from one class to the other. A header's identification starts both. */
#define DEFINE_CONVERSION(name, From, To, FIELDS, shared_bytes) \
    static void name(void *target, const void *source)          \
    {                                                           \
        __typeof__(To) *to = target;                            \
        const From *from = source;                              \
        memcpy(to, from, shared_bytes);                         \
        FIELDS(COPY_FIELD)                                      \
    }

#define DEFINE_CONVERSIONS(Type, FIELDS, shared_bytes)                                \
    DEFINE_CONVERSION(widen_##Type, Elf32_##Type, Elf64_##Type, FIELDS, shared_bytes) \
    DEFINE_CONVERSION(narrow_##Type, Elf64_##Type, Elf32_##Type, FIELDS, shared_bytes)

DEFINE_CONVERSIONS(Ehdr, HEADER_FIELDS, EI_NIDENT)
DEFINE_CONVERSIONS(Phdr, SEGMENT_FIELDS, 0)
DEFINE_CONVERSIONS(Shdr, SECTION_FIELDS, 0)
DEFINE_CONVERSIONS(Dyn, DYNAMIC_FIELDS, 0)
DEFINE_CONVERSIONS(Sym, SYMBOL_FIELDS, 0)

#define CLASS_DEPENDENT(type, Type) \
    {type, sizeof(Elf32_##Type), sizeof(Elf64_##Type), widen_##Type, narrow_##Type}

static const struct {
    Elf_Type type;
    guint size_32;
    guint size_64;
    void (*widen)(void *target, const void *source);
    void (*narrow)(void *target, const void *source);
} kinds[] = {
    [WS_ELF_HEADER] = CLASS_DEPENDENT(ELF_T_EHDR, Ehdr),
    [WS_ELF_SEGMENT] = CLASS_DEPENDENT(ELF_T_PHDR, Phdr),
    [WS_ELF_SECTION] = CLASS_DEPENDENT(ELF_T_SHDR, Shdr),
    [WS_ELF_DYNAMIC] = CLASS_DEPENDENT(ELF_T_DYN, Dyn),
    [WS_ELF_SYMBOL] = CLASS_DEPENDENT(ELF_T_SYM, Sym),
    [WS_ELF_HALF] = {ELF_T_HALF, 2, 2},
    [WS_ELF_WORD] = {ELF_T_WORD, 4, 4},
};

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

/* Between the file's byte order and the host's; swapping is its own inverse. */
static void translate_in_place(WsElfFormat format, WsElfRecord record, void *bytes, gsize size)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_libelf);
    Elf_Data data = {
        .d_buf = bytes, .d_type = kinds[record].type, .d_version = EV_CURRENT, .d_size = size};
    unsigned order = format.big_endian ? ELFDATA2MSB : ELFDATA2LSB;
    if (size > 0 && !(format.is_64 ? elf64_xlatetom : elf32_xlatetom)(&data, &data, order))
        g_error("libelf: %s", elf_errmsg(-1));
}

guint64 ws_elf_record_size(WsElfFormat format, WsElfRecord record)
{
    return format.is_64 ? kinds[record].size_64 : kinds[record].size_32;
}

void *ws_elf_read_bytes(const WsContent *content, guint64 offset, guint64 size, GError **error)
{
    if (size <= WS_MAX_BINARY_TABLE_BYTES || size > ws_content_size(content))
        return ws_content_dup(content, offset, size, error);
    return ws_fail_null(error, WS_ERROR_LIMIT, "it has a table of %s, and the limit is %s",
                        ws_size_exact(size).text, ws_size_brief(WS_MAX_BINARY_TABLE_BYTES).text);
}

GArray *ws_elf_read_records(const WsContent *content, WsElfFormat format, WsElfRecord record,
                            guint64 offset, guint64 count, GError **error)
{
    guint64 each = ws_elf_record_size(format, record);
    guint64 size = MIN(count, G_MAXUINT64 / each) * each;
    g_autofree guint8 *bytes = ws_elf_read_bytes(content, offset, size, error);
    if (!bytes)
        return NULL;
    translate_in_place(format, record, bytes, size);
    guint wide = kinds[record].size_64;
    GArray *records = g_array_sized_new(false, false, wide, (guint)count);
    if (each == wide)
        return g_array_append_vals(records, bytes, (guint)count);
    g_array_set_size(records, (guint)count);
    for (guint64 i = 0; i < count; i++)
        kinds[record].widen(records->data + i * wide, bytes + i * each);
    return records;
}

void ws_elf_append_records(GByteArray *bytes, WsElfFormat format, WsElfRecord record,
                           const void *records, guint count)
{
    guint64 each = ws_elf_record_size(format, record);
    guint64 wide = kinds[record].size_64;
    for (guint i = 0; i < count; i++) {
        const guint8 *source = (const guint8 *)records + i * wide;
        guint64 encoded[sizeof(Elf64_Ehdr) / sizeof(guint64)]; /* the largest record, aligned */
        if (each == wide)
            memcpy(encoded, source, each);
        else
            kinds[record].narrow(encoded, source);
        translate_in_place(format, record, encoded, each);
        g_byte_array_append(bytes, (const guint8 *)encoded, (guint)each);
    }
}
