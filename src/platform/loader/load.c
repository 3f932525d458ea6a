#include "platform/loader/load.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/list.h"
#include "base/path.h"
#include "base/size.h"
#include "platform/library.h"
#include "platform/loader/cost.h"
#include "platform/loader/search.h"
#include "platform/loader/standin.h"
#include "platform/policy.h"
#include "platform/provider.h"
#include "wheel/version.h"

#include <string.h>

typedef struct {
    const WsLoader *loader;
    WsLinkMap *map;
    guint64 *steps;        /* taken by this process and those before it */
    GHashTable *by_name;   /* the names that need no search, to WsObject */
    GHashTable *by_object; /* a set */
} Process;

void ws_link_set(WsDependency *dependency, WsDependencyKind kind, WsObject *target, const char *how)
{
    g_free(dependency->how);
    dependency->kind = kind;
    dependency->target = target;
    dependency->how = g_strdup(how);
}

bool ws_dependency_is_pattern(const WsDependency *dependency)
{
    return dependency->is_dlopen && strchr(dependency->name, '*');
}

static void clear_link(void *pointer)
{
    WsDependency *dependency = pointer;
    g_free(dependency->name);
    g_free(dependency->how);
    g_ptr_array_unref(dependency->tried);
}

static void free_loaded(void *loaded)
{
    g_array_unref(((WsMapEntry *)loaded)->dependencies);
    g_free(loaded);
}

static bool spend(guint64 *spent, guint64 steps, const WsObject *object, GError **error)
{
    *spent += steps;
    return *spent <= WS_MAX_LOADER_STEPS ||
           ws_fail(error, WS_ERROR_LIMIT,
                   "%s: following the wheel's needs, search paths and symbols takes more than %s "
                   "steps, which is the limit",
                   ws_object_label(object), ws_count_text(WS_MAX_LOADER_STEPS).text);
}

static void remember_name(Process *process, const char *name, WsObject *object)
{
    if (!g_hash_table_contains(process->by_name, name))
        g_hash_table_insert(process->by_name, g_strdup(name), object);
}

static void map_object(Process *process, WsObject *object, const WsMapEntry *parent, bool is_opened)
{
    if (!g_hash_table_add(process->by_object, object))
        return;
    WsMapEntry *loaded = g_new(WsMapEntry, 1);
    *loaded = (WsMapEntry){object, parent, is_opened, parent ? parent->depth + 1 : 0,
                           ws_array_new(sizeof(WsDependency), clear_link)};
    g_ptr_array_add(process->map->entries, loaded);
    /* musl never reads a SONAME. */
    if (object->binary->soname && process->loader->tree->platform.libc != WS_LIBC_MUSL)
        remember_name(process, object->binary->soname, object);
}

static bool needs(const WsObject *object, const char *name)
{
    return ws_strings_contain(object->binary->needed, name);
}

/* Importing torch loads its own libraries, and those that they need from other wheels. */
static bool find_imported(const Process *process, const WsMapEntry *dependent,
                          WsDependency *dependency)
{
    const WsTree *tree = process->loader->tree;
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(tree, dependency->name, false);
    if (process->map->entry_point->binary->kind == WS_BINARY_PROGRAM)
        return false;
    WS_EACH (WsObject, object, namesakes) {
        WS_EACH (const WsObject, imported, tree->foreign) {
            bool brings_it = imported == object || (object->wheel != tree->wheel &&
                                                    imported->wheel != dependent->object->wheel &&
                                                    needs(imported, dependency->name));
            g_autofree char *project =
                brings_it ? ws_project_normalize(imported->wheel->name->project) : NULL;
            if (project && ws_provider_preloads(project)) {
                g_autofree char *how = g_strconcat("loaded by import ", project, NULL);
                ws_link_set(dependency, WS_DEPENDENCY_FOUND, object, how);
                return true;
            }
        }
    }
    return false;
}

WsDependencyKind ws_loader_promise(const WsLoader *loader, const char *name)
{
    WsPlatform platform = loader->tree->platform;
    guint level = ws_policy_library_level(platform.libc, name);
    /* A library that a later tag promises is for tag-floor to report, unless it can be bundled. */
    if (level != WS_LEVEL_NONE && (level <= platform.level || !loader->root))
        return WS_DEPENDENCY_SYSTEM;
    if (ws_library_match(loader->excluded, name, NULL))
        return WS_DEPENDENCY_EXCLUDED;
    return ws_library_is_gpu_driver(name) ? WS_DEPENDENCY_DRIVER : WS_DEPENDENCY_MISSING;
}

static bool find_promise(const WsLoader *loader, WsDependency *dependency)
{
    ws_link_set(dependency, ws_loader_promise(loader, dependency->name), NULL, NULL);
    return dependency->kind != WS_DEPENDENCY_MISSING;
}

