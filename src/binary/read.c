#include "binary/read.h"

#include "binary/cpu/walk.h"
#include "binary/elf/elf.h"
#include "binary/gpu/code.h"
#include "binary/gpu/vendor.h"
#include "binary/macho/macho.h"
#include "binary/pe/pe.h"

#define WINDOW_BYTES (256 * WS_KIB)

WsOs ws_binary_identify(const void *bytes, gsize size)
{
    return size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0 ? WS_OS_LINUX
           : ws_macho_has_magic(bytes, size)                      ? WS_OS_MACOS
           : ws_pe_has_magic(bytes, size)                         ? WS_OS_WINDOWS
                                                                  : WS_OS_NONE;
}

/* The windows overlap, so that each string lies whole in one of them. */
static bool scan_constants(WsBinary *binary, const WsContent *content, const GArray *ranges,
                           bool with_paths, GError **error)
{
    WS_EACH_IN_ARRAY (const WsExtent, range, ranges) {
        for (guint64 done = 0; done < range->size; done += WINDOW_BYTES) {
            gsize size = MIN(range->size - done, WINDOW_BYTES + WS_LONGEST_LITERAL_BYTES);
            g_autofree char *window = ws_content_dup(content, range->offset + done, size, error);
            if (!window)
                return false;
            ws_vendor_find_strings(&binary->signs, window, size);
            if (with_paths)
                ws_binary_add_literals(binary, window, size, done ? WS_LONGEST_LITERAL_BYTES : 0);
        }
    }
    for (guint i = 0; i < 2; i++) {
        GPtrArray *literals = i ? binary->paths : binary->library_names;
        ws_strings_remove_repeats(literals);
        WS_EACH (const char, text, literals)
            binary->weight += strlen(text);
    }
    return true;
}

/* Reading a large symbol table is worth it only where a name already hints at a copy. */
static bool find_vendor_apis(WsBinary *binary, const WsElfImage *image, GError **error)
{
    ws_vendor_find_exports(binary);
    for (WsVendor vendor = 0; vendor < WS_VENDOR_COUNT; vendor++) {
        guint32 bit = 1U << vendor;
        if (!(binary->signs.defines_api & bit) && !ws_vendor_is_hinted(vendor, binary))
            continue;
        g_autoptr(GHashTable) names = ws_vendor_entry_points(vendor);
        g_autoptr(GArray) functions = ws_elf_find_functions(image, names, error);
        if (!functions)
            return false;
        /* An export may be a variable that the caller fills in with dlsym(). */
        binary->signs.defines_api = (binary->signs.defines_api & ~bit) | (functions->len ? bit : 0);
    }
    return true;
}

static bool digest_sections(WsBinary *binary, const WsContent *content, GError **error)
{
    WS_EACH_IN_ARRAY (WsSection, section, binary->sections) {
        g_autoptr(WsHasher) hasher = ws_hasher_new("sha256");
        if (!ws_hasher_update_from(hasher, content, section->offset, section->size, error))
            return false;
        ws_hasher_finish(hasher, section->sha256.bytes);
    }
    return true;
}

static bool read_sections(WsBinary *binary, const WsContent *content, bool with_digests,
                          GError **error)
{
    if (with_digests && !digest_sections(binary, content, error))
        return false;
    binary->gpu_targets = ws_gpu_read_targets(content, binary->sections, with_digests, error);
    if (!binary->gpu_targets)
        return false;
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, binary->gpu_targets)
        binary->weight += sizeof *target + strlen(target->name);
    return true;
}

static bool read_code_and_data(WsBinary *binary, const WsElfImage *image,
                               const WsBinaryQuery *query, GError **error)
{
    static const char *const openers[] = {"dlopen",    "dlmopen",      "g_module_open",
                                          "lt_dlopen", "lt_dlopenext", "PR_LoadLibrary",
                                          "uv_dlopen"};
    for (guint i = 0; query->with_paths && i < G_N_ELEMENTS(openers); i++)
        binary->can_dlopen |= ws_binary_imports(binary, openers[i]);
    g_autoptr(GArray) constants = ws_elf_find_constants(image);
    if (!scan_constants(binary, image->content, constants, query->with_paths, error) ||
        !find_vendor_apis(binary, image, error) ||
        !read_sections(binary, image->content, query->with_digests, error))
        return false;
    const WsCpuFamily *family = query->with_cpu_features ? ws_cpu_family(binary->arch) : NULL;
    if (family && !ws_cpu_survey(family, image->content, &binary->cpu_features, error))
        return false;
    if (query->hot_symbols)
        binary->hot_functions = ws_elf_find_functions(image, query->hot_symbols, error);
    return !query->hot_symbols || binary->hot_functions;
}

