#include "platform/loader/tree.h"

#include "platform/library.h"
#include "platform/target.h"
#include "wheel/scheme.h"

#include <stdlib.h>

/* The file systems of macOS and Windows ignore case. */
static char *fold(const WsTree *tree, const char *path)
{
    return ws_platform_os(tree->platform) == WS_OS_LINUX ? g_strdup(path)
                                                         : g_ascii_strdown(path, -1);
}

static void install_member(WsTree *tree, const WsWheel *wheel, const WsMember *member)
{
    g_autofree char *installed = ws_scheme_installed_path(member->name, tree->python_minor);
    g_autofree char *path = ws_path_normalize(installed);
    if (!path)
        return;
    g_ptr_array_add(tree->files, g_strdup(path));
    WsBinary *binary = ws_binary_slice(member->binary, tree->platform.arch);
    if (!ws_platform_runs(tree->platform, binary) || !binary->is_dynamic)
        return;
    WsObject *object = g_new0(WsObject, 1);
    object->origin = ws_path_parent(path);
    object->path = g_steal_pointer(&path);
    object->wheel = wheel;
    object->member_name = g_strdup(member->name);
    object->binary = ws_binary_ref(binary);
    object->content = member->content ? ws_content_ref(member->content) : NULL;
    object->has_sha256 = member->has_sums;
    object->sha256 = member->sums.sha256;
    object->is_extension = ws_binary_is_extension(binary, member->name);
    g_ptr_array_add(wheel == tree->wheel ? tree->objects : tree->foreign, object);
    g_autofree char *key = fold(tree, object->path);
    g_autofree char *soname = fold(tree, ws_object_soname(object));
    /* A DLL may import from a program. */
    if ((binary->kind == WS_BINARY_PROGRAM && binary->os != WS_OS_WINDOWS) ||
        g_hash_table_contains(tree->by_path, key))
        return;
    ws_index_add(tree->by_name, ws_path_base(key), object);
    ws_index_add(tree->by_name, soname, object);
    g_hash_table_insert(tree->by_path, g_steal_pointer(&key), object);
}

static void install(WsTree *tree, const WsWheel *wheel)
{
    WS_EACH (const WsMember, member, wheel->members)
        install_member(tree, wheel, member);
}

WsTree *ws_tree_new(const WsWheel *wheel, const GPtrArray *companions, WsPlatform platform)
{
    WsTree *tree = g_new(WsTree, 1);
    *tree = (WsTree){
        .wheel = wheel,
        .platform = platform,
        .python_minor = ws_wheel_python_minor(wheel),
        .objects = g_ptr_array_new_with_free_func((GDestroyNotify)ws_object_free),
        .foreign = g_ptr_array_new_with_free_func((GDestroyNotify)ws_object_free),
        .supply = ws_supply_new(wheel, companions, platform.arch),
        .scripts = ws_scripts_new(),
        .by_path = ws_table_new(NULL),
        .by_name = ws_index_new(),
        .files = ws_strings_new(),
    };
    if (!platform.arch)
        return tree;
    ws_strings_add(tree->files, "bin/python");
    install(tree, wheel);
    WS_EACH (const WsWheel, companion, companions)
        install(tree, companion);
    ws_strings_sort(tree->files);
    return tree;
}

void ws_tree_free(WsTree *tree)
{
    if (!tree)
        return;
    g_hash_table_unref(tree->by_path);
    g_hash_table_unref(tree->by_name);
    g_ptr_array_unref(tree->files);
    g_ptr_array_unref(tree->objects);
    g_ptr_array_unref(tree->foreign);
    ws_supply_free(tree->supply);
    ws_scripts_free(tree->scripts);
    g_free(tree);
}

static int compare_beginnings(const void *prefix, const void *file)
{
    const GString *text = prefix;
    return strncmp(text->str, *(const char *const *)file, text->len);
}

/* `folder` is empty or ends in a slash. */
static bool has_folder(const WsTree *tree, const GString *folder)
{
    return tree->files->len > 0 && bsearch(folder, tree->files->pdata, tree->files->len,
                                           sizeof(char *), compare_beginnings);
}

char *ws_tree_resolve_folder(const WsTree *tree, const char *path)
{
    g_autoptr(GPtrArray) steps = ws_strings_split(path, "/");
    g_autoptr(GString) folder = g_string_new(NULL);
    WS_EACH (const char, step, steps) {
        if (g_str_equal(step, "..")) {
            if (folder->len == 0 || !has_folder(tree, folder))
                return NULL;
            g_string_truncate(folder, folder->len - 1);
            g_string_truncate(folder, (gsize)(ws_path_base(folder->str) - folder->str));
        } else if (*step && !g_str_equal(step, ".")) {
            g_string_append_c(g_string_append(folder, step), '/');
        }
    }
    return has_folder(tree, folder) ? ws_path_parent(folder->str) : NULL;
}

