#include "change/repair/reuse.h"

#include "base/hash.h"
#include "base/list.h"
#include "base/path.h"
#include "platform/library.h"
#include "platform/loader/paths.h"

#include <string.h>

GHashTable *ws_copies_new(const WsTree *tree, const WsSbom *sbom)
{
    GHashTable *copies = ws_index_new();
    WS_EACH (WsObject, copy, tree->objects) {
        if (ws_object_is_entry_point(copy) || !ws_library_is_hashed(copy->path))
            continue;
        g_autoptr(GPtrArray) aliases = ws_sbom_notes(sbom, copy->member_name, WS_SBOM_ALIAS);
        WS_EACH (const char, alias, aliases)
            ws_index_add(copies, alias, copy);
        /* The hashed name comes from the real file's: libz-1a2b3c4d.so.1.3 for libz.so.1. */
        g_autofree char *name = ws_library_unhashed(copy->path);
        ws_index_add(copies, name, copy);
        for (char *dot = strrchr(name, '.'); dot; dot = strrchr(name, '.')) {
            *dot = '\0';
            if (strstr(name, ".so."))
                ws_index_add(copies, name, copy);
        }
    }
    return copies;
}

GPtrArray *ws_copies_find(GHashTable *copies, const char *name, const WsObject *source)
{
    g_autofree char *real_name = source ? ws_library_unhashed(source->path) : g_strdup(name);
    GPtrArray *by_name = g_hash_table_lookup(copies, name);
    GPtrArray *by_real_name = g_hash_table_lookup(copies, real_name);
    GPtrArray *found = g_ptr_array_new();
    if (by_name)
        g_ptr_array_extend(found, by_name, NULL, NULL);
    if (by_real_name && by_real_name != by_name)
        g_ptr_array_extend(found, by_real_name, NULL, NULL);
    return found;
}

static WsObject *find_on_own_path(const WsTree *tree, const WsObject *member, const char *needed)
{
    g_autoptr(GPtrArray) entries =
        ws_search_path_entries(ws_binary_search_path(member->binary), tree->platform.libc);
    WS_EACH (const char, entry, entries) {
        g_autofree char *folder = ws_entry_site_folder(tree, member->origin, entry);
        WsObject *found = folder ? ws_tree_find(tree, folder, needed, false) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

WsObject *ws_find_copy_in_use(const WsTree *tree, const WsObject *member, const char *name)
{
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(tree, name, false);
    WS_EACH (WsObject, copy, namesakes) {
        const char *file_name = ws_path_base(copy->path);
        if (ws_strings_contain(member->binary->needed, file_name) &&
            find_on_own_path(tree, member, file_name) == copy)
            return copy;
    }
    return NULL;
}
