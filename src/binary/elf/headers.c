/* The first half of reading an image: the headers and the dynamic section. */
#include "binary/elf/image.h"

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
    if (!ws_elf_image_load(image, &image->segments, WS_ELF_SEGMENT, header->e_phoff,
                           header->e_phnum, error))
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
        if (!ws_elf_image_load(image, &image->sections, WS_ELF_SECTION, header->e_shoff, 1, error))
            return false;
        count = g_array_index(image->sections, Elf64_Shdr, 0).sh_size;
    }
    bool is_whole = count <= (size - header->e_shoff) / each;
    return ws_elf_image_load(image, &image->sections, WS_ELF_SECTION, header->e_shoff,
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
    if (!ws_elf_image_load(image, &image->dynamic, WS_ELF_DYNAMIC, segment->p_offset, count, error))
        return false;
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic) {
        if (entry->d_tag == DT_NULL) {
            g_array_set_size(image->dynamic, entry_index);
            return ws_elf_read_tables(image, error);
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
