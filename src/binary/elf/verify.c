/* The editor's last step: an independent reading of its result. */
#include "binary/elf/draft.h"

/* Ascending, congruent, and each on pages of its own. */
static bool loads_are_orderly(const WsElfImage *image)
{
    guint64 previous_end = 0;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        guint64 page = WS_SMALLEST_PAGE_BYTES;
        if ((segment->p_vaddr - segment->p_offset) % MAX(segment->p_align, 1) != 0 ||
            segment->p_vaddr / page * page < previous_end)
            return false;
        previous_end = ws_round_up(segment->p_vaddr + segment->p_memsz, page);
    }
    return true;
}

static bool maps_the_same(const Elf64_Phdr *old, const WsElfImage *after)
{
    WS_EACH_IN_ARRAY (const Elf64_Phdr, load, after->segments)
        if (load->p_type == PT_LOAD && load->p_offset == old->p_offset &&
            load->p_vaddr == old->p_vaddr && load->p_flags == old->p_flags &&
            load->p_filesz >= old->p_filesz && load->p_memsz >= old->p_memsz)
            return true;
    return false;
}

/* One that an earlier edit added may be gone, but such a segment has no code and no .bss. */
static bool keeps_loads(const WsElfImage *before, const WsElfImage *after)
{
    WS_EACH_IN_ARRAY (const Elf64_Phdr, old, before->segments)
        if (old->p_type == PT_LOAD && (old->p_flags & PF_X || old->p_memsz != old->p_filesz) &&
            !maps_the_same(old, after))
            return false;
    return true;
}

static bool spares_code_and_data(const WsElfImage *before, const WsElfImage *after)
{
    WsContent *base = NULL;
    const GArray *patches = NULL;
    if (!ws_content_get_patches(after->content, &base, &patches) ||
        before->sections->len != after->sections->len)
        return false;
    WS_EACH_IN_ARRAY (const Elf64_Shdr, old, before->sections) {
        const Elf64_Shdr *now = &g_array_index(after->sections, Elf64_Shdr, old_index);
        if (ws_elf_section_is_metadata(before, old))
            continue;
        if (old->sh_addr != now->sh_addr || old->sh_offset != now->sh_offset ||
            old->sh_size != now->sh_size)
            return false;
        WsExtent bytes = ws_elf_section_bytes(before, old);
        WS_EACH_IN_ARRAY (const WsPatch, patch, patches)
            if (ws_ranges_overlap(bytes.offset, bytes.size, patch->offset,
                                  g_bytes_get_size(patch->bytes)))
                return false;
    }
    return true;
}

bool ws_elf_verify_layout(const WsElfImage *before, const WsElfImage *after, GError **error)
{
    const char *fault = NULL;
    if (loads_are_orderly(before) && !loads_are_orderly(after))
        fault = "would have a segment that cannot be mapped";
    else if (!keeps_loads(before, after) || !spares_code_and_data(before, after))
        fault = "would have its code or data changed";
    return !fault || ws_fail(error, WS_ERROR_REFUSED, "its layout is unusual, and it %s", fault);
}