static bool find_provider(const WsLoader *loader, WsDependency *dependency)
{
    /* An optional requirement is reason to doubt a fault, but not to leave a library out. */
    const char *provider = ws_tree_provider(loader->tree, dependency->name, !loader->root);
    if (provider)
        ws_link_set(dependency, WS_DEPENDENCY_PROVIDED, NULL, provider);
    return provider != NULL;
}

static bool resolve_in_root(const WsLoader *loader, const WsMapEntry *dependent,
                            WsDependency *dependency, GError **error)
{
    WsDependencyKind promised = dependency->kind;
    if (!ws_search_root(loader, dependent, dependency, error))
        return false;
    if (promised != WS_DEPENDENCY_MISSING)
        dependency->kind = promised;
    else if (dependency->target && (ws_object_match(loader->excluded, dependency->target) ||
                                    ws_globs_match(loader->excluded, dependency->target->path)))
        dependency->kind = WS_DEPENDENCY_EXCLUDED;
    return true;
}

/* A file that no search path leads to may have only its name in common with the library that `user`
 * was linked against. */
static bool verify_namesake(const WsLoader *loader, const WsMapEntry *dependent,
                            WsDependency *dependency, GError **error)
{
    WsObject *namesake = dependency->target;
    g_autofree char *how = g_strdup(dependency->how);
    ws_link_set(dependency, WS_DEPENDENCY_MISSING, NULL, NULL);
    if (!resolve_in_root(loader, dependent, dependency, error))
        return false;
    dependency->is_off_path =
        !dependency->target || ws_stands_in(namesake, dependent->object, dependency);
    if (dependency->is_off_path)
        ws_link_set(dependency, WS_DEPENDENCY_FOUND, namesake, how);
    return true;
}

static bool resolve(const Process *process, const WsMapEntry *dependent, WsDependency *dependency,
                    GError **error)
{
    const WsLoader *loader = process->loader;
    WsObject *known = g_hash_table_lookup(process->by_name, dependency->name);
    /* `repair` must not tie a user to a member that only happens to be loaded before it. */
    if (known &&
        !(loader->root && ws_loader_promise(loader, dependency->name) != WS_DEPENDENCY_MISSING)) {
        ws_link_set(dependency, WS_DEPENDENCY_FOUND, known, "already loaded");
        dependency->is_off_path = true;
        return true;
    }
    if (!spend(process->steps, ws_cost_of_search(loader, dependent, dependency), dependent->object,
               error))
        return false;
    if (ws_search_site(loader, dependent, dependency) ||
        find_imported(process, dependent, dependency))
        return true;
    if (!loader->root) {
        if (!find_promise(loader, dependency))
            find_provider(loader, dependency);
        return true;
    }
    /* A promised library is looked up too, for the symbols that it has. */
    if (!find_promise(loader, dependency) &&
        (ws_search_whole_site(loader, dependent, dependency) || find_provider(loader, dependency)))
        return dependency->kind != WS_DEPENDENCY_FOUND ||
               verify_namesake(loader, dependent, dependency, error);
    return resolve_in_root(loader, dependent, dependency, error);
}

static bool follow(Process *process, WsMapEntry *dependent, const char *name, bool is_dlopen,
                   GError **error)
{
    const WsLoader *loader = process->loader;
    WsDependency new_link = {g_strdup(name), is_dlopen, WS_DEPENDENCY_MISSING,
                             .tried = ws_strings_new()};
    g_array_append_val(dependent->dependencies, new_link);
    WsDependency *dependency =
        &g_array_index(dependent->dependencies, WsDependency, dependent->dependencies->len - 1);
    if (!resolve(process, dependent, dependency, error) ||
        !spend(process->steps, ws_cost_of_link(dependency), dependent->object, error))
        return false;
    ws_strings_remove_repeats(dependency->tried);
    /* Before any redirection, which may depend on who asks. */
    if (dependency->kind == WS_DEPENDENCY_FOUND)
        remember_name(process, name, dependency->target);
    if (loader->redirect)
        loader->redirect(dependent, dependency, loader->redirect_data);
    if (dependency->kind != WS_DEPENDENCY_FOUND)
        return true;
    if (dependent->depth == WS_MAX_DEPENDENCY_DEPTH)
        return ws_fail(error, WS_ERROR_LIMIT,
                       "the needs of %s go more than %d deep, which is the limit",
                       ws_object_label(process->map->entry_point), WS_MAX_DEPENDENCY_DEPTH);
    map_object(process, dependency->target, dependent, is_dlopen);
    return true;
}

/* Breadth first. A dlopen() comes only once everything that is needed has been loaded. */
static bool run(Process *process, WsObject *first, GError **error)
{
    GPtrArray *loaded = process->map->entries;
    guint needs_done = loaded->len;
    guint opens_done = loaded->len;
    map_object(process, first, NULL, false);
    while (opens_done < loaded->len) {
        bool is_dlopen = needs_done == loaded->len;
        WsMapEntry *dependent = loaded->pdata[is_dlopen ? opens_done++ : needs_done++];
        g_autoptr(GPtrArray) names =
            is_dlopen ? ws_library_dlopen_targets(ws_object_soname(dependent->object))
                      : g_ptr_array_ref(dependent->object->binary->needed);
        WS_EACH (const char, name, names)
            if (!follow(process, dependent, name, is_dlopen, error))
                return false;
    }
    return true;
}

