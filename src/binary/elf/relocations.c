#include "binary/elf/relocations.h"

#include "base/cursor.h"

typedef void Visit(const WsElfImage *image, guint64 symbol, guint64 type, void *data);

static bool scan_table(const WsElfImage *image, gint64 address_tag, gint64 size_tag,
                       bool has_addends, Visit *visit, void *data, GError **error)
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
        if (image->format.is_64)
            visit(image, ELF64_R_SYM(info), ELF64_R_TYPE(info), data);
        else
            visit(image, ELF32_R_SYM(info), ELF32_R_TYPE(info), data);
    }
    return true;
}

static bool scan(const WsElfImage *image, Visit *visit, void *data, GError **error)
{
    const Elf64_Dyn *plt_kind = ws_elf_find_tag(image, DT_PLTREL);
    bool plt_has_addends = plt_kind && plt_kind->d_un.d_val == DT_RELA;
    return scan_table(image, DT_REL, DT_RELSZ, false, visit, data, error) &&
           scan_table(image, DT_RELA, DT_RELASZ, true, visit, data, error) &&
           scan_table(image, DT_JMPREL, DT_PLTRELSZ, plt_has_addends, visit, data, error);
}

static void raise_count(const WsElfImage *image G_GNUC_UNUSED, guint64 symbol,
                        guint64 type G_GNUC_UNUSED, void *count)
{
    *(guint64 *)count = MAX(*(guint64 *)count, symbol + 1);
}

bool ws_elf_count_relocated_symbols(const WsElfImage *image, guint64 *count, GError **error)
{
    return scan(image, raise_count, count, error);
}

static guint64 copy_type(guint16 machine)
{
    switch (machine) {
    case EM_X86_64:
    case EM_386:
        return R_X86_64_COPY;
    case EM_AARCH64:
        return R_AARCH64_COPY;
    case EM_ARM:
        return R_ARM_COPY;
    case EM_PPC64:
        return R_PPC64_COPY;
    case EM_S390:
        return R_390_COPY;
    default:
        return R_RISCV_COPY; /* which LoongArch shares */
    }
}

static void note_copy(const WsElfImage *image, guint64 symbol, guint64 type, void *indexes)
{
    if (symbol < image->symbols->len && type == copy_type(image->header.e_machine))
        g_hash_table_add(indexes, GUINT_TO_POINTER(symbol));
}

bool ws_elf_find_copied_symbols(const WsElfImage *image, GHashTable *indexes, GError **error)
{
    return scan(image, note_copy, indexes, error);
}