static GPtrArray *find_by_pattern(const WsTree *tree, const char *pattern)
{
    GPtrArray *found = g_ptr_array_new();
    for (guint is_foreign = 0; is_foreign < 2; is_foreign++)
        WS_EACH (WsObject, object, is_foreign ? tree->foreign : tree->objects)
            if (ws_glob_matches(pattern, ws_path_base(object->path)))
                g_ptr_array_add(found, object);
    return found;
}

void ws_tree_add_site_folder(const WsTree *tree, const char *path, GPtrArray *folders)
{
    g_autofree char *site = ws_scheme_installed_path("", tree->python_minor);
    if (path && g_str_has_prefix(path, site))
        g_ptr_array_add(folders, g_strdup(path + strlen(site)));
}

bool ws_tree_is_outside(const WsTree *tree, const char *folder)
{
    g_autofree char *top = ws_path_top(folder);
    g_autofree char *installed = ws_scheme_installed_path(top, tree->python_minor);
    g_autofree char *resolved = ws_tree_resolve_folder(tree, installed);
    return !resolved || g_str_equal(top, "..");
}

WsObject *ws_tree_find(const WsTree *tree, const char *folder, const char *name, bool is_pattern)
{
    if (!is_pattern) {
        g_autofree char *path = g_build_path("/", folder, name, NULL);
        g_autofree char *key = fold(tree, path);
        return g_hash_table_lookup(tree->by_path, key);
    }
    g_autoptr(GPtrArray) found = find_by_pattern(tree, name);
    WsObject *shortest = NULL;
    WS_EACH (WsObject, object, found)
        if (g_str_equal(object->origin, folder) &&
            (!shortest || strlen(object->path) < strlen(shortest->path)))
            shortest = object;
    return shortest;
}

GPtrArray *ws_tree_find_anywhere(const WsTree *tree, const char *name, bool is_pattern)
{
    if (is_pattern)
        return find_by_pattern(tree, name);
    g_autofree char *key = fold(tree, name);
    GPtrArray *namesakes = g_hash_table_lookup(tree->by_name, key);
    return namesakes ? g_ptr_array_ref(namesakes) : g_ptr_array_new();
}

GPtrArray *ws_tree_list_preloaded(const WsTree *tree, const GPtrArray *patterns)
{
    GPtrArray *preloaded = g_ptr_array_new();
    for (guint is_own = 0; is_own < 2 && patterns->len > 0; is_own++)
        WS_EACH (WsObject, object, is_own ? tree->objects : tree->foreign)
            if (ws_object_is_preloaded(patterns, object))
                g_ptr_array_add(preloaded, object);
    return preloaded;
}

static void add_namesakes(const WsTree *tree, const GPtrArray *names, bool are_patterns,
                          GHashTable *seen, GHashTable *named)
{
    WS_EACH (const char, name, names) {
        if (!g_hash_table_add(seen, g_strdup(ws_path_base(name))))
            continue;
        g_autoptr(GPtrArray) namesakes =
            ws_tree_find_anywhere(tree, ws_path_base(name), are_patterns);
        WS_EACH (WsObject, object, namesakes)
            g_hash_table_add(named, object);
    }
}

GPtrArray *ws_tree_list_top_down(const WsTree *tree, bool follows_names)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = ws_table_new(NULL);
    WS_EACH (WsObject, object, tree->objects) {
        add_namesakes(tree, ws_object_parts(object), true, seen, named);
        add_namesakes(tree, object->binary->needed, false, seen, named);
    }
    g_autoptr(GHashTable) opened = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsObject, object, tree->objects)
        if (follows_names)
            add_namesakes(tree, object->binary->library_names, false, seen, opened);

    GPtrArray *objects = g_ptr_array_new();
    for (guint round = 0; round < 4; round++) {
        WS_EACH (WsObject, object, tree->objects) {
            guint own = ws_object_is_entry_point(object)        ? 0
                        : g_hash_table_contains(named, object)  ? 3
                        : g_hash_table_contains(opened, object) ? 2
                                                                : 1;
            if (own == round)
                g_ptr_array_add(objects, object);
        }
    }
    return objects;
}
