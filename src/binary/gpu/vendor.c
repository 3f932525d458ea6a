#include "binary/gpu/vendor.h"

#include "base/limits.h"
#include "base/list.h"
#include "binary/elf/functions.h"

#include <string.h>

#define WINDOW_BYTES (256 * WS_KIB)
#define LONGEST_SIGN_BYTES 64

typedef enum {
    INTERNAL, /* a message that only the library itself prints */
    VARIABLE, /* a variable that it reads, but that a caller might set */
    LOOKUP,   /* what a caller would pass to dlopen() or dlsym() */
} SignKind;

/* Seen in cuBLAS 10.2, 12.8 and 13, and in cuDNN 7.6 and 9. Status names such as
 * CUBLAS_STATUS_SUCCESS are not here, since callers print them too. The table is kept out of
 * .rodata, where wheelseal would find the signs in itself. */
static const struct {
    WsVendor vendor;
    SignKind kind;
    char text[LONGEST_SIGN_BYTES];
} known_signs[] __attribute__((section(".vendor_signs"))) = {
    {WS_VENDOR_CUDNN, INTERNAL, "CuDNN (v%zu"},
    {WS_VENDOR_CUDNN, INTERNAL, "type=cudnnHandle_t; val=NULL_PTR"},
    {WS_VENDOR_CUDNN, INTERNAL, "type=cudnnStatus_t; val=NULL_PTR"},
    {WS_VENDOR_CUDNN, VARIABLE, "CUDNN_LOGINFO_DBG"},
    {WS_VENDOR_CUDNN, VARIABLE, "CUDNN_FORWARD_COMPAT_DISABLE"},
    {WS_VENDOR_CUDNN, LOOKUP, "libcudnn.so"},
    {WS_VENDOR_CUDNN, LOOKUP, "cudnnGetVersion"},
    {WS_VENDOR_CUBLAS, INTERNAL, "INVALID cublasAtomicsMode_t TYPE"},
    {WS_VENDOR_CUBLAS, INTERNAL, "cublasStatus_t cublasCreate_v2(cublasContext**)"},
    {WS_VENDOR_CUBLAS, INTERNAL, "Disabling cublasLt logging"},
    {WS_VENDOR_CUBLAS, VARIABLE, "CUBLAS_LOGINFO_DBG"},
    {WS_VENDOR_CUBLAS, VARIABLE, "CUBLASLT_LOG_LEVEL"},
    {WS_VENDOR_CUBLAS, LOOKUP, "libcublas.so"},
    {WS_VENDOR_CUBLAS, LOOKUP, "libcublasLt.so"},
    {WS_VENDOR_CUBLAS, LOOKUP, "cublasCreate_v2"},
};

static const struct {
    const char *name;
    const char *library;
    const char *entry_points[2];
} vendors[WS_VENDOR_COUNT] = {
    [WS_VENDOR_CUDNN] = {"cuDNN", "libcudnn", {"cudnnCreate", "cudnnGetVersion"}},
    [WS_VENDOR_CUBLAS] = {"cuBLAS", "libcublas", {"cublasCreate_v2", "cublasLtCreate"}},
};

const char *ws_vendor_name(WsVendor vendor)
{
    return vendors[vendor].name;
}

const char *ws_vendor_library(WsVendor vendor)
{
    return vendors[vendor].library;
}

const char *ws_linkage_name(WsLinkage linkage)
{
    static const char *const names[] = {
        [WS_LINKAGE_NONE] = "none",     [WS_LINKAGE_DYNAMIC] = "dynamic",
        [WS_LINKAGE_STATIC] = "static", [WS_LINKAGE_BOTH] = "both",
        [WS_LINKAGE_DLOPEN] = "dlopen", [WS_LINKAGE_UNKNOWN] = "unknown",
    };
    return names[linkage];
}

static bool search_range(const WsContent *content, WsElfExtent range, guint32 *found,
                         GError **error)
{
    g_autofree char *window = g_malloc(MIN(range.size, WINDOW_BYTES + LONGEST_SIGN_BYTES));
    for (guint64 done = 0; done < range.size; done += WINDOW_BYTES) {
        gsize size = MIN(range.size - done, WINDOW_BYTES + LONGEST_SIGN_BYTES);
        if (!ws_content_read(content, range.offset + done, window, size, error))
            return false;
        for (guint i = 0; i < G_N_ELEMENTS(known_signs); i++)
            if (!(*found >> i & 1) &&
                memmem(window, size, known_signs[i].text, strlen(known_signs[i].text)))
                *found |= 1U << i;
    }
    return true;
}

