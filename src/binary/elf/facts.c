/* Interprets an ELF image as the facts that every format has. */
#include "binary/elf/elf.h"

#include <inttypes.h>

typedef struct {
    const char *arch;
    guint16 number;
    WsElfFormat format;
    bool stack_is_executable; /* for a file without PT_GNU_STACK */
} Machine;

static const Machine machines[] = {
    {"x86_64", EM_X86_64, {true, false}, true},
    {"i686", EM_386, {false, false}, true},
    {"aarch64", EM_AARCH64, {true, false}, false},
    {"armv7l", EM_ARM, {false, false}, true},
    {"ppc64le", EM_PPC64, {true, false}, false},
    {"ppc64", EM_PPC64, {true, true}, false},
    {"s390x", EM_S390, {true, true}, true},
    {"riscv64", EM_RISCV, {true, false}, false},
    {"loongarch64", WS_ELF_LOONGARCH, {true, false}, false},
};

static const Machine *find_machine(const WsElfImage *image)
{
    for (guint i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].number == image->header.e_machine &&
            machines[i].format.is_64 == image->format.is_64 &&
            machines[i].format.big_endian == image->format.big_endian)
            return &machines[i];
    return NULL;
}

/* Takes `bytes`, and lends them for as long as the binary lives. */
static char *keep(WsBinary *binary, char *bytes)
{
    g_ptr_array_add(binary->storage, bytes);
    return bytes;
}

static WsLibc find_libc(const WsBinary *binary)
{
    if (binary->interpreter)
        return g_str_has_prefix(ws_path_base(binary->interpreter), "ld-musl-") ? WS_LIBC_MUSL
                                                                               : WS_LIBC_GLIBC;
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs)
        if (g_str_has_prefix(need->version, "GLIBC_2.") &&
            !g_str_has_prefix(need->file, "libgcc_s"))
            return WS_LIBC_GLIBC;
    WS_EACH (const char, name, binary->needed) {
        if (g_str_equal(name, "libc.so.6"))
            return WS_LIBC_GLIBC;
        if (g_str_equal(name, "libc.so") || g_str_has_prefix(name, "libc.musl-"))
            return WS_LIBC_MUSL;
    }
    return WS_LIBC_UNKNOWN;
}

/* As glibc's loader decides it. A file that names no ABI passes: mold and Go do not mark theirs as
 * hard-float on ARM, and mold sets no flag on LoongArch. */
static bool has_usual_abi(const WsElfImage *image, WsLibc libc)
{
    guint32 flags = image->header.e_flags;
    switch (image->header.e_machine) {
    case EM_ARM:
        return EF_ARM_EABI_VERSION(flags) == EF_ARM_EABI_VER5 && !(flags & EF_ARM_ABI_FLOAT_SOFT);
    case EM_PPC64: {
        bool is_elf_v1 = image->format.big_endian && libc != WS_LIBC_MUSL;
        return (flags & EF_PPC64_ABI) != (is_elf_v1 ? 2U : 1U);
    }
    case EM_RISCV:
        return (flags & EF_RISCV_FLOAT_ABI) == EF_RISCV_FLOAT_ABI_DOUBLE;
    default:
        return true;
    }
}

static void read_machine(WsBinary *binary, const WsElfImage *image)
{
    guint8 system = image->header.e_ident[EI_OSABI];
    const Elf64_Phdr *stack = ws_elf_find_segment(image, PT_GNU_STACK);
    const Machine *machine = find_machine(image);
    binary->declares_stack = stack != NULL;
    binary->needs_executable_stack =
        stack ? stack->p_flags & PF_X : machine && machine->stack_is_executable;
    binary->x86_isa_level = ws_elf_read_x86_isa_level(image);
    if (machine && (system == ELFOSABI_NONE || system == ELFOSABI_GNU) &&
        has_usual_abi(image, binary->libc))
        binary->arch = ws_arch_by_name(machine->arch);
}

static void read_build_id(WsBinary *binary, const WsElfImage *image)
{
    g_autoptr(GBytes) id = ws_elf_read_build_id(image);
    gsize size = id ? g_bytes_get_size(id) : 0;
    if (size >= 2 && size <= WS_MAX_DIGEST_BYTES)
        binary->build_id = keep(binary, ws_digest_hex(g_bytes_get_data(id, NULL), size));
}

