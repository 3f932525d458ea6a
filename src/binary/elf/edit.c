/* Relinks an ELF file, with patches and an appended segment. */
#include "binary/elf/draft.h"
#include "binary/elf/elf.h"

#define MOST_SEGMENTS 1024 /* Linux runs nothing with more than 64 KiB of program headers */

/* A tag that is already there keeps its place, and its string if that is right, so that an edit
 * which asks for nothing new changes no byte. */
static void set_tag(WsElfDraft *draft, gint64 tag, const char *text)
{
    bool found = false;
    WS_EACH_IN_ARRAY (Elf64_Dyn, entry, draft->image->dynamic) {
        if (entry->d_tag != tag)
            continue;
        found = true;
        if (!g_str_equal(draft->image->strings + entry->d_un.d_val, text))
            entry->d_un.d_val = ws_elf_strings_intern(draft, text);
    }
    if (!found) {
        Elf64_Dyn entry = {.d_tag = tag, .d_un.d_val = ws_elf_strings_intern(draft, text)};
        g_array_append_val(draft->image->dynamic, entry);
    }
}

static void edit_search_path(WsElfDraft *draft)
{
    const char *path = draft->relink->search_path;
    gint64 wanted = draft->relink->as_runpath ? DT_RUNPATH : DT_RPATH;
    GArray *dynamic = draft->image->dynamic;
    g_autoptr(GArray) released = ws_array_new(sizeof(guint64), NULL);
    for (guint i = dynamic->len; i-- > 0;) {
        Elf64_Dyn entry = g_array_index(dynamic, Elf64_Dyn, i);
        if (entry.d_tag != DT_RPATH && entry.d_tag != DT_RUNPATH)
            continue;
        bool is_right = *path && g_str_equal(draft->image->strings + entry.d_un.d_val, path);
        if (!is_right)
            g_array_append_val(released, entry.d_un.d_val);
        if (!is_right || entry.d_tag != wanted)
            g_array_remove_index(dynamic, i);
    }
    WS_EACH_IN_ARRAY (const guint64, offset, released)
        ws_elf_strings_release(draft, *offset);
    if (*path)
        set_tag(draft, wanted, path);
}

static void edit_needs(WsElfDraft *draft)
{
    GArray *dynamic = draft->image->dynamic;
    guint kept = 0;
    WS_EACH_IN_ARRAY (Elf64_Dyn, entry, dynamic) {
        if (ws_elf_tag_is_dependency(entry->d_tag)) {
            const char *old_name = draft->image->strings + entry->d_un.d_val;
            const char *new_name = ws_relink_dependency(draft->relink, old_name);
            if (!new_name)
                continue;
            if (new_name != old_name)
                entry->d_un.d_val = ws_elf_strings_intern(draft, new_name);
        }
        g_array_index(dynamic, Elf64_Dyn, kept++) = *entry;
    }
    g_array_set_size(dynamic, kept);
}

static void edit_names(WsElfDraft *draft)
{
    if (draft->relink->search_path)
        edit_search_path(draft);
    edit_needs(draft);
    if (draft->relink->soname)
        set_tag(draft, DT_SONAME, draft->relink->soname);
}

/* Scrubs the strings where they are even if they are about to move, since the old copy stays. */
static bool write_strings_in_place(WsElfDraft *draft, GError **error)
{
    WsExtent table = draft->image->tables[WS_ELF_STRINGS];
    return ws_elf_draft_write(draft, table.offset, draft->strings->data, table.size, error);
}

static guint64 dynamic_capacity(const WsElfImage *image)
{
    return ws_elf_find_segment(image, PT_DYNAMIC)->p_filesz /
           ws_elf_record_size(image->format, WS_ELF_DYNAMIC);
}

static bool make_room(WsElfDraft *draft, bool has_payload, GError **error)
{
    WsElfImage *image = draft->image;
    bool adds_stack =
        draft->relink->clears_executable_stack && !ws_elf_find_segment(image, PT_GNU_STACK);
    bool dynamic_is_full = image->dynamic->len + 1 > dynamic_capacity(image);
    if (!adds_stack && !dynamic_is_full &&
        draft->strings->len == image->tables[WS_ELF_STRINGS].size)
        return true;
    if (has_payload)
        return ws_fail(error, WS_ERROR_REFUSED,
                       "the new names do not fit in place, and growing the file would hide the "
                       "data appended to it");
    if (!ws_elf_grow(draft, dynamic_is_full, adds_stack, error))
        return false;
    Elf64_Phdr stack = {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W, .p_align = 16};
    if (adds_stack)
        g_array_append_val(image->segments, stack);
    return true;
}

