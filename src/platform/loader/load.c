#include "platform/loader/load.h"

#include "platform/library.h"
#include "platform/policy.h"
#include "platform/provider.h"
#include "wheel/version.h"

#define LOOKUPS_PER_STEP 64

WsDependencyKind ws_loader_classify(const WsLoader *loader, const char *name, guint level)
{
    guint first = ws_policy_library_level(loader->tree->platform.libc, name);
    if (first != WS_LEVEL_NONE && first <= level)
        return WS_DEPENDENCY_SYSTEM;
    if (ws_library_match(loader->excluded, name, NULL))
        return WS_DEPENDENCY_EXCLUDED;
    return ws_library_is_hosts(name) ? WS_DEPENDENCY_HOST : WS_DEPENDENCY_MISSING;
}

/* Importing torch loads its own libraries, and those that they need from other wheels. */
static void find_imported(const WsTree *tree, WsLinkMap *map, const WsObject *dependent,
                          WsDependency *dependency)
{
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(tree, dependency->name, false);
    map->steps += namesakes->len / LOOKUPS_PER_STEP;
    WS_EACH (WsObject, object, namesakes) {
        WS_EACH (const WsObject, imported, tree->foreign) {
            bool brings_it = imported == object ||
                             (object->wheel != tree->wheel && imported->wheel != dependent->wheel &&
                              ws_strings_contain(imported->binary->needed, dependency->name));
            g_autofree char *project =
                brings_it ? ws_project_normalize(imported->wheel->name->project) : NULL;
            if (project && ws_provider_preloads(project)) {
                g_autofree char *how = g_strconcat("loaded by import ", project, NULL);
                ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, object, how);
                return;
            }
        }
    }
}

static bool resolve(WsLinkMap *map, const WsMapEntry *dependent, WsDependency *dependency,
                    void *data, GError **error)
{
    const WsLoader *loader = data;
    if (!ws_link_map_reuse(map, dependency) &&
        !ws_search(&(WsMachine){loader->tree}, map, dependent, dependency, error))
        return false;
    if (!dependency->target && !ws_object_is_program(map->entry_point))
        find_imported(loader->tree, map, dependent->object, dependency);
    if (dependency->target)
        return true;

    /* A library that only a later tag allows is for tag-floor to report. */
    dependency->kind = ws_loader_classify(loader, dependency->name, WS_LEVEL_NONE);
    const char *provider = dependency->kind == WS_DEPENDENCY_MISSING
                               ? ws_tree_provider(loader->tree, dependency->name, true)
                               : NULL;
    if (provider)
        ws_dependency_set(dependency, WS_DEPENDENCY_PROVIDED, NULL, provider);
    return true;
}

WsWalk ws_loader_walk(const WsLoader *loader, const GPtrArray *preloaded)
{
    return (WsWalk){resolve, (void *)loader, loader->tree->platform.libc, preloaded};
}

GPtrArray *ws_load_all(const WsLoader *loader, GError **error)
{
    g_autoptr(GPtrArray) maps = g_ptr_array_new_with_free_func((GDestroyNotify)ws_link_map_free);
    g_autoptr(GPtrArray) preloaded = ws_tree_list_preloaded(loader->tree, loader->preloads);
    g_autoptr(GPtrArray) objects = ws_tree_list_top_down(loader->tree, false);
    g_autoptr(GHashTable) loaded = g_hash_table_new(NULL, NULL);
    WsWalk walk = ws_loader_walk(loader, preloaded);
    WS_EACH (WsObject, object, objects) {
        if (!ws_object_is_entry_point(object) && g_hash_table_contains(loaded, object))
            continue;
        WsLinkMap *map = ws_link_map_new(&walk, object, error);
        if (!map)
            return NULL;
        g_ptr_array_add(maps, map);
        /* The rules bind the imports of each file once. */
        guint64 lookups = 0;
        WS_EACH (const WsMapEntry, entry, map->entries)
            if (g_hash_table_add(loaded, entry->object))
                lookups += (guint64)entry->object->binary->imports->len * map->entries->len;
        if (!ws_walk_count(&walk, map, lookups / LOOKUPS_PER_STEP, error))
            return NULL;
    }
    return g_steal_pointer(&maps);
}
