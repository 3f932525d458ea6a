#include "binary/elf/facts.h"

#include "base/hash.h"
#include "base/list.h"
#include "binary/elf/notes.h"
#include "binary/elf/payload.h"
#include "binary/elf/relocations.h"
#include "binary/elf/weight.h"

static void read_dynamic_facts(WsElf *elf, const WsElfImage *image)
{
    bool is_pie = false;
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic) {
        char *text = ws_elf_tag_is_string(entry->d_tag) ? elf->strings + entry->d_un.d_val : NULL;
        if (entry->d_tag == DT_NEEDED)
            g_ptr_array_add(elf->needed, text);
        else if (entry->d_tag == DT_SONAME)
            elf->soname = text;
        else if (entry->d_tag == DT_RPATH)
            elf->rpath = text;
        else if (entry->d_tag == DT_RUNPATH)
            elf->runpath = text;
        else if (entry->d_tag == DT_FLAGS_1)
            is_pie = entry->d_un.d_val & DF_1_PIE;
    }
    /* Older linkers leave DF_1_PIE out. An interpreter alone proves nothing: libcap has one. */
    is_pie |= elf->interpreter && !elf->soname && ws_elf_find_tag(image, DT_DEBUG);
    elf->is_program = elf->type == ET_EXEC || (elf->type == ET_DYN && is_pie);
}

/* Returns, for each version index, a symbol with just the version and file filled in. */
static GArray *read_versions(WsElf *elf, const WsElfImage *image)
{
    GArray *by_index = ws_array_new(sizeof(WsElfSymbol), NULL);
    for (guint is_need = 0; is_need < 2; is_need++) {
        const GArray *versions = is_need ? image->version_needs : image->version_definitions;
        WS_EACH_IN_ARRAY (const WsElfVersion, version, versions) {
            char *name = elf->strings + version->name;
            const char *file = is_need ? elf->strings + version->file : NULL;
            WsElfVersionNeed need = {file, name, version->flags & VER_FLG_WEAK};
            if (is_need)
                g_array_append_val(elf->version_needs, need);
            else if (version->flags & VER_FLG_BASE)
                continue; /* the file's own name */
            else
                g_ptr_array_add(elf->versions, name);
            guint index = version->index & ~WS_ELF_VERSION_HIDDEN;
            g_array_set_size(by_index, MAX(by_index->len, index + 1));
            g_array_index(by_index, WsElfSymbol, index) =
                (WsElfSymbol){.version = name, .file = file};
        }
    }
    return by_index;
}

static bool read_symbol_facts(WsElf *elf, const WsElfImage *image, GError **error)
{
    g_autoptr(GHashTable) copied = g_hash_table_new(NULL, NULL);
    if (elf->is_program && !ws_elf_find_copied_symbols(image, copied, error))
        return false;
    g_autoptr(GArray) by_index = read_versions(elf, image);
    WS_EACH_IN_ARRAY (const Elf64_Sym, raw, image->symbols) {
        guint binding = ELF64_ST_BIND(raw->st_info);
        if (binding == STB_LOCAL || raw->st_name == 0)
            continue;
        guint version = image->symbol_versions->len
                            ? g_array_index(image->symbol_versions, guint16, raw_index)
                            : VER_NDX_GLOBAL;
        guint index = version & ~WS_ELF_VERSION_HIDDEN;
        WsElfSymbol symbol = {0};
        if (index > VER_NDX_GLOBAL && index < by_index->len)
            symbol = g_array_index(by_index, WsElfSymbol, index);
        symbol.name = elf->strings + raw->st_name;
        symbol.is_weak = binding == STB_WEAK;
        symbol.is_hidden = version & WS_ELF_VERSION_HIDDEN;
        g_array_append_val(raw->st_shndx == SHN_UNDEF ? elf->imports : elf->exports, symbol);
        if (g_hash_table_contains(copied, GUINT_TO_POINTER(raw_index)))
            g_array_append_val(elf->imports, symbol);
    }
    return true;
}

