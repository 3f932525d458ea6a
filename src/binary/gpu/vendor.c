#include "binary/gpu/vendor.h"

#define LONGEST_SIGN_BYTES 64
#define STRETCH_BYTES (16 * WS_KIB)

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
    {WS_VENDOR_CUDNN, LOOKUP, "cudnn64_"},
    {WS_VENDOR_CUDNN, LOOKUP, "cudnnGetVersion"},
    {WS_VENDOR_CUBLAS, INTERNAL, "INVALID cublasAtomicsMode_t TYPE"},
    {WS_VENDOR_CUBLAS, INTERNAL, "cublasStatus_t cublasCreate_v2(cublasContext**)"},
    {WS_VENDOR_CUBLAS, INTERNAL, "Disabling cublasLt logging"},
    {WS_VENDOR_CUBLAS, VARIABLE, "CUBLAS_LOGINFO_DBG"},
    {WS_VENDOR_CUBLAS, VARIABLE, "CUBLASLT_LOG_LEVEL"},
    {WS_VENDOR_CUBLAS, LOOKUP, "libcublas.so"},
    {WS_VENDOR_CUBLAS, LOOKUP, "libcublasLt.so"},
    {WS_VENDOR_CUBLAS, LOOKUP, "cublas64_"},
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

/* Every sign has "cud" or "cub", in either case, and few stretches of a file do. */
static bool may_have_sign(const char *start, const char *end)
{
    for (const char *u = "uU"; *u; u++)
        for (const char *at = start + 1; at < end && (at = memchr(at, *u, (gsize)(end - at))); at++)
            if (g_ascii_tolower(at[-1]) == 'c' && at + 1 < end && at[1] && strchr("dDbB", at[1]))
                return true;
    return false;
}

void ws_vendor_find_strings(WsVendorSigns *signs, const char *bytes, gsize size)
{
    for (gsize start = 0; start < size; start += STRETCH_BYTES) {
        gsize length = MIN(size - start, STRETCH_BYTES + LONGEST_SIGN_BYTES);
        if (!may_have_sign(bytes + start, bytes + start + length))
            continue;
        for (guint i = 0; i < G_N_ELEMENTS(known_signs); i++)
            if (!(signs->strings >> i & 1) &&
                memmem(bytes + start, length, known_signs[i].text, strlen(known_signs[i].text)))
                signs->strings |= 1U << i;
    }
}

void ws_vendor_find_exports(WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->exports)
        for (WsVendor vendor = 0; vendor < WS_VENDOR_COUNT; vendor++)
            for (guint i = 0; i < G_N_ELEMENTS(vendors[vendor].entry_points); i++)
                if (g_str_equal(symbol->name, vendors[vendor].entry_points[i]))
                    binary->signs.defines_api |= 1U << vendor;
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

bool ws_vendor_is_hinted(WsVendor vendor, const WsBinary *binary)
{
    return count_signs(&binary->signs, vendor, INTERNAL, NULL) > 0 ||
           count_signs(&binary->signs, vendor, VARIABLE, NULL) > 0;
}

GHashTable *ws_vendor_entry_points(WsVendor vendor)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < G_N_ELEMENTS(vendors[vendor].entry_points); i++)
        g_hash_table_add(names, (char *)vendors[vendor].entry_points[i]);
    return names;
}

WsLinkage ws_vendor_linkage(WsVendor vendor, const WsBinary *binary, GPtrArray *evidence)
{
    g_autoptr(GPtrArray) unwanted = ws_strings_new();
    evidence = evidence ? evidence : unwanted;
    const WsVendorSigns *signs = &binary->signs;
    guint earlier = evidence->len;
    const char *library =
        vendors[vendor].library + (binary->os == WS_OS_WINDOWS ? strlen("lib") : 0);
    WS_EACH_LIBRARY (name, binary)
        if (g_str_has_prefix(ws_path_base(name), library))
            ws_strings_add(evidence, "needs %s", name);
    bool is_dynamic = evidence->len > earlier;
    guint internal = count_signs(signs, vendor, INTERNAL, evidence);
    guint variables = count_signs(signs, vendor, VARIABLE, evidence);
    bool defines_api = signs->defines_api >> vendor & 1;
    if (defines_api)
        ws_strings_add(evidence, "defines %s's functions", vendors[vendor].name);
    bool opens = (ws_binary_opens_libraries(binary) || ws_binary_imports(binary, "dlsym")) &&
                 (defines_api || count_signs(signs, vendor, LOOKUP, NULL) > 0);

    /* Lazy-loading stubs define the functions, and a caller may set the variables. Neither explains
     * an internal message. */
    bool has_other_reason = is_dynamic || opens || ws_binary_imports(binary, "setenv") ||
                            ws_binary_imports(binary, "putenv");
    if (internal + variables + defines_api >= 2 && (internal > 0 || !has_other_reason))
        return is_dynamic ? WS_LINKAGE_BOTH : WS_LINKAGE_STATIC;
    if (is_dynamic)
        return WS_LINKAGE_DYNAMIC;
    if (opens && internal == 0) {
        ws_strings_add(evidence, "calls dlopen");
        count_signs(signs, vendor, LOOKUP, evidence);
        return WS_LINKAGE_DLOPEN;
    }
    return internal > 0 || defines_api || (variables > 0 && !has_other_reason) ? WS_LINKAGE_UNKNOWN
                                                                               : WS_LINKAGE_NONE;
}
