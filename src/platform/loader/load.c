#include "platform/loader/load.h"

#include "platform/library.h"
#include "platform/loader/dyld.h"
#include "platform/loader/imports.h"
#include "platform/loader/windows.h"
#include "platform/policy.h"
#include "platform/windows.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

#define LOOKUPS_PER_STEP 64
#define PATH_BYTES_PER_STEP 16

WsDependencyKind ws_loader_classify(const WsLoader *loader, const char *name, guint level)
{
    bool is_linux = ws_platform_os(loader->tree->platform) == WS_OS_LINUX;
    guint first =
        is_linux ? ws_policy_library_level(loader->tree->platform.libc, name) : WS_LEVEL_NONE;
    if (first != WS_LEVEL_NONE && first <= level)
        return WS_DEPENDENCY_SYSTEM;
    if (ws_library_match(loader->excluded, name, NULL))
        return WS_DEPENDENCY_EXCLUDED;
    bool must_match_host =
        is_linux ? ws_library_must_match_host(name) : ws_windows_is_gpu_driver(name);
    return must_match_host ? WS_DEPENDENCY_HOST : WS_DEPENDENCY_MISSING;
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

static void find_in_package(const GPtrArray *imported, WsLinkMap *map, WsDependency *dependency)
{
    map->steps += imported->len;
    WS_EACH (const WsLinkMap, earlier, imported) {
        const char *project = ws_link_map_provider(earlier, dependency->name);
        if (project) {
            ws_dependency_set(dependency, WS_DEPENDENCY_PROVIDED, NULL, project);
        } else if (ws_link_map_reuse(earlier, dependency)) {
            g_autofree char *how =
                g_strconcat("loaded before, by ", ws_object_label(earlier->entry_point), NULL);
            ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, dependency->target, how);
            return;
        }
    }
}

/* Its wheels for macOS and Windows have those libraries under other suffixes, and their runtimes.
 */
static bool is_in_torch(const char *name)
{
    g_autofree char *stem = ws_library_stem(name);
    g_autofree char *on_linux = g_strconcat(stem, ".so", NULL);
    return *name != '/' && (ws_provider_is_known(on_linux) || ws_library_matches("libomp", name) ||
                            ws_library_matches("libiomp5*", name));
}

/* The requirement in whose folder the loader would find it, or that has loaded it; or NULL. */
static const char *find_requirement(const WsTree *tree, WsLinkMap *map, const WsMapEntry *dependent,
                                    const char *name)
{
    const WsSupply *supply = tree->supply;
    bool is_preloaded = supply->has_preloader && !ws_object_is_program(map->entry_point);
    const char *project = ws_link_map_provider(map, name);
    if (ws_platform_os(tree->platform) != WS_OS_LINUX)
        return is_preloaded && is_in_torch(name) ? "torch" : NULL;
    if (project)
        return project;
    for (const WsMapEntry *above = dependent; above; above = above->parent)
        map->steps += strlen(ws_binary_search_path(above->object->binary)) / PATH_BYTES_PER_STEP;
    g_autoptr(GPtrArray) folders = ws_search_site_folders(tree, map, dependent);
    WS_EACH (const WsProvider, provider, supply->providers)
        if (!project && !provider->is_optional && ws_globs_match(provider->libraries, name) &&
            (is_preloaded || ws_strings_contain(folders, provider->folder)))
            project = provider->project;
    WS_EACH (const char, folder, folders)
        if (!project && !strchr(name, '/') && ws_tree_is_outside(tree, folder))
            project = ws_supply_guess(supply, name, folder);
    return project;
}

static bool resolve(WsLinkMap *map, const WsMapEntry *dependent, WsDependency *dependency,
                    void *data, GError **error)
{
    const WsLoader *loader = data;
    WsOs os = ws_platform_os(loader->tree->platform);
    if (os == WS_OS_MACOS)
        ws_dyld_search(loader->tree, map, dependent, dependency);
    else if (os == WS_OS_WINDOWS)
        ws_windows_search(loader->tree, map, dependent, dependency);
    else if (!ws_link_map_reuse(map, dependency) &&
             !ws_search(&(WsMachine){loader->tree}, map, dependent, dependency, error))
        return false;
    if (!dependency->target && !ws_object_is_program(map->entry_point))
        find_imported(loader->tree, map, dependent->object, dependency);
    if (dependency->target || dependency->kind != WS_DEPENDENCY_MISSING)
        return true;

    /* A library that only a later tag allows is for tag-floor to report. */
    dependency->kind = ws_loader_classify(loader, dependency->name, WS_LEVEL_NONE);
    if (dependency->kind == WS_DEPENDENCY_MISSING && loader->imported)
        find_in_package(loader->imported, map, dependency);
    const char *project = dependency->kind == WS_DEPENDENCY_MISSING
                              ? find_requirement(loader->tree, map, dependent, dependency->name)
                              : NULL;
    if (project)
        ws_dependency_set(dependency, WS_DEPENDENCY_PROVIDED, NULL, project);
    return true;
}

WsWalk ws_loader_walk(const WsLoader *loader, const GPtrArray *preloaded)
{
    return (WsWalk){resolve, (void *)loader, loader->tree->platform.libc, preloaded,
                    .is_pure = true};
}

/* What fails alone is loaded again, after the modules that its package imports. */
static bool load_after_imports(WsWalk *walk, GPtrArray *maps, GError **error)
{
    WsLoader loader = *(const WsLoader *)walk->data;
    WsWalk again = *walk;
    again.data = &loader;
    g_autoptr(WsImports) imports = NULL;
    WS_EACH (WsLinkMap, map, maps) {
        if (ws_object_is_program(map->entry_point) || !ws_link_map_lacks_library(map, 0))
            continue;
        if (!imports)
            imports = ws_imports_new(loader.tree->wheel, maps);
        g_autoptr(GPtrArray) imported = ws_imports_before(imports, map->entry_point);
        if (imported->len == 0)
            continue;
        loader.imported = imported;
        WsLinkMap *later = ws_link_map_new(&again, map->entry_point, error);
        if (!later)
            return false;
        ws_link_map_free(map);
        maps->pdata[map_index] = later;
    }
    return true;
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
    return load_after_imports(&walk, maps, error) ? g_steal_pointer(&maps) : NULL;
}