static void read_dynamic(WsBinary *binary, const WsElfImage *image, char *strings)
{
    bool is_pie = false;
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic) {
        char *text = ws_elf_tag_is_string(entry->d_tag) ? strings + entry->d_un.d_val : NULL;
        if (entry->d_tag == DT_NEEDED)
            g_ptr_array_add(binary->needed, text);
        else if (entry->d_tag == DT_SONAME)
            binary->soname = text;
        else if (entry->d_tag == DT_RPATH)
            binary->rpath = text;
        else if (entry->d_tag == DT_RUNPATH)
            binary->runpath = text;
        else if (entry->d_tag == DT_FLAGS_1)
            is_pie = entry->d_un.d_val & DF_1_PIE;
    }
    /* Older linkers leave DF_1_PIE out. An interpreter alone proves nothing: libcap has one. */
    is_pie |= binary->interpreter && !binary->soname && ws_elf_find_tag(image, DT_DEBUG);
    guint16 type = image->header.e_type;
    binary->kind = type == ET_EXEC || (type == ET_DYN && is_pie) ? WS_BINARY_PROGRAM
                   : type == ET_DYN                              ? WS_BINARY_LIBRARY
                   : type == ET_REL                              ? WS_BINARY_OBJECT
                                                                 : WS_BINARY_OTHER;
}

/* glibc loads the library that a filter stands for, and musl ignores the tags. */
static void read_filters(WsBinary *binary, const WsElfImage *image, char *strings)
{
    gint position = 0;
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic) {
        if (entry->d_tag == DT_FILTER)
            g_ptr_array_insert(binary->needed, position, strings + entry->d_un.d_val);
        else if (entry->d_tag == DT_AUXILIARY)
            g_ptr_array_add(binary->optional, strings + entry->d_un.d_val);
        position += entry->d_tag == DT_NEEDED || entry->d_tag == DT_FILTER;
    }
}

/* Returns, for each version index, a symbol with just the version and file filled in. */
static GArray *read_versions(WsBinary *binary, const WsElfImage *image, char *strings)
{
    GArray *by_index = ws_array_new(sizeof(WsSymbol), NULL);
    for (guint is_need = 0; is_need < 2; is_need++) {
        const GArray *versions = is_need ? image->version_needs : image->version_definitions;
        WS_EACH_IN_ARRAY (const WsElfVersion, version, versions) {
            char *name = strings + version->name;
            const char *file = is_need ? strings + version->file : NULL;
            WsVersionNeed need = {file, name, version->flags & VER_FLG_WEAK};
            if (is_need)
                g_array_append_val(binary->version_needs, need);
            else if (version->flags & VER_FLG_BASE)
                continue; /* the file's own name */
            else
                g_ptr_array_add(binary->versions, name);
            guint index = version->index & ~WS_ELF_VERSION_HIDDEN;
            g_array_set_size(by_index, MAX(by_index->len, index + 1));
            g_array_index(by_index, WsSymbol, index) = (WsSymbol){.version = name, .file = file};
        }
    }
    return by_index;
}

static bool read_symbols(WsBinary *binary, const WsElfImage *image, char *strings, GError **error)
{
    g_autofree guint8 *uses = g_malloc0(image->symbols->len + 1);
    if (!ws_elf_read_demands(image, binary, uses, error))
        return false;
    g_autoptr(GArray) by_index = read_versions(binary, image, strings);
    binary->libc = find_libc(binary);
    WS_EACH_IN_ARRAY (const Elf64_Sym, raw, image->symbols) {
        guint binding = ELF64_ST_BIND(raw->st_info);
        bool is_unseen = binary->libc == WS_LIBC_MUSL && raw->st_shndx != SHN_UNDEF &&
                         ELF64_ST_TYPE(raw->st_info) == STT_GNU_IFUNC; /* musl's lookup skips it */
        if (binding == STB_LOCAL || raw->st_name == 0 || is_unseen)
            continue;
        guint version = image->symbol_versions->len
                            ? g_array_index(image->symbol_versions, guint16, raw_index)
                            : VER_NDX_GLOBAL;
        guint index = version & ~WS_ELF_VERSION_HIDDEN;
        WsSymbol symbol = {0};
        if (index > VER_NDX_GLOBAL && index < by_index->len)
            symbol = g_array_index(by_index, WsSymbol, index);
        symbol.name = strings + raw->st_name;
        symbol.is_weak = binding == STB_WEAK;
        symbol.is_hidden = version & WS_ELF_VERSION_HIDDEN;
        symbol.is_initial_exec = uses[raw_index] & WS_ELF_USE_INITIAL_EXEC;
        symbol.is_unused = uses[raw_index] == 0;
        symbol.is_lazy = uses[raw_index] == WS_ELF_USE_AT_CALL;
        g_array_append_val(raw->st_shndx == SHN_UNDEF ? binary->imports : binary->exports, symbol);
        if (binary->kind == WS_BINARY_PROGRAM && (uses[raw_index] & WS_ELF_USE_COPY))
            g_array_append_val(binary->imports, symbol);
    }
    return true;
}