static bool write_headers(WsElfDraft *draft, GError **error)
{
    WsElfImage *image = draft->image;
    Elf64_Ehdr *header = &image->header;
    header->e_phnum = (guint16)image->segments->len;
    if (image->sections->len == 0)
        header->e_shoff = header->e_shnum = header->e_shstrndx = 0;
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, image->segments) {
        if (segment->p_type == PT_PHDR)
            segment->p_filesz = segment->p_memsz = (guint64)header->e_phnum * header->e_phentsize;
        if (segment->p_type == PT_GNU_STACK && draft->relink->clears_executable_stack)
            segment->p_flags &= ~(guint32)PF_X;
    }
    g_autoptr(GArray) dynamic = ws_array_new(sizeof(Elf64_Dyn), NULL);
    g_array_append_vals(dynamic, image->dynamic->data, image->dynamic->len);
    g_array_set_size(dynamic, (guint)dynamic_capacity(image)); /* with DT_NULL */

    return ws_elf_draft_write_records(draft, 0, WS_ELF_HEADER, header, 1, error) &&
           ws_elf_draft_write_records(draft, header->e_phoff, WS_ELF_SEGMENT, image->segments->data,
                                      image->segments->len, error) &&
           ws_elf_draft_write_records(draft, header->e_shoff, WS_ELF_SECTION, image->sections->data,
                                      image->sections->len, error) &&
           ws_elf_draft_write_records(draft, ws_elf_find_segment(image, PT_DYNAMIC)->p_offset,
                                      WS_ELF_DYNAMIC, dynamic->data, dynamic->len, error);
}

static bool read_back(const WsElfDraft *draft, const WsElfImage *before, WsRelinked *result,
                      GError **error)
{
    result->content = ws_elf_draft_content(draft);
    result->warning = draft->warning;
    g_autoptr(WsElfImage) after = ws_elf_image_read(result->content, error);
    if (!after)
        return ws_fail_within(error, "its layout is unusual, and the result would be broken");
    return ws_elf_verify_layout(before, after, error);
}

/* Each of these is written back whole, so one would undo the edit of another. */
static bool has_overlapping_tables(const WsElfImage *image)
{
    const Elf64_Phdr *dynamic = ws_elf_find_segment(image, PT_DYNAMIC);
    const WsExtent tables[] = {
        {0, ws_elf_record_size(image->format, WS_ELF_HEADER)},
        {image->header.e_phoff, (guint64)image->segments->len * image->header.e_phentsize},
        {image->header.e_shoff, (guint64)image->sections->len * image->header.e_shentsize},
        {dynamic->p_offset, dynamic->p_filesz},
        image->tables[WS_ELF_STRINGS],
    };
    for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
        for (guint j = 0; j < i; j++)
            if (ws_ranges_overlap(tables[i].offset, tables[i].size, tables[j].offset,
                                  tables[j].size))
                return true;
    return false;
}

bool ws_elf_edit(const WsBinary *binary, WsContent *content, const WsRelink *relink,
                 WsRelinked *result, GError **error)
{
    g_autoptr(WsElfImage) before = ws_elf_image_read(content, error);
    g_autoptr(WsElfImage) image = before ? ws_elf_image_read(content, error) : NULL;
    if (!image)
        return false;
    if (image->segments->len > MOST_SEGMENTS)
        return ws_fail(error, WS_ERROR_REFUSED, "it has more than %d segments", MOST_SEGMENTS);
    if (has_overlapping_tables(image))
        return ws_fail(error, WS_ERROR_REFUSED, "its headers and tables overlap");

    g_autoptr(GByteArray) strings = g_byte_array_new();
    g_byte_array_append(strings, (const guint8 *)image->strings,
                        (guint)image->tables[WS_ELF_STRINGS].size);
    g_autoptr(GArray) patches = ws_patches_new();
    WsElfDraft draft = {relink,
                        image,
                        strings,
                        .patches = patches,
                        .size = ws_content_size(content),
                        .page_size = ws_arch_page_size(binary->arch)};
    edit_names(&draft);
    return ws_elf_edit_version_needs(&draft, error) && write_strings_in_place(&draft, error) &&
           make_room(&draft, binary->has_payload, error) && write_headers(&draft, error) &&
           read_back(&draft, before, result, error);
}
