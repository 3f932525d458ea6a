#include "binary/binary.h"

#include "binary/elf/elf.h"

WsBinary *ws_binary_new(void)
{
    WsBinary *binary = g_atomic_rc_box_new0(WsBinary);
    binary->needed = g_ptr_array_new();
    binary->optional = g_ptr_array_new();
    binary->search_folders = g_ptr_array_new();
    binary->version_needs = ws_array_new(sizeof(WsVersionNeed), NULL);
    binary->versions = g_ptr_array_new();
    binary->imports = ws_array_new(sizeof(WsSymbol), NULL);
    binary->exports = ws_array_new(sizeof(WsSymbol), NULL);
    binary->sections = ws_array_new(sizeof(WsSection), NULL);
    binary->library_names = ws_strings_new();
    binary->paths = ws_strings_new();
    binary->storage = ws_strings_new();
    return binary;
}

WsBinary *ws_binary_ref(WsBinary *binary)
{
    return binary ? g_atomic_rc_box_acquire(binary) : NULL;
}

static void clear_binary(void *pointer)
{
    WsBinary *binary = pointer;
    g_ptr_array_unref(binary->needed);
    g_ptr_array_unref(binary->optional);
    g_ptr_array_unref(binary->search_folders);
    ws_binary_unref(binary->next_slice);
    g_array_unref(binary->version_needs);
    g_ptr_array_unref(binary->versions);
    g_array_unref(binary->imports);
    g_array_unref(binary->exports);
    g_array_unref(binary->sections);
    g_ptr_array_unref(binary->storage);
    g_clear_pointer(&binary->gpu_targets, g_array_unref);
    g_clear_pointer(&binary->hot_functions, g_array_unref);
    g_ptr_array_unref(binary->library_names);
    g_ptr_array_unref(binary->paths);
    g_clear_pointer(&binary->export_names, g_hash_table_unref);
    g_clear_pointer(&binary->versioned_exports, g_hash_table_unref);
}

void ws_binary_unref(WsBinary *binary)
{
    if (binary)
        g_atomic_rc_box_release_full(binary, clear_binary);
}

WsBinary *ws_binary_slice(WsBinary *binary, const WsArch *arch)
{
    WS_EACH_SLICE (slice, binary)
        if (arch && slice->arch == arch)
            return slice;
    return binary;
}

static guint hash_versioned(const void *pointer)
{
    const WsSymbol *symbol = pointer;
    return 31 * ws_hash_text(symbol->name) + ws_hash_text(symbol->version);
}

static gboolean are_same_versioned(const void *first, const void *second)
{
    const WsSymbol *a = first;
    const WsSymbol *b = second;
    return g_str_equal(a->name, b->name) && g_str_equal(a->version, b->version);
}

void ws_binary_index_exports(WsBinary *binary)
{
    if (binary->export_names)
        return;
    binary->export_names = g_hash_table_new(ws_hash_text, g_str_equal);
    binary->versioned_exports = g_hash_table_new(hash_versioned, are_same_versioned);
    WS_EACH_IN_ARRAY (WsSymbol, symbol, binary->exports) {
        if (symbol->version)
            g_hash_table_add(binary->versioned_exports, symbol);
        /* Of the default exports of a name, one without a version answers the most needs. */
        if (!symbol->is_hidden &&
            !(symbol->version && g_hash_table_contains(binary->export_names, symbol->name)))
            g_hash_table_insert(binary->export_names, (char *)symbol->name, symbol);
    }
}

bool ws_binary_provides(WsBinary *binary, const char *name, const char *version)
{
    ws_binary_index_exports(binary);
    if (*name == '#' && binary->os == WS_OS_WINDOWS)
        return g_ascii_strtoull(name + 1, NULL, 10) - binary->first_ordinal < binary->ordinal_count;
    const WsSymbol *usual = g_hash_table_lookup(binary->export_names, name);
    if (usual && (!version || !usual->version))
        return true;
    return version && g_hash_table_contains(binary->versioned_exports, &(WsSymbol){name, version});
}

