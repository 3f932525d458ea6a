#include "report/show/runtimes.h"

#include "base/hash.h"
#include "binary/gpu/vendor.h"
#include "platform/library.h"

#include <string.h>

typedef struct {
    const char *name;
    const char *libraries; /* a LIB pattern */
    const char *symbol;    /* part of a name that only it exports */
} Runtime;

/* Builds put prefixes and suffixes on the names, as in scipy_openblas_get_config64_. */
static const Runtime blases[] = {
    {"OpenBLAS", "lib*openblas*", "openblas_get_config"},
    {"MKL", "libmkl_*", "mkl_blas_dgemm"},
    {"BLIS", "libblis*", "bli_dgemm"},
    {"ArmPL", "libarmpl*", "armplversion"},
    {"NVPL", "libnvpl_blas*", "nvpl_blas_get_version"},
    {"FlexiBLAS", "libflexiblas*", "flexiblas_get_version"},
    {"generic", "libblas", "cblas_dgemm"},
    {NULL},
};

static const Runtime openmps[] = {
    {"GNU", "libgomp"},
    {"LLVM", "libomp"},
    {"Intel", "libiomp5"},
    {NULL},
};

static const char *exported_blas(WsBinary *binary)
{
    for (const Runtime *blas = blases; blas->name; blas++)
        WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->exports)
            if (strstr(symbol->name, blas->symbol))
                return blas->name;
    return NULL;
}

static void add_runtime(json_t *found, const char *name, const char *key, const char *place)
{
    json_array_append_new(found, json_pack("{ss so}", "name", name, key, ws_json_text(place)));
}

/* Those that come from outside the wheel can only be told by their names. */
static void add_needed(json_t *found, const WsAudit *audit, const Runtime *runtimes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsLinkMap, map, audit->maps)
        WS_EACH (const WsMapEntry, loaded, map->entries)
            WS_EACH_IN_ARRAY (const WsDependency, dependency, loaded->dependencies) {
                bool is_own = dependency->target && dependency->target->wheel == audit->in.wheel;
                if (is_own || !g_hash_table_add(seen, dependency->name))
                    continue;
                for (const Runtime *runtime = runtimes; runtime->name; runtime++)
                    if (ws_library_matches(runtime->libraries, dependency->name))
                        add_runtime(found, runtime->name, "needed", dependency->name);
            }
}

static json_t *find_runtimes(const WsAudit *audit, const Runtime *runtimes,
                             const char *(*identify)(WsBinary *binary))
{
    json_t *found = json_array();
    WS_EACH_NATIVE (member, audit) {
        const char *name = identify(member->binary);
        if (name)
            add_runtime(found, name, "member", member->name);
    }
    add_needed(found, audit, runtimes);
    return found;
}

json_t *ws_show_openmp(const WsAudit *audit)
{
    return find_runtimes(audit, openmps, ws_library_openmp_runtime);
}

json_t *ws_show_blas(const WsAudit *audit)
{
    return find_runtimes(audit, blases, exported_blas);
}

static void add_linkage(json_t *found, WsVendor vendor, const WsMember *member)
{
    const WsBinary *binary = member->binary;
    g_autoptr(GPtrArray) evidence = ws_strings_new();
    WsLinkage linkage = ws_vendor_linkage(vendor, binary, evidence);
    g_autofree char *own_names = g_strconcat(ws_vendor_library(vendor), "*", NULL);
    if (linkage == WS_LINKAGE_NONE)
        return;
    bool is_itself = binary->soname && ws_library_matches(own_names, binary->soname);
    json_array_append_new(found, json_pack("{ss so ss so}", "library", ws_vendor_name(vendor),
                                           "member", ws_json_text(member->name), "linkage",
                                           is_itself ? "itself" : ws_linkage_name(linkage),
                                           "evidence", ws_json_texts(evidence)));
}

static int rank_concern(const json_t *use)
{
    const char *linkage = ws_json_get_text(use, "linkage");
    if (g_str_equal(linkage, "static") || g_str_equal(linkage, "both"))
        return 0;
    return g_str_equal(linkage, "unknown") ? 1 : 2;
}

static int compare_concerns(const void *a, const void *b)
{
    return rank_concern(*(const json_t *const *)a) - rank_concern(*(const json_t *const *)b);
}

/* A static copy comes first, so that no cut list hides it. */
json_t *ws_show_cuda_linkage(const WsAudit *audit)
{
    json_auto_t *found = json_array();
    for (WsVendor vendor = 0; vendor < WS_VENDOR_COUNT; vendor++)
        WS_EACH_NATIVE (member, audit)
            add_linkage(found, vendor, member);
    return ws_json_sorted(found, compare_concerns);
}
