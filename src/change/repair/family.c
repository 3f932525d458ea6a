#include "change/repair/family.h"

#include "base/path.h"
#include "platform/library.h"

static bool add_sibling(const WsRepair *repair, const WsObject *library, const char *path,
                        GPtrArray *siblings, GError **error)
{
    g_autoptr(GError) failure = NULL;
    WsObject *sibling = ws_root_open_library(repair->root, path, repair->platform, &failure);
    if (!sibling && failure->code != WS_ERROR_USAGE && failure->code != WS_ERROR_CORRUPT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (!sibling)
        ws_plan_report(repair->steps, &ws_rule_repair_caveat, NULL,
                       "%s, so it is not bundled with its family", failure->message);
    else if (sibling != library && !g_ptr_array_find(siblings, sibling, NULL))
        g_ptr_array_add(siblings, sibling);
    return true;
}

GPtrArray *ws_family_siblings(const WsRepair *repair, const WsObject *library, GError **error)
{
    g_autoptr(GPtrArray) patterns = ws_library_dlopen_targets(ws_object_soname(library));
    char *family = ws_library_family(ws_object_soname(library));
    if (family)
        g_ptr_array_add(patterns, family);

    g_autoptr(GPtrArray) siblings = g_ptr_array_new();
    g_autofree char *folder = ws_path_parent(library->path);
    WS_EACH (const char, pattern, patterns) {
        g_autoptr(GPtrArray) names = ws_root_list(repair->root, folder, pattern);
        WS_EACH (const char, name, names) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            if (!add_sibling(repair, library, path, siblings, error))
                return NULL;
        }
    }
    return g_steal_pointer(&siblings);
}
