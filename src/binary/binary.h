/* What the rest of wheelseal knows of a library or program, whatever its format. It is reference
 * counted, and holds no reference to the file's bytes. */
#pragma once

#include "base/digest.h"
#include "binary/arch.h"

/* How far a signed 32-bit relocation reaches. */
#define WS_REACH_BYTES (G_GUINT64_CONSTANT(1) << 31)

typedef struct {
    const char *name;    /* as in C; "#7" for what a DLL exports under that number */
    const char *version; /* NULL if it has none */
    const char *file;    /* of an import: the library that it or its version must come from */
    bool is_weak;
    bool is_hidden;       /* of an export: not the default version, so only found by its version */
    bool is_initial_exec; /* of an import: a thread-local variable that must be in static TLS */
    bool is_unused;       /* of an import: no relocation refers to it, so it is never looked up */
    bool is_lazy;         /* of an import: a loader may leave it until it is first called */
} WsSymbol;

typedef struct {
    const char *file;
    const char *version;
    bool is_weak;
} WsVersionNeed;

typedef struct {
    guint64 offset;
    guint64 size;
} WsExtent;

typedef struct {
    const char *name;
    guint64 offset;
    guint64 size; /* in the file, so 0 for .bss */
    bool is_mapped;
    bool is_code;
    WsSha256 sha256; /* zero unless digests were asked for */
} WsSection;

typedef struct {
    guint64 address;
    guint64 size;
} WsFunction;

/* Traces of cuDNN and cuBLAS; gpu/vendor.h interprets them. */
typedef struct {
    guint32 strings;     /* a bit for each known string */
    guint32 defines_api; /* a bit for each library */
} WsVendorSigns;

typedef enum {
    WS_BINARY_LIBRARY,
    WS_BINARY_PROGRAM, /* cannot be loaded as a library */
    WS_BINARY_OBJECT,
    WS_BINARY_OTHER,
} WsBinaryKind;

/* What a file asks of the loader, and some loader refuses. */
typedef enum {
    WS_FEATURE_INITIAL_EXEC = 1 << 0, /* its own thread-local variables must be in static TLS */
    WS_FEATURE_IFUNC = 1 << 1,
    WS_FEATURE_SIZE_RELOCATION = 1 << 2,
    WS_FEATURE_RELR = 1 << 3,
    WS_FEATURE_FOREIGN_PACKING = 1 << 4, /* Android's formats of relocations, and CREL */
    WS_FEATURE_REL = 1 << 5,             /* on a machine whose relocations have addends */
    WS_FEATURE_NO_DLOPEN = 1 << 6,
    WS_FEATURE_NO_DEFAULT_FOLDERS = 1 << 7,
    WS_FEATURE_NO_OWN_FOLDER = 1 << 8,    /* Windows is not to seek its imports beside it */
    WS_FEATURE_NO_ADDED_FOLDERS = 1 << 9, /* or in what os.add_dll_directory() has added */
    WS_FEATURE_FLAT_NAMESPACE = 1 << 10,  /* on macOS, none of its imports names a library */
    WS_FEATURE_REEXPORTS = 1 << 11,       /* it offers the exports of another library too */
} WsFeature;

