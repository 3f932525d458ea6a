/* An ELF file's headers and loader tables, decoded but not interpreted. The tables are found as the
 * loader finds them, through the program headers; section headers are optional. */
#pragma once

#include "binary/binary.h"
#include "binary/elf/codec.h"

/* An older <elf.h> lacks these two. */
#define WS_ELF_LOONGARCH 258
#define WS_ELF_PT_GNU_PROPERTY 0x6474e553

#define WS_ELF_VERSION_HIDDEN 0x8000U
#define WS_ELF_VERSION_RECORD_BYTES 16 /* a Verneed or a Vernaux, in either class */

typedef enum {
    WS_ELF_STRINGS,
    WS_ELF_SYMBOLS,
    WS_ELF_HASH,
    WS_ELF_GNU_HASH,
    WS_ELF_SYMBOL_VERSIONS,
    WS_ELF_VERSION_DEFINITIONS,
    WS_ELF_VERSION_NEEDS,
    WS_ELF_TABLE_COUNT,
} WsElfTable;

/* The dynamic tag that points at each table. */
extern const gint64 ws_elf_table_tags[WS_ELF_TABLE_COUNT];

/* A version that is needed or defined. */
typedef struct {
    guint32 name; /* in the strings */
    guint32 file; /* likewise, for a need */
    guint32 hash;
    guint16 flags;
    guint16 index; /* as symbol_versions refers to it */
} WsElfVersion;

typedef struct {
    WsContent *content;
    WsElfFormat format;
    Elf64_Ehdr header;
    GArray *segments; /* Elf64_Phdr */
    GArray *sections; /* Elf64_Shdr; empty if the table is absent or cut off */
    char *section_names;
    guint64 section_names_size;
    GArray *dynamic;                     /* Elf64_Dyn, up to but without DT_NULL */
    WsExtent tables[WS_ELF_TABLE_COUNT]; /* empty where absent */
    char *strings;               /* with a NUL after them; every offset below has been checked */
    GArray *symbols;             /* Elf64_Sym */
    GArray *symbol_versions;     /* guint16; one for each symbol, or none */
    GArray *version_needs;       /* WsElfVersion */
    GArray *version_definitions; /* WsElfVersion */
} WsElfImage;

/* parse.c */
WsElfImage *ws_elf_image_read(WsContent *content, GError **error);

void ws_elf_image_free(WsElfImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsElfImage, ws_elf_image_free)

/* Each lends the first match, or NULL. */
Elf64_Phdr *ws_elf_find_segment(const WsElfImage *image, guint32 type);
Elf64_Shdr *ws_elf_find_section(const WsElfImage *image, guint32 type);
Elf64_Dyn *ws_elf_find_tag(const WsElfImage *image, gint64 tag);

/* The file's bytes from this address to the end of its LOAD segment; empty if there are none. */
WsExtent ws_elf_map_address(const WsElfImage *image, guint64 address);

/* Empty for .bss, and for a section that lies outside the file. */
WsExtent ws_elf_section_bytes(const WsElfImage *image, const Elf64_Shdr *section);

const char *ws_elf_section_name(const WsElfImage *image, const Elf64_Shdr *section);

/* Is it for the loader or for tools, as opposed to code and data? */
bool ws_elf_section_is_metadata(const WsElfImage *image, const Elf64_Shdr *section);

/* Is it loaded, and the same wherever a build is installed? Build ids are left out, too. */
bool ws_elf_section_is_of_build(const WsElfImage *image, const Elf64_Shdr *section);

bool ws_elf_tag_is_dependency(gint64 tag);
bool ws_elf_tag_is_string(gint64 tag);

/* Every offset (guint64) into the dynamic strings. */
GArray *ws_elf_string_references(const WsElfImage *image);

/* A .symtab may be huge, so it is read in batches of Elf64_Sym, each from the front of `rest`. */
WsExtent ws_elf_find_symbols(const WsElfImage *image, const WsContent *content, guint32 type);
GArray *ws_elf_take_symbols(const WsElfImage *image, const WsContent *content, WsExtent *rest,
                            GError **error);

/* parse.c: each relocation of DT_REL, DT_RELA and DT_JMPREL, in the 64-bit form. */
typedef void WsElfRelocationFunc(const Elf64_Rela *relocation, void *data);
bool ws_elf_visit_relocations(const WsElfImage *image, WsElfRelocationFunc *visit, void *data,
                              GError **error);

/* demands.c: fills in the features, the TLS and the constructors, and ORs a WsElfUse into the byte
 * that `uses` has for each symbol. */
typedef enum {
    WS_ELF_USE_COPY = 1, /* a program defines the variable, and the loader fills it in */
    WS_ELF_USE_INITIAL_EXEC = 2,
    WS_ELF_USE_AT_LOAD = 4,
    WS_ELF_USE_AT_CALL = 8, /* or at load, if the one who loads it wishes */
} WsElfUse;
bool ws_elf_read_demands(const WsElfImage *image, WsBinary *binary, guint8 *uses, GError **error);

/* demands.c: the address of the array of constructors, and its size in bytes. */
#define WS_ELF_MOST_CONSTRUCTORS 65536
guint64 ws_elf_find_constructors(const WsElfImage *image, guint64 *size);

/* notes.c. A note that is malformed or cannot be read counts as absent, and as not standard. */
GBytes *ws_elf_read_build_id(const WsElfImage *image);
guint ws_elf_read_x86_isa_level(const WsElfImage *image);

/* Does the segment hold only notes that toolchains write, as opposed to a program's own data? */
bool ws_elf_notes_are_standard(const WsElfImage *image, const Elf64_Phdr *segment);
