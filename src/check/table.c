#include "check/table.h"

#include "base/text.h"

// clang-format off
#define EACH_RULE(RULE) \
    RULE(record_stale) RULE(record_format) RULE(zip_structure) RULE(zip_path) \
    RULE(name_mismatch) RULE(metadata_format) RULE(tag_mismatch) RULE(tag_floor) \
    RULE(lib_missing) RULE(lib_unverified) RULE(lib_unused) RULE(lib_duplicate) \
    RULE(lib_forbidden) RULE(symbol_forbidden) RULE(symbol_missing) \
    RULE(rpath_unsafe) RULE(page_size) RULE(exec_stack) RULE(openmp_conflict) \
    RULE(cuda_static) RULE(link_required) RULE(cuda_arch) \
    RULE(size_wheel) RULE(size_unpacked) RULE(size_library) RULE(size_growth) RULE(size_reach) \
    RULE(debug_info) RULE(stray_file) RULE(text_order) \
    RULE(pypi_upload) RULE(release_mismatch) RULE(repair_caveat)
// clang-format on

#define DECLARE(name) extern const WsRule ws_rule_##name;
#define LIST(name) &ws_rule_##name,

EACH_RULE(DECLARE)

const WsRule *const ws_rules[] = {EACH_RULE(LIST) NULL};

const WsRule *ws_rule_find(const char *id, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (const WsRule *const *rule = ws_rules; *rule; rule++) {
        if (g_str_equal((*rule)->id, id))
            return *rule;
        g_ptr_array_add(ids, (char *)(*rule)->id);
    }
    const char *nearest = ws_text_nearest(id, ids);
    g_set_error(error, WS_ERROR, WS_ERROR_USAGE, "there is no rule \"%s\"; %s%s%s", id,
                nearest ? "did you mean " : "see `wheelseal rules`", nearest ? nearest : "",
                nearest ? "?" : "");
    return NULL;
}

const char *ws_severity_name(WsSeverity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}