static bool read_section_facts(WsElf *elf, const WsElfImage *image, GError **error)
{
    const Elf64_Shdr *sections = (const Elf64_Shdr *)image->sections->data;
    guint64 file_size = ws_content_size(image->content);
    guint names_index = image->header.e_shstrndx;
    if (names_index == SHN_XINDEX && image->sections->len > 0)
        names_index = sections[0].sh_link;
    if (names_index >= image->sections->len ||
        !ws_elf_section_is_in_file(&sections[names_index], file_size))
        return true;
    const Elf64_Shdr *names = &sections[names_index];
    elf->section_names = ws_elf_read_bytes(image->content, names->sh_offset, names->sh_size, error);
    elf->weight += names->sh_size;
    for (guint i = 1; elf->section_names && i < image->sections->len; i++) {
        const Elf64_Shdr *raw = &sections[i];
        bool in_file = ws_elf_section_is_in_file(raw, file_size);
        WsElfSection section = {
            .name = elf->section_names + MIN(raw->sh_name, names->sh_size),
            .type = raw->sh_type,
            .flags = raw->sh_flags,
            .address = raw->sh_addr,
            .offset = in_file ? raw->sh_offset : 0,
            .size = in_file ? raw->sh_size : 0,
        };
        g_array_append_val(elf->sections, section);
    }
    return elf->section_names != NULL;
}

static bool read_interpreter(WsElf *elf, const WsElfImage *image, GError **error)
{
    const Elf64_Phdr *segment = ws_elf_find_segment(image, PT_INTERP);
    if (!segment || !elf->is_dynamic)
        return true;
    elf->interpreter =
        ws_elf_read_bytes(image->content, segment->p_offset, segment->p_filesz, error);
    elf->weight += segment->p_filesz;
    return elf->interpreter != NULL;
}

WsElf *ws_elf_from_image(const WsElfImage *image, GError **error)
{
    g_autoptr(WsElf) elf = g_new0(WsElf, 1);
    elf->format = image->format;
    elf->type = image->header.e_type;
    elf->machine = image->header.e_machine;
    elf->machine_flags = image->header.e_flags;
    elf->os_abi = image->header.e_ident[EI_OSABI];
    elf->is_dynamic = image->strings != NULL;
    elf->strings = g_memdup2(image->strings, image->tables[WS_ELF_STRINGS].size + 1);
    elf->weight = image->tables[WS_ELF_STRINGS].size;
    elf->needed = g_ptr_array_new();
    elf->version_needs = ws_array_new(sizeof(WsElfVersionNeed), NULL);
    elf->versions = g_ptr_array_new();
    elf->imports = ws_array_new(sizeof(WsElfSymbol), NULL);
    elf->exports = ws_array_new(sizeof(WsElfSymbol), NULL);
    elf->segments = g_array_copy(image->segments);
    elf->sections = ws_array_new(sizeof(WsElfSection), NULL);
    if (!read_interpreter(elf, image, error) || !read_section_facts(elf, image, error) ||
        !ws_elf_read_x86_isa_level(image, &elf->x86_isa_level, error) ||
        !ws_elf_detect_payload(image, &elf->has_payload, error))
        return NULL;
    read_dynamic_facts(elf, image);
    return read_symbol_facts(elf, image, error) && ws_elf_weigh(elf, image, error)
               ? g_steal_pointer(&elf)
               : NULL;
}

WsElf *ws_elf_read(WsContent *content, GError **error)
{
    g_autoptr(WsElfImage) image = ws_elf_image_read(content, error);
    return image ? ws_elf_from_image(image, error) : NULL;
}

void ws_elf_free(WsElf *elf)
{
    if (!elf)
        return;
    g_free(elf->interpreter);
    g_ptr_array_unref(elf->needed);
    g_array_unref(elf->version_needs);
    g_ptr_array_unref(elf->versions);
    g_array_unref(elf->imports);
    g_array_unref(elf->exports);
    g_array_unref(elf->segments);
    g_array_unref(elf->sections);
    g_free(elf->strings);
    g_free(elf->section_names);
    g_clear_pointer(&elf->export_names, g_hash_table_unref);
    g_clear_pointer(&elf->versioned_exports, g_hash_table_unref);
    g_free(elf);
}