static void read_sections(WsBinary *binary, const WsElfImage *image)
{
    guint64 size = image->section_names_size;
    const char *names = keep(binary, g_memdup2(image->section_names, size + 1));
    for (guint i = 1; size > 0 && i < image->sections->len; i++) {
        const Elf64_Shdr *raw = &g_array_index(image->sections, Elf64_Shdr, i);
        WsExtent bytes = ws_elf_section_bytes(image, raw);
        WsSection section = {names + MIN(raw->sh_name, size), bytes.offset, bytes.size,
                             raw->sh_flags & SHF_ALLOC, raw->sh_flags & SHF_EXECINSTR};
        g_array_append_val(binary->sections, section);
        binary->build_bytes += ws_elf_section_is_of_build(image, raw) ? raw->sh_size : 0;
        binary->has_symbol_table |= raw->sh_type == SHT_SYMTAB;
        if (g_str_equal(section.name, ".text")) {
            binary->code_bytes += section.size;
            binary->is_debug_file = raw->sh_type == SHT_NOBITS;
        }
        if (!section.is_mapped && (g_str_has_prefix(section.name, ".debug_") ||
                                   g_str_has_prefix(section.name, ".zdebug_")))
            binary->debug_bytes += section.size;
    }
}

/* glibc before 2.35 wants congruence modulo p_align; since then, only modulo the page. */
static guint64 largest_page_of(const Elf64_Phdr *segment)
{
    guint64 distance = segment->p_vaddr - segment->p_offset;
    guint64 bits = segment->p_align | distance | G_GUINT64_CONSTANT(1) << 63;
    return distance % MAX(segment->p_align, 1) == 0 ? bits & -bits : 0;
}

static void read_segments(WsBinary *binary, const WsElfImage *image)
{
    guint64 lowest = G_MAXUINT64;
    guint64 highest = 0;
    const Elf64_Phdr *limiting = NULL;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        if (segment->p_type != PT_LOAD)
            continue;
        lowest = MIN(lowest, segment->p_vaddr);
        highest = MAX(highest, segment->p_vaddr + segment->p_memsz);
        if (!limiting || largest_page_of(segment) < largest_page_of(limiting))
            limiting = segment;
    }
    binary->mapped_span = highest > lowest ? highest - lowest : 0;
    binary->largest_page = limiting ? largest_page_of(limiting) : G_MAXUINT64;
    if (limiting)
        binary->limiting_segment =
            keep(binary, g_strdup_printf("a LOAD segment has offset %#" PRIx64 ", address %#" PRIx64
                                         " and alignment %#" PRIx64,
                                         limiting->p_offset, limiting->p_vaddr, limiting->p_align));
}

static bool read_interpreter(WsBinary *binary, const WsElfImage *image, GError **error)
{
    const Elf64_Phdr *segment = ws_elf_find_segment(image, PT_INTERP);
    if (!segment || !binary->is_dynamic)
        return true;
    binary->interpreter = keep(
        binary, ws_elf_read_bytes(image->content, segment->p_offset, segment->p_filesz, error));
    return binary->interpreter != NULL;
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
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections) {
        WsExtent bytes = ws_elf_section_bytes(image, section);
        end = MAX(end, bytes.offset + bytes.size);
    }
    return end;
}

/* Self-contained programs (Deno, Bun, PyInstaller) append an archive to a runtime and find it from
 * the end of the file. Trailing zeros are no such thing. */
