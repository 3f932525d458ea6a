#include "elf/relocations.h"

#include "base/cursor.h"

static bool scan_table(const WsElfImage *image, gint64 address_tag, gint64 size_tag,
                       bool has_addends, guint64 *count, GError **error)
{
    const Elf64_Dyn *address = ws_elf_find_tag(image, address_tag);
    const Elf64_Dyn *size = ws_elf_find_tag(image, size_tag);
    if (!address || !size)
        return true;
    WsElfExtent table = ws_elf_map_address(image, address->d_un.d_ptr);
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
        *count = MAX(*count, 1 + (image->format.is_64 ? ELF64_R_SYM(info) : ELF32_R_SYM(info)));
    }
    return true;
}

bool ws_elf_count_relocated_symbols(const WsElfImage *image, guint64 *count, GError **error)
{
    const Elf64_Dyn *plt_kind = ws_elf_find_tag(image, DT_PLTREL);
    bool plt_has_addends = plt_kind && plt_kind->d_un.d_val == DT_RELA;
    return scan_table(image, DT_REL, DT_RELSZ, false, count, error) &&
           scan_table(image, DT_RELA, DT_RELASZ, true, count, error) &&
           scan_table(image, DT_JMPREL, DT_PLTRELSZ, plt_has_addends, count, error);
}