static bool run_preloads(Process *process, GError **error)
{
    const WsLoader *loader = process->loader;
    for (guint is_own = 0; is_own < 2 && loader->preloads->len > 0; is_own++)
        WS_EACH (WsObject, object, is_own ? loader->tree->objects : loader->tree->foreign)
            if (ws_object_is_preloaded(loader->preloads, object) && !run(process, object, error))
                return false;
    return true;
}

static WsLinkMap *load_counting(const WsLoader *loader, WsObject *first, guint64 *steps,
                                GError **error)
{
    g_autoptr(WsLinkMap) map = g_new(WsLinkMap, 1);
    *map = (WsLinkMap){first, g_ptr_array_new_with_free_func(free_loaded)};
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_object = g_hash_table_new(NULL, NULL);
    Process process = {loader, map, steps, by_name, by_object};
    /* A program has a process of its own, and `repair` gives every file a path that needs no help.
     */
    bool has_preloads = first->binary->kind != WS_BINARY_PROGRAM && !loader->root;
    return (!has_preloads || run_preloads(&process, error)) && run(&process, first, error)
               ? g_steal_pointer(&map)
               : NULL;
}

WsLinkMap *ws_load(const WsLoader *loader, WsObject *first, GError **error)
{
    return load_counting(loader, first, &(guint64){0}, error);
}

void ws_link_map_free(WsLinkMap *map)
{
    if (map)
        g_ptr_array_unref(map->entries);
    g_free(map);
}

GPtrArray *ws_loads_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ws_link_map_free);
}

GHashTable *ws_loads_objects(const GPtrArray *maps)
{
    GHashTable *objects = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsLinkMap, map, maps)
        WS_EACH (const WsMapEntry, loaded, map->entries)
            g_hash_table_add(objects, loaded->object);
    return objects;
}

static void add_namesakes(GHashTable *wanted, GHashTable *seen, const WsTree *tree,
                          const char *name, bool is_pattern)
{
    if (g_hash_table_contains(seen, name))
        return;
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(tree, name, is_pattern);
    if (is_pattern || namesakes->len > 0)
        g_hash_table_add(seen, g_strdup(name));
    WS_EACH (WsObject, object, namesakes)
        g_hash_table_add(wanted, object);
}

static GHashTable *find_wanted(const WsTree *tree)
{
    GHashTable *wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    WS_EACH (const WsObject, dependent, tree->objects) {
        g_autoptr(GPtrArray) patterns = ws_library_dlopen_targets(ws_object_soname(dependent));
        WS_EACH (const char, pattern, patterns)
            add_namesakes(wanted, seen, tree, pattern, true);
        WS_EACH (const char, name, dependent->binary->needed)
            add_namesakes(wanted, seen, tree, ws_path_base(name), false);
    }
    return wanted;
}

static bool reach(GHashTable *reached, const WsLinkMap *map, guint64 *steps, GError **error)
{
    WS_EACH (const WsMapEntry, loaded, map->entries)
        if (g_hash_table_add(reached, loaded->object) &&
            !spend(steps, ws_cost_of_judging(map, loaded->object), loaded->object, error))
            return false;
    return true;
}

GPtrArray *ws_load_all(const WsLoader *loader, GError **error)
{
    enum {
        ENTRY_POINTS,
        UNWANTED,
        THE_REST
    };
    g_autoptr(GPtrArray) maps = ws_loads_new();
    g_autoptr(GHashTable) wanted = find_wanted(loader->tree);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    guint64 steps = 0;
    for (guint round = ENTRY_POINTS; round <= THE_REST; round++) {
        WS_EACH (WsObject, object, loader->tree->objects) {
            if (round == ENTRY_POINTS
                    ? !ws_object_is_entry_point(object)
                    : g_hash_table_contains(reached, object) ||
                          (round == UNWANTED && g_hash_table_contains(wanted, object)))
                continue;
            WsLinkMap *map = load_counting(loader, object, &steps, error);
            if (!map)
                return NULL;
            g_ptr_array_add(maps, map);
            if (!reach(reached, map, &steps, error))
                return NULL;
        }
    }
    return g_steal_pointer(&maps);
}

char *ws_map_entry_chain(const WsMapEntry *loaded)
{
    GString *chain = g_string_new(ws_object_label(loaded->object));
    for (const WsMapEntry *dependent = loaded->parent; dependent; dependent = dependent->parent)
        g_string_prepend(g_string_prepend(chain, " -> "), ws_object_label(dependent->object));
    return g_string_free(chain, false);
}