static bool detect_payload(WsBinary *binary, const WsElfImage *image, GError **error)
{
    static const guint8 zeros[4096];
    guint8 bytes[sizeof zeros];
    guint64 size = ws_content_size(image->content);
    for (guint64 at = accounted_size(image); at < size && !binary->has_payload;
         at += sizeof bytes) {
        gsize count = MIN(size - at, sizeof bytes);
        if (!ws_content_read(image->content, at, bytes, count, error))
            return false;
        binary->has_payload = memcmp(bytes, zeros, count) != 0;
    }
    return true;
}

static bool require_short(WsBinary *binary, const char *text, bool is_path, GError **error)
{
    guint64 limit = is_path ? WS_MAX_SEARCH_PATH_BYTES : WS_MAX_BINARY_NAME_BYTES;
    guint64 length = text ? strlen(text) : 0;
    binary->weight += length;
    if (!ws_require_size(is_path ? "its search path" : "the name of a library or version in it",
                         length, limit, error))
        return false;
    guint entries = 1;
    for (guint64 i = 0; is_path && i < length; i++)
        entries += text[i] == ':' || text[i] == '\n';
    return entries <= WS_MAX_BINARY_LIST_ITEMS ||
           ws_fail(error, WS_ERROR_LIMIT, "its search path has %s entries, and the limit is %s",
                   ws_count_text(entries).text, ws_count_text(WS_MAX_BINARY_LIST_ITEMS).text);
}

static bool require_short_names(WsBinary *binary, const WsElfImage *image, GError **error)
{
    bool ok = require_short(binary, binary->interpreter, false, error);
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic)
        if (ok && ws_elf_tag_is_string(entry->d_tag))
            ok = require_short(binary, image->strings + entry->d_un.d_val,
                               entry->d_tag == DT_RPATH || entry->d_tag == DT_RUNPATH, error);
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs)
        ok = ok && require_short(binary, need->file, false, error) &&
             require_short(binary, need->version, false, error);
    WS_EACH (const char, version, binary->versions)
        ok = ok && require_short(binary, version, false, error);
    return ok;
}

/* Names, sections and segments may overlap, so a small file could make each pass over them take
 * hours. */
static bool require_little_overlap(WsBinary *binary, const WsElfImage *image, GError **error)
{
    guint64 most = WS_MAX_BINARY_OVERLAP * ws_content_size(image->content);
    guint64 names = binary->weight;
    guint64 sections = 0;
    guint64 segments = 0;
    for (guint i = 0; i < 2; i++)
        WS_EACH_IN_ARRAY (const WsSymbol, symbol, (i ? binary->imports : binary->exports))
            if (names <= most)
                names += strlen(symbol->name) + (symbol->version ? strlen(symbol->version) : 0) +
                         (symbol->file ? strlen(symbol->file) : 0);
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections) {
        names += names <= most ? strlen(ws_elf_section_name(image, section)) : 0;
        sections += ws_elf_section_bytes(image, section).size;
    }
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments)
        segments += segment->p_type == PT_LOAD ? segment->p_filesz : 0;
    binary->weight = MAX(names, image->tables[WS_ELF_STRINGS].size + image->section_names_size) +
                     sizeof(WsSymbol) * (binary->imports->len + binary->exports->len +
                                         binary->version_needs->len + image->dynamic->len) +
                     sizeof(WsSection) * image->sections->len;
    const char *what = names > most ? "names" : sections > most ? "sections" : "segments";
    return MAX(names, MAX(sections, segments)) <= most ||
           ws_fail(error, WS_ERROR_LIMIT,
                   "its %s overlap, and add up to more than %d times its size, which is the limit",
                   what, WS_MAX_BINARY_OVERLAP);
}

WsBinary *ws_elf_describe(const WsElfImage *image, GError **error)
{
    g_autoptr(WsBinary) binary = ws_binary_new();
    char *strings = keep(binary, g_memdup2(image->strings, image->tables[WS_ELF_STRINGS].size + 1));
    binary->is_dynamic = strings != NULL;
    if (!read_interpreter(binary, image, error) || !detect_payload(binary, image, error))
        return NULL;
    read_dynamic(binary, image, strings);
    if (!read_symbols(binary, image, strings, error) ||
        !require_short_names(binary, image, error) || !require_little_overlap(binary, image, error))
        return NULL;
    read_sections(binary, image);
    read_segments(binary, image);
    if (binary->libc != WS_LIBC_MUSL)
        read_filters(binary, image, strings);
    read_machine(binary, image);
    read_build_id(binary, image);
    return g_steal_pointer(&binary);
}