static bool search_constants(const WsElfImage *image, const WsElf *elf, guint32 *found,
                             GError **error)
{
    WS_EACH_IN_ARRAY (const WsElfSection, section, elf->sections)
        if ((g_str_has_prefix(section->name, ".rodata") ||
             g_str_equal(section->name, ".lrodata")) &&
            !search_range(image->content, (WsElfExtent){section->offset, section->size}, found,
                          error))
            return false;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, elf->segments)
        if (elf->sections->len == 0 && segment->p_type == PT_LOAD && !(segment->p_flags & PF_W) &&
            !search_range(image->content, (WsElfExtent){segment->p_offset, segment->p_filesz},
                          found, error))
            return false;
    return true;
}

static guint count_signs(const WsVendorSigns *signs, WsVendor vendor, SignKind kind,
                         GPtrArray *evidence)
{
    guint count = 0;
    for (guint i = 0; i < G_N_ELEMENTS(known_signs); i++) {
        if (!(signs->strings >> i & 1) || known_signs[i].vendor != vendor ||
            known_signs[i].kind != kind)
            continue;
        count++;
        if (evidence)
            ws_strings_add(evidence, "holds \"%s\"", known_signs[i].text);
    }
    return count;
}

/* Reading a large .symtab is worth it only where a string already hints at a copy. */
static bool find_api(const WsElfImage *image, WsVendor vendor, WsVendorSigns *signs, GError **error)
{
    WsElfImage searched = *image;
    g_autoptr(GArray) no_sections = ws_array_new(sizeof(Elf64_Shdr), NULL);
    if (count_signs(signs, vendor, INTERNAL, NULL) + count_signs(signs, vendor, VARIABLE, NULL) ==
        0)
        searched.sections = no_sections;
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < G_N_ELEMENTS(vendors[vendor].entry_points); i++)
        g_hash_table_add(names, (char *)vendors[vendor].entry_points[i]);
    g_autoptr(GArray) functions = ws_elf_find_functions(&searched, names, error);
    signs->defines_api[vendor] = functions && functions->len > 0;
    return functions != NULL;
}

bool ws_vendor_find_signs(const WsElfImage *image, const WsElf *elf, WsVendorSigns *signs,
                          GError **error)
{
    *signs = (WsVendorSigns){0};
    return search_constants(image, elf, &signs->strings, error) &&
           find_api(image, WS_VENDOR_CUDNN, signs, error) &&
           find_api(image, WS_VENDOR_CUBLAS, signs, error);
}

static bool links_dynamically(WsVendor vendor, const WsElf *elf, GPtrArray *evidence)
{
    bool found = false;
    WS_EACH (const char, name, elf->needed) {
        if (!g_str_has_prefix(name, vendors[vendor].library))
            continue;
        found = true;
        if (evidence)
            ws_strings_add(evidence, "needs %s", name);
    }
    return found;
}

WsLinkage ws_vendor_linkage(WsVendor vendor, const WsElf *elf, const WsVendorSigns *signs,
                            GPtrArray *evidence)
{
    bool is_dynamic = links_dynamically(vendor, elf, evidence);
    guint internal = count_signs(signs, vendor, INTERNAL, evidence);
    guint variables = count_signs(signs, vendor, VARIABLE, evidence);
    bool defines_api = signs->defines_api[vendor];
    if (defines_api && evidence)
        ws_strings_add(evidence, "defines %s's functions", vendors[vendor].name);
    bool opens = (ws_elf_imports(elf, "dlopen") || ws_elf_imports(elf, "dlsym")) &&
                 (defines_api || count_signs(signs, vendor, LOOKUP, NULL) > 0);

    /* Lazy-loading stubs define the functions, and a caller may set the variables. Neither explains
     * an internal message. */
    bool has_other_reason =
        is_dynamic || opens || ws_elf_imports(elf, "setenv") || ws_elf_imports(elf, "putenv");
    if (internal + variables + defines_api >= 2 && (internal > 0 || !has_other_reason))
        return is_dynamic ? WS_LINKAGE_BOTH : WS_LINKAGE_STATIC;
    if (is_dynamic)
        return WS_LINKAGE_DYNAMIC;
    if (opens && internal == 0) {
        if (evidence)
            g_ptr_array_add(evidence, g_strdup("calls dlopen"));
        count_signs(signs, vendor, LOOKUP, evidence);
        return WS_LINKAGE_DLOPEN;
    }
    return internal > 0 || defines_api || (variables > 0 && !has_other_reason) ? WS_LINKAGE_UNKNOWN
                                                                               : WS_LINKAGE_NONE;
}
