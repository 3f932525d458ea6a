#include "platform/loader/dyld.h"

#include "platform/macos.h"

#define FIRST_SDK_WITHOUT_FALLBACK WS_VERSION_LEVEL(14, 0)
#define BYTES_PER_STEP 128

/* Lends what follows the token, if the path starts with it. */
static const char *after_token(const char *path, const char *token)
{
    const char *rest = g_str_has_prefix(path, token) ? path + strlen(token) : NULL;
    return rest && (!*rest || *rest == '/') ? rest : NULL;
}

/* Where a path that `owner` has leads in the tree; NULL if it leads elsewhere. In Python's process,
 * @executable_path is Python's folder. */
static char *expand(const WsMapEntry *owner, const char *path)
{
    const char *rest = after_token(path, "@loader_path");
    if (rest)
        return g_strconcat(owner->object->origin, rest, NULL);
    while (owner->parent)
        owner = owner->parent;
    rest = ws_object_is_program(owner->object) ? after_token(path, "@executable_path") : NULL;
    return rest ? g_strconcat(owner->object->origin, rest, NULL) : NULL;
}

static bool open_path(const WsTree *tree, WsLinkMap *map, const WsMapEntry *owner, const char *path,
                      const char *how, WsDependency *dependency)
{
    g_autofree char *expanded = expand(owner, path);
    g_autofree char *parent = expanded ? ws_path_parent(expanded) : NULL;
    g_autofree char *folder = parent ? ws_tree_resolve_folder(tree, parent) : NULL;
    WsObject *target = folder ? ws_tree_find(tree, folder, ws_path_base(expanded), false) : NULL;
    gsize length = strlen(expanded ? expanded : path) / BYTES_PER_STEP;
    map->steps += 1 + length * length;
    if (target)
        ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, target, how);
    return target != NULL;
}

/* The file's own entries come first, and then those of each file that led to it. */
static bool search_rpaths(const WsTree *tree, WsLinkMap *map, const WsMapEntry *dependent,
                          const char *rest, WsDependency *dependency)
{
    for (const WsMapEntry *above = dependent; above; above = above->parent) {
        WS_EACH (const char, entry, above->object->binary->search_folders) {
            g_autofree char *path = g_build_path("/", entry, rest, NULL);
            g_autofree char *how =
                g_strdup_printf("LC_RPATH %s%s%s", entry, above == dependent ? "" : " of ",
                                above == dependent ? "" : ws_object_label(above->object));
            if (open_path(tree, map, above, path, how, dependency))
                return true;
            if (ws_macos_is_system_path(path) && ws_macos_is_known_library(rest + 1)) {
                dependency->kind = WS_DEPENDENCY_SYSTEM;
                return true;
            }
            if (dependency->tried)
                ws_strings_add(dependency->tried, "%s (LC_RPATH of %s)", entry,
                               ws_path_base(above->object->path));
        }
    }
    return false;
}

/* A library that is loaded answers to its install name, whatever its file is called. */
static bool find_loaded(const WsTree *tree, WsLinkMap *map, WsDependency *dependency,
                        bool by_python)
{
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(tree, dependency->name, false);
    map->steps += namesakes->len;
    WS_EACH (WsObject, object, namesakes) {
        if (g_strcmp0(object->binary->soname, dependency->name) != 0)
            continue;
        const char *script = by_python ? ws_scripts_find(tree->scripts, map, object) : NULL;
        g_autofree char *how = script ? g_strconcat("loaded by ", script, NULL) : NULL;
        if (script || ws_link_map_entry(map, object)) {
            ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, object,
                              how ? how : "already loaded");
            return true;
        }
    }
    return false;
}

void ws_dyld_search(const WsTree *tree, WsLinkMap *map, const WsMapEntry *dependent,
                    WsDependency *dependency)
{
    const char *name = dependency->name;
    const char *rest = after_token(name, "@rpath");
    if (ws_macos_is_system_path(name)) {
        dependency->kind = WS_DEPENDENCY_SYSTEM;
        return;
    }
    if (*name == '@' && !rest) {
        open_path(tree, map, dependent, name, "named by its path", dependency);
        return;
    }
    if (find_loaded(tree, map, dependency, false) ||
        (rest && *rest && search_rpaths(tree, map, dependent, rest, dependency)) ||
        find_loaded(tree, map, dependency, true))
        return;
    if (dependent->object->binary->sdk < FIRST_SDK_WITHOUT_FALLBACK &&
        ws_macos_is_known_library(ws_path_base(name)))
        ws_dependency_set(dependency, WS_DEPENDENCY_SYSTEM, NULL, "in /usr/lib, as its SDK is old");
}

static void add_site_folder(const WsTree *tree, const WsMapEntry *owner, const char *path,
                            GPtrArray *folders)
{
    g_autofree char *expanded = expand(owner, path);
    g_autofree char *folder = expanded ? ws_path_normalize(expanded) : NULL;
    ws_tree_add_site_folder(tree, folder, folders);
}

GPtrArray *ws_dyld_site_folders(const WsTree *tree, const WsMapEntry *dependent, const char *name)
{
    GPtrArray *folders = ws_strings_new();
    add_site_folder(tree, dependent, name, folders);
    if (after_token(name, "@rpath"))
        for (const WsMapEntry *above = dependent; above; above = above->parent)
            WS_EACH (const char, entry, above->object->binary->search_folders)
                add_site_folder(tree, above, entry, folders);
    return folders;
}
