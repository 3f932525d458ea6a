#include "binary/elf/payload.h"

#include "base/cursor.h"
#include "base/list.h"

#define STEP_BYTES 4096

bool ws_elf_section_is_in_file(const Elf64_Shdr *section, guint64 file_size)
{
    return section->sh_type != SHT_NOBITS && section->sh_type != SHT_NULL &&
           ws_range_fits(section->sh_offset, section->sh_size, file_size);
}

static guint64 accounted_size(const WsElfImage *image)
{
    const Elf64_Ehdr *header = &image->header;
    guint64 size = ws_content_size(image->content);
    guint64 end = ws_elf_record_size(image->format, WS_ELF_HEADER);
    if (image->segments->len > 0)
        end = MAX(end, header->e_phoff + (guint64)image->segments->len * header->e_phentsize);
    if (image->sections->len > 0)
        end = MAX(end, header->e_shoff + (guint64)image->sections->len * header->e_shentsize);
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments)
        if (segment->p_filesz > 0 && ws_range_fits(segment->p_offset, segment->p_filesz, size))
            end = MAX(end, segment->p_offset + segment->p_filesz);
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections)
        if (ws_elf_section_is_in_file(section, size))
            end = MAX(end, section->sh_offset + section->sh_size);
    return end;
}

bool ws_elf_detect_payload(const WsElfImage *image, bool *has_payload, GError **error)
{
    guint64 size = ws_content_size(image->content);
    *has_payload = false;
    for (guint64 offset = accounted_size(image); offset < size && !*has_payload;
         offset += STEP_BYTES) {
        guint8 bytes[STEP_BYTES];
        gsize count = MIN(size - offset, sizeof bytes);
        if (!ws_content_read(image->content, offset, bytes, count, error))
            return false;
        for (gsize i = 0; i < count; i++)
            *has_payload |= bytes[i] != 0;
    }
    return true;
}
