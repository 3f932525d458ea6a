#include "binary/elf/facts.h"

#include "base/list.h"
#include "base/path.h"
#include "binary/elf/notes.h"
#include "binary/elf/payload.h"
#include "binary/elf/relocations.h"
#include "binary/elf/weight.h"

#include <inttypes.h>
#include <string.h>

#define MACHINE_LOONGARCH 258 /* older <elf.h> lacks it */

static const struct {
    const char *arch;
    guint16 machine;
    WsElfFormat format;
    bool stack_is_executable; /* for a file without PT_GNU_STACK */
} machines[] = {
    {"x86_64", EM_X86_64, {true, false}, true},
    {"i686", EM_386, {false, false}, true},
    {"aarch64", EM_AARCH64, {true, false}, false},
    {"armv7l", EM_ARM, {false, false}, true},
    {"ppc64le", EM_PPC64, {true, false}, false},
    {"ppc64", EM_PPC64, {true, true}, false},
    {"s390x", EM_S390, {true, true}, true},
    {"riscv64", EM_RISCV, {true, false}, false},
    {"loongarch64", MACHINE_LOONGARCH, {true, false}, false},
};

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
    binary->declares_stack = stack != NULL;
    binary->needs_executable_stack = stack && stack->p_flags & PF_X;
    if ((system != ELFOSABI_NONE && system != ELFOSABI_GNU) || !has_usual_abi(image, binary->libc))
        return;
    for (guint i = 0; i < G_N_ELEMENTS(machines); i++) {
        if (machines[i].machine == image->header.e_machine &&
            machines[i].format.is_64 == image->format.is_64 &&
            machines[i].format.big_endian == image->format.big_endian) {
            binary->arch = ws_arch_by_name(machines[i].arch);
            binary->needs_executable_stack |= !stack && machines[i].stack_is_executable;
        }
    }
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
    g_autoptr(GHashTable) copied = g_hash_table_new(NULL, NULL);
    if (binary->kind == WS_BINARY_PROGRAM && !ws_elf_find_copied_symbols(image, copied, error))
        return false;
    g_autoptr(GArray) by_index = read_versions(binary, image, strings);
    WS_EACH_IN_ARRAY (const Elf64_Sym, raw, image->symbols) {
        guint binding = ELF64_ST_BIND(raw->st_info);
        if (binding == STB_LOCAL || raw->st_name == 0)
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
        g_array_append_val(raw->st_shndx == SHN_UNDEF ? binary->imports : binary->exports, symbol);
        if (g_hash_table_contains(copied, GUINT_TO_POINTER(raw_index)))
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
                             raw->sh_flags & SHF_ALLOC};
        g_array_append_val(binary->sections, section);
        binary->has_symbol_table |= raw->sh_type == SHT_SYMTAB;
        if (g_str_equal(section.name, ".text")) {
            binary->code_bytes += section.size;
            binary->is_debug_file = raw->sh_type == SHT_NOBITS;
        }
        if (!section.is_mapped &&
            (strncmp(section.name, ".debug_", 7) == 0 || strncmp(section.name, ".zdebug_", 8) == 0))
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
    binary->weight += segment->p_filesz;
    return binary->interpreter != NULL;
}

WsBinary *ws_elf_describe(const WsElfImage *image, GError **error)
{
    g_autoptr(WsBinary) binary = ws_binary_new();
    guint64 strings_size = image->tables[WS_ELF_STRINGS].size;
    char *strings = keep(binary, g_memdup2(image->strings, strings_size + 1));
    binary->is_dynamic = strings != NULL;
    binary->weight = strings_size + image->section_names_size;
    if (!read_interpreter(binary, image, error) ||
        !ws_elf_read_x86_isa_level(image, &binary->x86_isa_level, error) ||
        !ws_elf_detect_payload(image, &binary->has_payload, error))
        return NULL;
    read_dynamic(binary, image, strings);
    read_sections(binary, image);
    read_segments(binary, image);
    if (!read_symbols(binary, image, strings, error) || !ws_elf_weigh(binary, image, error))
        return NULL;
    binary->libc = find_libc(binary);
    if (binary->libc != WS_LIBC_MUSL)
        read_filters(binary, image, strings);
    read_machine(binary, image);
    return g_steal_pointer(&binary);
}

GArray *ws_elf_find_constants(const WsElfImage *image)
{
    GArray *ranges = ws_array_new(sizeof(WsExtent), NULL);
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections) {
        const char *name = ws_elf_section_name(image, section);
        WsExtent bytes = ws_elf_section_bytes(image, section);
        if (g_str_has_prefix(name, ".rodata") || g_str_equal(name, ".lrodata"))
            g_array_append_val(ranges, bytes);
    }
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        WsExtent bytes = {segment->p_offset, segment->p_filesz};
        if (image->section_names_size == 0 && segment->p_type == PT_LOAD &&
            !(segment->p_flags & PF_W))
            g_array_append_val(ranges, bytes);
    }
    return ranges;
}
