#include "change/repair/outward.h"

#include "base/path.h"
#include "platform/loader/paths.h"
#include "platform/provider.h"
#include "wheel/scheme.h"

/* An entry may be absolute or relative to a place that the file has left, so only its end counts.
 */
static void add_folders(const WsTree *tree, const WsObject *owner, GPtrArray *folders)
{
    g_autoptr(GPtrArray) entries =
        ws_search_path_entries(ws_binary_search_path(owner->binary), tree->platform.libc);
    WS_EACH (const char, entry, entries) {
        const char *end = ws_provider_folder_in(entry);
        g_autofree char *installed = end ? ws_scheme_installed_path(end, tree->python_minor) : NULL;
        g_autofree char *folder = installed ? ws_path_normalize(installed) : NULL;
        g_autofree char *examined = folder ? ws_tree_resolve_folder(tree, folder) : NULL;
        if (folder && !examined)
            ws_strings_add_once(folders, folder);
    }
}

GPtrArray *ws_find_outward_folders(const WsRepairPlan *plan, const WsPart *part)
{
    GPtrArray *folders = ws_strings_new();
    for (const WsMapEntry *above = part->loaded; above && folders->len == 0;
         above = above->parent) {
        add_folders(plan->tree, above->object, folders);
        WS_EACH (WsObject, old, plan->removed)
            if (folders->len == 0 && ws_orders_follow(plan->orders, old) == above->object)
                add_folders(plan->tree, old, folders);
    }
    return folders;
}
