#include "binary/elf/image.h"

#define SYMBOLS_PER_READ 8192

Elf64_Phdr *ws_elf_find_segment(const WsElfImage *image, guint32 type)
{
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, image->segments)
        if (segment->p_type == type)
            return segment;
    return NULL;
}

Elf64_Shdr *ws_elf_find_section(const WsElfImage *image, guint32 type)
{
    WS_EACH_IN_ARRAY (Elf64_Shdr, section, image->sections)
        if (section->sh_type == type)
            return section;
    return NULL;
}

Elf64_Dyn *ws_elf_find_tag(const WsElfImage *image, gint64 tag)
{
    WS_EACH_IN_ARRAY (Elf64_Dyn, entry, image->dynamic)
        if (entry->d_tag == tag)
            return entry;
    return NULL;
}

WsExtent ws_elf_map_address(const WsElfImage *image, guint64 address)
{
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        guint64 into = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && address >= segment->p_vaddr && into < segment->p_filesz)
            return (WsExtent){segment->p_offset + into, segment->p_filesz - into};
    }
    return (WsExtent){0, 0};
}

WsExtent ws_elf_section_bytes(const WsElfImage *image, const Elf64_Shdr *section)
{
    if (section->sh_type == SHT_NOBITS || section->sh_type == SHT_NULL ||
        !ws_range_fits(section->sh_offset, section->sh_size, ws_content_size(image->content)))
        return (WsExtent){0, 0};
    return (WsExtent){section->sh_offset, section->sh_size};
}

const char *ws_elf_section_name(const WsElfImage *image, const Elf64_Shdr *section)
{
    return section->sh_name < image->section_names_size ? image->section_names + section->sh_name
                                                        : "";
}

bool ws_elf_section_is_metadata(const WsElfImage *image, const Elf64_Shdr *section)
{
    switch (section->sh_type) {
    case SHT_DYNAMIC:
    case SHT_STRTAB:
    case SHT_DYNSYM:
    case SHT_SYMTAB:
    case SHT_HASH:
    case SHT_GNU_HASH:
    case SHT_GNU_versym:
    case SHT_GNU_verdef:
    case SHT_GNU_verneed:
    case SHT_NOTE:
        return true;
    default:
        return g_str_equal(ws_elf_section_name(image, section), ".interp");
    }
}

bool ws_elf_section_is_of_build(const WsElfImage *image, const Elf64_Shdr *section)
{
    const char *name = ws_elf_section_name(image, section);
    if (!(section->sh_flags & SHF_ALLOC) || !*name) /* a table that an edit retired has no name */
        return false;
    if (section->sh_type == SHT_NOTE)
        return !g_str_has_prefix(name, ".note.gnu.") && !g_str_has_prefix(name, ".note.go.");
    return !ws_elf_section_is_metadata(image, section);
}

bool ws_elf_tag_is_dependency(gint64 tag)
{
    return tag == DT_NEEDED || tag == DT_FILTER || tag == DT_AUXILIARY;
}

bool ws_elf_tag_is_string(gint64 tag)
{
    return ws_elf_tag_is_dependency(tag) || tag == DT_SONAME || tag == DT_RPATH ||
           tag == DT_RUNPATH || tag == DT_AUDIT || tag == DT_DEPAUDIT || tag == DT_CONFIG;
}

GArray *ws_elf_string_references(const WsElfImage *image)
{
    GArray *offsets = ws_array_new(sizeof(guint64), NULL);
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic)
        if (ws_elf_tag_is_string(entry->d_tag))
            g_array_append_val(offsets, entry->d_un.d_val);
    WS_EACH_IN_ARRAY (const WsElfVersion, version, image->version_needs)
        g_array_append_vals(offsets, (guint64[]){version->name, version->file}, 2);
    WS_EACH_IN_ARRAY (const WsElfVersion, version, image->version_definitions)
        g_array_append_vals(offsets, (guint64[]){version->name}, 1);
    WS_EACH_IN_ARRAY (const Elf64_Sym, symbol, image->symbols)
        g_array_append_vals(offsets, (guint64[]){symbol->st_name}, 1);
    return offsets;
}

WsExtent ws_elf_find_symbols(const WsElfImage *image, const WsContent *content, guint32 type)
{
    const Elf64_Shdr *table = ws_elf_find_section(image, type);
    if (!table || !ws_range_fits(table->sh_offset, table->sh_size, ws_content_size(content)))
        return (WsExtent){0, 0};
    guint64 each = ws_elf_record_size(image->format, WS_ELF_SYMBOL);
    return (WsExtent){table->sh_offset, table->sh_size / each * each};
}

GArray *ws_elf_take_symbols(const WsElfImage *image, const WsContent *content, WsExtent *rest,
                            GError **error)
{
    guint64 each = ws_elf_record_size(image->format, WS_ELF_SYMBOL);
    WsExtent batch = {rest->offset, MIN(rest->size, SYMBOLS_PER_READ * each)};
    *rest = (WsExtent){batch.offset + batch.size, rest->size - batch.size};
    return ws_elf_read_records(content, image->format, WS_ELF_SYMBOL, batch.offset,
                               batch.size / each, error);
}

void ws_elf_image_free(WsElfImage *image)
{
    if (!image)
        return;
    ws_content_unref(image->content);
    g_array_unref(image->segments);
    g_array_unref(image->sections);
    g_array_unref(image->dynamic);
    g_free(image->section_names);
    g_free(image->strings);
    g_array_unref(image->symbols);
    g_array_unref(image->symbol_versions);
    g_array_unref(image->version_needs);
    g_array_unref(image->version_definitions);
    g_free(image);
}
