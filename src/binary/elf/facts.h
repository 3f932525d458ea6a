/* What the rest of wheelseal knows of an ELF file. It holds no reference to the file's bytes. */
#pragma once

#include "binary/elf/image.h"

typedef struct {
    const char *name;
    const char *version; /* NULL if it has none */
    const char *file;    /* of an import: the library that its version is needed from */
    bool is_weak;
    bool is_hidden; /* of an export: not the default version, so only found by its version */
} WsElfSymbol;

typedef struct {
    const char *file;
    const char *version;
    bool is_weak;
} WsElfVersionNeed;

typedef struct {
    const char *name;
    guint32 type;
    guint64 flags;
    guint64 address;
    guint64 offset;
    guint64 size; /* in the file, so 0 for .bss */
} WsElfSection;

typedef struct {
    WsElfFormat format;
    guint16 type;
    guint16 machine;
    guint32 machine_flags;
    guint8 os_abi;
    bool is_dynamic;
    bool is_program;     /* cannot be loaded as a library */
    bool has_payload;    /* bytes after the last that a header accounts for */
    guint x86_isa_level; /* 2 to 4 if a note says that it needs x86-64-v2 to v4; else 0 */
    char *interpreter;   /* NULL if there is none; so for the next three */
    const char *soname;
    const char *rpath;
    const char *runpath;
    GPtrArray *needed;     /* const char */
    GArray *version_needs; /* WsElfVersionNeed */
    GPtrArray *versions;   /* const char: those that it defines */
    GArray *imports;       /* WsElfSymbol; a variable that a program copies is in both */
    GArray *exports;       /* WsElfSymbol */
    GArray *segments;      /* Elf64_Phdr */
    GArray *sections;      /* WsElfSection, without the null one; empty if it has no table */
    guint64 weight; /* in bytes: about what it takes to keep these facts, or to go over them */

    /* private */
    char *strings;
    char *section_names;
    GHashTable *export_names;
    GHashTable *versioned_exports;
} WsElf;

WsElf *ws_elf_from_image(const WsElfImage *image, GError **error);
WsElf *ws_elf_read(WsContent *content, GError **error);
void ws_elf_free(WsElf *elf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsElf, ws_elf_free)

/* Would the loader bind `name`, at `version` (which may be NULL), to this file? The first call
 * builds an index, so it is for one thread at a time. */
bool ws_elf_provides(WsElf *elf, const char *name, const char *version);

bool ws_elf_imports(const WsElf *elf, const char *name);

/* The search path that the loader heeds: RUNPATH, else RPATH, else "". */
const char *ws_elf_search_path(const WsElf *elf);

const WsElfSection *ws_elf_section(const WsElf *elf, const char *name);
guint64 ws_elf_debug_bytes(const WsElf *elf);

/* How far a signed 32-bit relocation reaches. */
#define WS_ELF_REACH_BYTES (G_GUINT64_CONSTANT(1) << 31)

/* From the lowest mapped address to the highest. */
guint64 ws_elf_mapped_span(const WsElf *elf);

/* The first LOAD segment that cannot be mapped with pages of this size, or NULL. */
const Elf64_Phdr *ws_elf_misaligned_segment(const WsElf *elf, guint64 page_size);

/* `by_default` is what the absence of PT_GNU_STACK means on its machine. */
bool ws_elf_needs_executable_stack(const WsElf *elf, bool by_default);
