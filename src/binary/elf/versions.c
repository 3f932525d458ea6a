/* Version needs name their library a second time, and glibc aborts if that name is not loaded. */
#include "binary/elf/draft.h"

static void append_half(GByteArray *bytes, const WsElfImage *image, guint16 value)
{
    ws_elf_append_records(bytes, image->format, WS_ELF_HALF, &value, 1);
}

static void append_word(GByteArray *bytes, const WsElfImage *image, guint32 value)
{
    ws_elf_append_records(bytes, image->format, WS_ELF_WORD, &value, 1);
}

/* Encodes one record for each run of needs on one library, and returns how many those are. */
static guint encode_needs(const WsElfImage *image, const GArray *needs, GByteArray *bytes)
{
    const WsElfVersion *all = (const WsElfVersion *)needs->data;
    guint libraries = 0;
    for (guint first = 0, end = 0; first < needs->len; first = end, libraries++) {
        while (end < needs->len && all[end].file == all[first].file)
            end++;
        append_half(bytes, image, VER_NEED_CURRENT);
        append_half(bytes, image, (guint16)(end - first));
        append_word(bytes, image, all[first].file);
        append_word(bytes, image, WS_ELF_VERSION_RECORD_BYTES);
        append_word(bytes, image,
                    end < needs->len ? (1 + end - first) * WS_ELF_VERSION_RECORD_BYTES : 0);
        for (guint i = first; i < end; i++) {
            append_word(bytes, image, all[i].hash);
            append_half(bytes, image, all[i].flags);
            append_half(bytes, image, all[i].index);
            append_word(bytes, image, all[i].name);
            append_word(bytes, image, i + 1 < end ? WS_ELF_VERSION_RECORD_BYTES : 0);
        }
    }
    return libraries;
}

/* The bytes stay, as plain data, so that strip lays the file out as before. The section loses its
 * name, from which tools would infer the old type. */
static void retire_table(WsElfDraft *draft, WsElfTable table, guint32 section_type)
{
    ws_elf_draft_remove_tag(draft, ws_elf_table_tags[table]);
    Elf64_Shdr *section = ws_elf_find_section(draft->image, section_type);
    if (section) {
        section->sh_type = SHT_PROGBITS;
        section->sh_name = section->sh_link = section->sh_info = 0;
    }
}

static void record_count(WsElfDraft *draft, guint libraries, guint64 size)
{
    WsElfImage *image = draft->image;
    Elf64_Dyn *count = ws_elf_find_tag(image, DT_VERNEEDNUM);
    Elf64_Shdr *section = ws_elf_find_section(image, SHT_GNU_verneed);
    if (libraries > 0) {
        if (count)
            count->d_un.d_val = libraries;
        if (section) {
            section->sh_info = libraries;
            section->sh_size = size;
        }
        image->tables[WS_ELF_VERSION_NEEDS].size = size;
        return;
    }
    ws_elf_draft_remove_tag(draft, DT_VERNEEDNUM);
    retire_table(draft, WS_ELF_VERSION_NEEDS, SHT_GNU_verneed);
    /* glibc crashes on symbol versions in a file that neither needs nor defines any. */
    if (image->version_definitions->len == 0)
        retire_table(draft, WS_ELF_SYMBOL_VERSIONS, SHT_GNU_versym);
}

bool ws_elf_edit_version_needs(WsElfDraft *draft, GError **error)
{
    WsElfImage *image = draft->image;
    g_autoptr(GArray) kept = ws_array_new(sizeof(WsElfVersion), NULL);
    bool changed = false;
    WS_EACH_IN_ARRAY (WsElfVersion, need, image->version_needs) {
        const char *old_name = image->strings + need->file;
        const char *new_name = ws_relink_dependency(draft->relink, old_name);
        changed |= new_name != old_name;
        if (!new_name) {
            WS_EACH_IN_ARRAY (guint16, version, image->symbol_versions)
                if (((*version ^ need->index) & ~WS_ELF_VERSION_HIDDEN) == 0)
                    *version = VER_NDX_GLOBAL;
            continue;
        }
        if (new_name != old_name)
            need->file = ws_elf_strings_intern(draft, new_name);
        g_array_append_val(kept, *need);
    }
    if (!changed)
        return true;

    WsExtent table = image->tables[WS_ELF_VERSION_NEEDS];
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    guint libraries = encode_needs(image, kept, bytes);
    if (bytes->len > table.size)
        return ws_fail(error, WS_ERROR_REFUSED, "its version needs overlap one another");
    record_count(draft, libraries, bytes->len);
    return (libraries == 0 ||
            ws_elf_draft_write(draft, table.offset, bytes->data, bytes->len, error)) &&
           ws_elf_draft_write_records(draft, image->tables[WS_ELF_SYMBOL_VERSIONS].offset,
                                      WS_ELF_HALF, image->symbol_versions->data,
                                      image->symbol_versions->len, error);
}