bool ws_binary_imports(const WsBinary *binary, const char *name)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
        if (g_str_equal(symbol->name, name))
            return true;
    return false;
}

bool ws_binary_opens_libraries(const WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
        if (g_str_equal(symbol->name, "dlopen") || g_str_has_prefix(symbol->name, "LoadLibrary"))
            return true;
    return false;
}

/* A backtrace needs dl_iterate_phdr() too. */
bool ws_binary_asks_for_its_place(const WsBinary *binary)
{
    return ws_binary_imports(binary, "dladdr") || ws_binary_imports(binary, "dlinfo") ||
           ws_strings_contain(binary->paths, "/proc/self/maps") ||
           (ws_binary_imports(binary, "dl_iterate_phdr") &&
            !ws_binary_imports(binary, "_Unwind_Backtrace"));
}

const char *ws_binary_search_path(const WsBinary *binary)
{
    return binary->runpath ? binary->runpath : binary->rpath ? binary->rpath : "";
}

bool ws_binary_loads_as_widely(const WsBinary *before, const WsBinary *after)
{
    guint64 page = MIN(before->largest_page, ws_arch_page_size(before->arch));
    return page < WS_SMALLEST_PAGE_BYTES || after->largest_page >= page;
}

/* An import loses its version when its library is dropped. */
static bool has_same_symbols(const GArray *ours, const GArray *theirs)
{
    if (ours->len != theirs->len)
        return false;
    WS_EACH_IN_ARRAY (const WsSymbol, a, ours) {
        const WsSymbol *b = &g_array_index(theirs, WsSymbol, a_index);
        if (!g_str_equal(a->name, b->name) || a->is_hidden != b->is_hidden)
            return false;
        bool is_dropped = (a->file && !b->version) || (b->file && !a->version);
        if (!is_dropped && g_strcmp0(a->version, b->version) != 0)
            return false;
    }
    return true;
}

bool ws_binary_resembles(const WsBinary *a, const WsBinary *b)
{
    return a->kind == b->kind && a->arch == b->arch &&
           (a->build_bytes == b->build_bytes || !a->build_bytes || !b->build_bytes) &&
           has_same_symbols(a->exports, b->exports) && has_same_symbols(a->imports, b->imports);
}

bool ws_binary_is_same_build(const WsBinary *a, const WsContent *a_bytes, const WsBinary *b,
                             const WsContent *b_bytes)
{
    return ws_binary_resembles(a, b) && ws_elf_is_same_build(a_bytes, b_bytes);
}

char *ws_module_name(const char *path)
{
    g_autofree char *package = ws_path_parent(path);
    const char *name =
        ws_path_base(g_str_has_prefix(ws_path_base(path), "__init__.") ? package : path);
    return g_strdelimit(g_strndup(name, strcspn(name, ".")), "-", '_');
}

/* A name that is not ASCII follows its prefix in Punycode, which is taken on trust. */
bool ws_binary_has_init_function(const WsBinary *binary, const char *path)
{
    static const char *const ascii[] = {"PyInit_", "PyModExport_", "_cffi_pypyinit_", "init", NULL};
    static const char *const encoded[] = {"PyInitU_", "PyModExportU_", NULL};
    g_autofree char *module = ws_module_name(path);
    bool is_ascii = g_str_is_ascii(module);
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->exports)
        for (const char *const *prefix = is_ascii ? ascii : encoded; *prefix; prefix++)
            if (strncmp(symbol->name, *prefix, 2) == 0 && g_str_has_prefix(symbol->name, *prefix) &&
                (!is_ascii || g_str_equal(symbol->name + strlen(*prefix), module)))
                return true;
    return false;
}

bool ws_binary_is_extension(const WsBinary *binary, const char *path)
{
    return g_str_has_suffix(path, binary->os == WS_OS_WINDOWS ? ".pyd" : ".so") &&
           ws_binary_has_init_function(binary, path);
}
