#include "binary/elf/verify.h"

#include "base/cursor.h"
#include "base/list.h"
#include "binary/elf/draft.h"

static bool has_wanted_names(const WsElf *before, const WsElf *after, const WsElfEdit *edit)
{
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    WS_EACH (const char, name, before->needed)
        if (ws_elf_edit_need(edit, name))
            g_ptr_array_add(needed, (char *)ws_elf_edit_need(edit, name));
    const char *rpath = before->rpath;
    const char *runpath = before->runpath;
    if (edit->search_path) {
        rpath = *edit->search_path && !edit->as_runpath ? edit->search_path : NULL;
        runpath = *edit->search_path && edit->as_runpath ? edit->search_path : NULL;
    }
    return ws_strings_equal(needed, after->needed) &&
           g_strcmp0(after->soname, edit->soname ? edit->soname : before->soname) == 0 &&
           g_strcmp0(after->rpath, rpath) == 0 && g_strcmp0(after->runpath, runpath) == 0 &&
           g_strcmp0(after->interpreter, before->interpreter) == 0;
}

static bool has_same_symbols(const GArray *before, const GArray *after, const WsElfEdit *edit)
{
    if (before->len != after->len)
        return false;
    WS_EACH_IN_ARRAY (const WsElfSymbol, old, before) {
        const WsElfSymbol *new = &g_array_index(after, WsElfSymbol, old_index);
        const char *file = old->file ? ws_elf_edit_need(edit, old->file) : NULL;
        const char *version = old->file && !file ? NULL : old->version;
        if (!g_str_equal(old->name, new->name) || g_strcmp0(version, new->version) != 0 ||
            g_strcmp0(file, new->file) != 0)
            return false;
    }
    return true;
}

static bool versions_name_needed_files(const WsElf *elf)
{
    WS_EACH_IN_ARRAY (const WsElfVersionNeed, need, elf->version_needs)
        if (!ws_strings_contain(elf->needed, need->file))
            return false;
    return true;
}

/* Ascending, congruent, and each on pages of its own. */
static bool loads_are_orderly(const WsElf *elf)
{
    guint64 previous_end = 0;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, elf->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        guint64 page = 4096;
        if ((segment->p_vaddr - segment->p_offset) % MAX(segment->p_align, 1) != 0 ||
            segment->p_vaddr / page * page < previous_end)
            return false;
        previous_end = ws_round_up(segment->p_vaddr + segment->p_memsz, page);
    }
    return true;
}

static bool is_loader_metadata(const WsElfSection *section)
{
    switch (section->type) {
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
        return g_str_equal(section->name, ".interp");
    }
}

static bool maps_the_same(const Elf64_Phdr *old, const WsElf *after)
{
    WS_EACH_IN_ARRAY (const Elf64_Phdr, new, after->segments)
        if (new->p_type == PT_LOAD &&new->p_offset == old->p_offset &&new->p_vaddr ==
            old->p_vaddr &&new->p_flags ==
            old->p_flags &&new->p_filesz >= old->p_filesz &&new->p_memsz >= old->p_memsz)
            return true;
    return false;
}

/* One that an earlier edit added may be gone, but such a segment has no code and no .bss. */
static bool keeps_loads(const WsElf *before, const WsElf *after)
{
    WS_EACH_IN_ARRAY (const Elf64_Phdr, old, before->segments)
        if (old->p_type == PT_LOAD && (old->p_flags & PF_X || old->p_memsz != old->p_filesz) &&
            !maps_the_same(old, after))
            return false;
    return true;
}

static bool spares_code_and_data(const WsElf *before, const WsElf *after, const WsContent *content)
{
    WsContent *base = NULL;
    const GArray *patches = NULL;
    if (!ws_content_get_patches(content, &base, &patches) ||
        before->sections->len != after->sections->len)
        return false;
    WS_EACH_IN_ARRAY (const WsElfSection, old, before->sections) {
        const WsElfSection *new = &g_array_index(after->sections, WsElfSection, old_index);
        if (is_loader_metadata(old))
            continue;
        if (old->address != new->address || old->offset != new->offset || old->size != new->size)
            return false;
        WS_EACH_IN_ARRAY (const WsPatch, patch, patches)
            if (ws_ranges_overlap(old->offset, old->size, patch->offset,
                                  g_bytes_get_size(patch->bytes)))
                return false;
    }
    return true;
}

bool ws_elf_verify_edit(const WsElf *before, const WsElf *after, const WsContent *content,
                        const WsElfEdit *edit, GError **error)
{
    const char *fault = NULL;
    if (!has_wanted_names(before, after, edit))
        fault = "would not have the requested names";
    else if (!has_same_symbols(before->imports, after->imports, edit) ||
             !has_same_symbols(before->exports, after->exports, edit))
        fault = "would have other symbols";
    else if (versions_name_needed_files(before) && !versions_name_needed_files(after))
        fault = "would need versions of a library that it does not load";
    else if ((loads_are_orderly(before) && !loads_are_orderly(after)) ||
             (!ws_elf_misaligned_segment(before, edit->page_size) &&
              ws_elf_misaligned_segment(after, edit->page_size)))
        fault = "would have a segment that cannot be mapped";
    else if (edit->clear_executable_stack && ws_elf_needs_executable_stack(after, true))
        fault = "would still ask for an executable stack";
    else if (!keeps_loads(before, after) || !spares_code_and_data(before, after, content))
        fault = "would have its code or data changed";
    return !fault || ws_fail(error, WS_ERROR_REFUSED, "its layout is unusual, and it %s", fault);
}