/* Of a fat file, this is one slice. */
typedef struct WsBinary {
    struct WsBinary *next_slice; /* which it owns; or NULL */
    WsOs os;
    WsBinaryKind kind;
    const WsArch *arch; /* NULL for machines and ABIs that wheels are not built for */
    WsLibc libc;
    guint x86_isa_level; /* 2 to 4 if it says that it needs x86-64-v2 to v4; else 0 */
    bool is_dynamic;
    bool has_payload;            /* bytes after the last that a header accounts for */
    bool needs_executable_stack; /* with the machine's default applied */
    bool declares_stack;         /* if not, that default holds */
    bool has_symbol_table;       /* besides the loader's; strip removes it */
    bool is_debug_file;          /* only the debug information of another file */

    guint features; /* WsFeature */
    guint64 tls_bytes, tls_alignment;
    guint64 constructors; /* that run when it is loaded; the compiler's start files add one */
    const char *float_mode_change; /* what one of them makes the process do; or NULL */

    const char *interpreter, *soname, *rpath, *runpath; /* NULL where absent */
    const char *build_id;  /* in hexadecimal; NULL if it has none that a debugger could use */
    GPtrArray *needed;     /* const char: DT_NEEDED, and DT_FILTER unless it is for musl */
    GPtrArray *optional;   /* const char: DT_AUXILIARY, weak or delay-loaded; may be absent */
    GArray *version_needs; /* WsVersionNeed */
    GPtrArray *versions;   /* const char: those that it defines */
    GArray *imports;       /* WsSymbol; a variable that a program copies is in both */
    GArray *exports;       /* WsSymbol */

    /* Only on macOS and Windows, where the names of DLLs are in lower case. */
    GPtrArray *search_folders;          /* const char: each LC_RPATH; `rpath` joins them */
    guint minimum_system;               /* as WS_VERSION_LEVEL(); 0 if it does not say */
    guint sdk;                          /* likewise; on Windows, the version of the linker */
    const char *signature_fault;        /* "has no code signature", if its machine needs one */
    guint first_ordinal, ordinal_count; /* of a DLL's exports */

    GArray *sections;    /* WsSection; empty if it has no table of them */
    guint64 code_bytes;  /* 0 if unknown */
    guint64 build_bytes; /* of all loaded code and data; likewise */
    guint64 debug_bytes;
    guint64 mapped_span;          /* from the lowest mapped address to the highest */
    guint64 largest_page;         /* that it can be loaded with; 0 if none */
    const char *limiting_segment; /* describes the segment that allows no larger page */
    guint64 weight; /* in bytes: about what it takes to keep these facts, or to go over them */

    /* From its code and data, which neither a relink nor strip changes. */
    WsVendorSigns signs;
    GArray *gpu_targets;   /* WsGpuTarget */
    guint64 cpu_features;  /* WsCpuFeatures, of all its instructions; 0 unless asked for */
    GArray *hot_functions; /* WsFunction, by address; NULL unless asked for */

    /* Strings in its read-only data, each once and in the file's order. Empty unless asked for. A
     * linker stores a string as the tail of any that ends with it, so the last word of a message
     * counts, and "/opt/libb.so" or "%s/libb.so" also yields "libb.so". */
    GPtrArray *library_names;  /* "libg.so.1", "$ORIGIN/p/x.so", "/opt/a/libb.so"; no format */
    GPtrArray *paths;          /* absolute, or with "../"; lists are split; no source files */
    bool can_dlopen;           /* it imports that, or a well-known wrapper of it */
    bool builds_library_names; /* it has "lib%s.so" or the like */

    /* private */
    GPtrArray *storage; /* what the strings above point into */
    GHashTable *export_names;
    GHashTable *versioned_exports;
} WsBinary;

/* With empty lists, for a reader to fill in. */
WsBinary *ws_binary_new(void);
WsBinary *ws_binary_ref(WsBinary *binary);
void ws_binary_unref(WsBinary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsBinary, ws_binary_unref)

#define WS_EACH_SLICE(slice, binary) \
    for (WsBinary *slice = (binary); slice; slice = slice->next_slice)

/* Visits the names of its dependencies, and then of those that may be absent. */
#define WS_EACH_LIBRARY(name, binary)                           \
    for (guint name##_list = 0; name##_list < 2; name##_list++) \
        WS_EACH (const char, name, name##_list ? (binary)->optional : (binary)->needed)

/* The slice for this machine, or else the first. `binary` may be NULL. */
WsBinary *ws_binary_slice(WsBinary *binary, const WsArch *arch);

/* Would the loader bind `name`, at `version` (which may be NULL), to this file? The first call
 * builds an index, so it is for one thread at a time unless that was built beforehand. */
bool ws_binary_provides(WsBinary *binary, const char *name, const char *version);
void ws_binary_index_exports(WsBinary *binary);

bool ws_binary_imports(const WsBinary *binary, const char *name);

/* Does it import dlopen, or what Windows has for that? */
bool ws_binary_opens_libraries(const WsBinary *binary);

/* May it find out where its own file lies? Its paths must have been read. */
bool ws_binary_asks_for_its_place(const WsBinary *binary);

/* The search path that the loader heeds: RUNPATH, else RPATH, else "". */
const char *ws_binary_search_path(const WsBinary *binary);

/* Does `after` load with every size of page that `before` does, and that its machine has? */
bool ws_binary_loads_as_widely(const WsBinary *before, const WsBinary *after);

/* Are they one build, perhaps stripped, or with other dependencies, SONAME and search path? The
 * first looks at the facts alone. The second also compares the loaded code, data and relocations;
 * without section headers it wants the same bytes or build id. Unreadable counts as different. */
bool ws_binary_resembles(const WsBinary *a, const WsBinary *b);
bool ws_binary_is_same_build(const WsBinary *a, const WsContent *a_bytes, const WsBinary *b,
                             const WsContent *b_bytes);

/* "_core" for demo/_core.abi3.so and for _core/__init__.so, as its init function spells it. */
char *ws_module_name(const char *path);

/* Does it export the init function that this file name calls for? The second also wants the name to
 * end as a module's does on its system. */
bool ws_binary_has_init_function(const WsBinary *binary, const char *path);
bool ws_binary_is_extension(const WsBinary *binary, const char *path);