/* What the exports of one name answer, besides a need for the very version of one of them. */
enum {
    ANSWERS_NO_VERSION = 1,
    ANSWERS_ANY_VERSION = 2,
};

static guint hash_versioned(const void *pointer)
{
    const WsElfSymbol *symbol = pointer;
    return 31 * ws_hash_text(symbol->name) + ws_hash_text(symbol->version);
}

static gboolean are_same_versioned(const void *first, const void *second)
{
    const WsElfSymbol *a = first;
    const WsElfSymbol *b = second;
    return g_str_equal(a->name, b->name) && g_str_equal(a->version, b->version);
}

static guint find_answers(const WsElf *elf, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(elf->export_names, name));
}

static void index_exports(WsElf *elf)
{
    elf->export_names = g_hash_table_new(ws_hash_text, g_str_equal);
    elf->versioned_exports = g_hash_table_new(hash_versioned, are_same_versioned);
    WS_EACH_IN_ARRAY (WsElfSymbol, symbol, elf->exports) {
        if (symbol->version)
            g_hash_table_add(elf->versioned_exports, symbol);
        if (symbol->is_hidden)
            continue;
        guint answers = ANSWERS_NO_VERSION |
                        (symbol->version ? find_answers(elf, symbol->name) : ANSWERS_ANY_VERSION);
        g_hash_table_insert(elf->export_names, (char *)symbol->name, GUINT_TO_POINTER(answers));
    }
}

bool ws_elf_provides(WsElf *elf, const char *name, const char *version)
{
    if (!elf->export_names)
        index_exports(elf);
    if (!version)
        return find_answers(elf, name) & ANSWERS_NO_VERSION;
    return g_hash_table_contains(elf->versioned_exports, &(WsElfSymbol){name, version}) ||
           find_answers(elf, name) & ANSWERS_ANY_VERSION;
}

bool ws_elf_imports(const WsElf *elf, const char *name)
{
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, elf->imports)
        if (g_str_equal(symbol->name, name))
            return true;
    return false;
}

const char *ws_elf_search_path(const WsElf *elf)
{
    return elf->runpath ? elf->runpath : elf->rpath ? elf->rpath : "";
}

const WsElfSection *ws_elf_section(const WsElf *elf, const char *name)
{
    WS_EACH_IN_ARRAY (const WsElfSection, section, elf->sections)
        if (g_str_equal(section->name, name))
            return section;
    return NULL;
}

guint64 ws_elf_debug_bytes(const WsElf *elf)
{
    guint64 total = 0;
    WS_EACH_IN_ARRAY (const WsElfSection, section, elf->sections)
        if (!(section->flags & SHF_ALLOC) && (g_str_has_prefix(section->name, ".debug_") ||
                                              g_str_has_prefix(section->name, ".zdebug_")))
            total += section->size;
    return total;
}

guint64 ws_elf_mapped_span(const WsElf *elf)
{
    guint64 lowest = G_MAXUINT64;
    guint64 highest = 0;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, elf->segments) {
        if (segment->p_type == PT_LOAD) {
            lowest = MIN(lowest, segment->p_vaddr);
            highest = MAX(highest, segment->p_vaddr + segment->p_memsz);
        }
    }
    return highest > lowest ? highest - lowest : 0;
}

const Elf64_Phdr *ws_elf_misaligned_segment(const WsElf *elf, guint64 page_size)
{
    /* glibc before 2.35 wants congruence modulo p_align; since then, only modulo the page. */
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, elf->segments)
        if (segment->p_type == PT_LOAD &&
            (segment->p_align % page_size != 0 ||
             (segment->p_vaddr - segment->p_offset) % MAX(segment->p_align, page_size) != 0))
            return segment;
    return NULL;
}

bool ws_elf_needs_executable_stack(const WsElf *elf, bool by_default)
{
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, elf->segments)
        if (segment->p_type == PT_GNU_STACK)
            return segment->p_flags & PF_X;
    return by_default;
}