static WsBinary *read_elf(WsContent *content, const WsBinaryQuery *query, GError **error)
{
    g_autoptr(WsElfImage) image = ws_elf_image_read(content, error);
    g_autoptr(WsBinary) binary = image ? ws_elf_describe(image, error) : NULL;
    if (!binary || (query && !read_code_and_data(binary, image, query, error)))
        return NULL;
    return g_steal_pointer(&binary);
}

/* Takes `binary`, of Mach-O or PE, which may be NULL. Only a repair needs paths. */
static WsBinary *read_rest(WsBinary *binary, const WsContent *content, const WsBinaryQuery *query,
                           GError **error)
{
    if (!binary || !query)
        return binary;
    g_autoptr(GArray) constants = ws_array_new(sizeof(WsExtent), NULL);
    WS_EACH_IN_ARRAY (const WsSection, section, binary->sections)
        if (g_str_equal(section->name, ".rdata") || g_str_equal(section->name, "__cstring"))
            g_array_append_vals(constants, &(WsExtent){section->offset, section->size}, 1);
    ws_vendor_find_exports(binary);
    if (!scan_constants(binary, content, constants, false, error) ||
        !read_sections(binary, content, query->with_digests, error))
        g_clear_pointer(&binary, ws_binary_unref);
    return binary;
}

static WsBinary *read_slices(WsContent *content, const WsBinaryQuery *query, GError **error)
{
    g_autoptr(GArray) slices = ws_macho_find_slices(content, error);
    g_autoptr(WsBinary) first = NULL;
    WsBinary **place = &first;
    for (guint i = 0; slices && i < slices->len; i++, place = &(*place)->next_slice) {
        WsExtent extent = g_array_index(slices, WsExtent, i);
        g_autoptr(WsContent) slice = ws_content_slice(content, extent.offset, extent.size);
        *place = read_rest(ws_macho_describe(slice, error), slice, query, error);
        if (!*place)
            return NULL;
        first->weight += i > 0 ? (*place)->weight : 0;
    }
    return g_steal_pointer(&first);
}

WsBinary *ws_binary_read(WsContent *content, const WsBinaryQuery *query, GError **error)
{
    guint8 start[WS_PARSER_WINDOW_BYTES];
    gsize size = MIN(ws_content_size(content), sizeof start);
    if (!ws_content_read(content, 0, start, size, error))
        return NULL;
    WsOs os = ws_binary_identify(start, size);
    return os == WS_OS_MACOS     ? read_slices(content, query, error)
           : os == WS_OS_WINDOWS ? read_rest(ws_pe_describe(content, error), content, query, error)
                                 : read_elf(content, query, error);
}

WsBinary *ws_binary_read_changed(const WsBinary *before, WsContent *content, GError **error)
{
    WsBinary *after = ws_binary_read(content, NULL, error);
    if (after && before->gpu_targets) {
        after->signs = before->signs;
        after->gpu_targets = g_array_ref(before->gpu_targets);
        after->hot_functions = before->hot_functions ? g_array_ref(before->hot_functions) : NULL;
        g_ptr_array_unref(after->library_names);
        g_ptr_array_unref(after->paths);
        after->can_dlopen = before->can_dlopen;
        after->builds_library_names = before->builds_library_names;
        after->library_names = g_ptr_array_ref(before->library_names);
        after->paths = g_ptr_array_ref(before->paths);
    }
    return after;
}

WsBinary *ws_binary_read_repacked(const WsBinary *before, WsContent *content, GError **error)
{
    g_autoptr(WsBinary) after = ws_binary_read_changed(before, content, error);
    if (!after)
        return NULL;
    g_array_unref(after->gpu_targets);
    after->gpu_targets = ws_gpu_read_targets(content, after->sections, false, error);
    return after->gpu_targets ? g_steal_pointer(&after) : NULL;
}

/* strip lays a file out afresh, and is known to spoil those that patchelf has edited. */
WsBinary *ws_binary_read_stripped(const WsBinary *before, WsContent *stripped)
{
    g_autoptr(WsBinary) after = ws_binary_read_changed(before, stripped, NULL);
    bool is_intact = after && ws_binary_loads_as_widely(before, after) &&
                     ws_strings_equal(before->needed, after->needed) &&
                     before->imports->len == after->imports->len &&
                     before->exports->len == after->exports->len &&
                     g_strcmp0(before->soname, after->soname) == 0;
    return is_intact ? g_steal_pointer(&after) : NULL;
}
