#include "platform/loader/windows.h"

#include "platform/interpreter.h"
#include "platform/windows.h"

/* "python313t.dll" comes with "cp313t". A wheel may hold a module for each of several Pythons, and
 * that an abi3 one is tied to a release is for stable-abi to report. */
static bool is_interpreter(const WsTree *tree, const WsObject *entry_point, const char *name)
{
    g_auto(GStrv) dll = ws_text_capture("python(\\d\\d+t?)\\.dll", name);
    if (!dll)
        return ws_text_matches("python3t?\\.dll|libpypy[\\d.]*-c\\.dll|python-native\\.dll", name);
    g_auto(GStrv) own = ws_text_capture("\\.cp(\\d+t?)-.*", ws_module_suffix(entry_point->path));
    if (own)
        return g_str_equal(own[1], dll[1]);
    bool is_for_one = false;
    WS_EACH (const char, tag, tree->wheel->name->tags[WS_TAG_ABI]) {
        g_auto(GStrv) abi = ws_text_capture("cp(\\d+t?)m?", tag);
        if (abi && g_str_equal(abi[1], dll[1]))
            return true;
        is_for_one |= abi != NULL;
    }
    return !is_for_one;
}

/* All that one call loads is sought in the folder of the file that it was given. */
static const WsObject *find_root(const WsMapEntry *entry)
{
    while (entry->parent)
        entry = entry->parent;
    return entry->object;
}

static bool find_in_tree(const WsTree *tree, WsLinkMap *map, const char *folder, guint features,
                         WsDependency *dependency)
{
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(tree, dependency->name, false);
    map->steps += namesakes->len;
    WS_EACH (WsObject, object, namesakes)
        if (ws_link_map_entry(map, object))
            ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, object, "already loaded");
    WS_EACH (WsObject, object, namesakes)
        if (!dependency->target && !(features & WS_FEATURE_NO_OWN_FOLDER) &&
            g_str_equal(object->origin, folder))
            ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, object, "in the same folder");
    WS_EACH (WsObject, object, namesakes) {
        bool looks = !dependency->target && !(features & WS_FEATURE_NO_ADDED_FOLDERS);
        const char *script = looks ? ws_scripts_find(tree->scripts, map, object) : NULL;
        g_autofree char *how = script ? g_strconcat("through ", script, NULL) : NULL;
        if (script)
            ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, object, how);
    }
    return dependency->target != NULL;
}

void ws_windows_search(const WsTree *tree, WsLinkMap *map, const WsMapEntry *dependent,
                       WsDependency *dependency)
{
    const char *name = dependency->name;
    guint features = dependency->is_optional ? 0 : dependent->object->binary->features;
    const WsObject *root = find_root(dependent);
    if (find_in_tree(tree, map, root->origin, features, dependency))
        return;
    if (ws_windows_has(name) || ws_windows_is_redistributable(name) ||
        (!ws_object_is_program(map->entry_point) && is_interpreter(tree, map->entry_point, name)))
        dependency->kind = WS_DEPENDENCY_SYSTEM;
    else if (dependency->tried && (features & WS_FEATURE_NO_OWN_FOLDER))
        ws_strings_add(dependency->tried, "only where its /DEPENDENTLOADFLAG allows");
    else if (dependency->tried)
        ws_strings_add(dependency->tried, "the folder of %s", ws_object_label(root));
}

GPtrArray *ws_windows_site_folders(const WsTree *tree, const WsLinkMap *map)
{
    GPtrArray *folders = ws_strings_new();
    ws_tree_add_site_folder(tree, map->entry_point->origin, folders);
    return folders;
}
