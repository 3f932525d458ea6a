#include "platform/loader/search.h"

#define BYTES_PER_STEP 128
#define NAMES_PER_STEP 8

const char *ws_entry_after_origin(const char *entry)
{
    if (g_str_has_prefix(entry, "${ORIGIN}"))
        return entry + strlen("${ORIGIN}");
    const char *rest = g_str_has_prefix(entry, "$ORIGIN") ? entry + strlen("$ORIGIN") : NULL;
    return rest && !g_ascii_isalnum(*rest) && *rest != '_' ? rest : NULL;
}

char *ws_entry_to(const char *origin, const char *folder)
{
    g_autofree char *way = ws_path_relative(origin, folder);
    return g_build_path("/", "$ORIGIN", way, NULL);
}

char *ws_entry_folder(const char *origin, const char *entry)
{
    const char *rest = ws_entry_after_origin(entry);
    g_autofree char *path = rest ? g_strconcat(origin, rest, NULL) : NULL;
    return path ? ws_path_normalize(path) : NULL;
}

GPtrArray *ws_search_path_entries(const WsBinary *binary, WsLibc libc)
{
    const char *path = ws_binary_search_path(binary);
    if (libc != WS_LIBC_MUSL)
        return ws_strings_split(path, ":");
    /* musl voids a whole path that has a token other than $ORIGIN. */
    for (const char *dollar = strchr(path, '$'); dollar; dollar = strchr(dollar + 1, '$'))
        if (!ws_entry_after_origin(dollar))
            return ws_strings_new();
    return ws_strings_split(path, ":\n");
}

char *ws_entry_in_tree(const WsTree *tree, const WsObject *owner, const char *entry)
{
    const char *rest = owner->wheel ? ws_entry_after_origin(entry) : NULL;
    g_autofree char *path = rest ? g_strconcat(owner->origin, rest, NULL) : NULL;
    return path ? ws_tree_resolve_folder(tree, path) : NULL;
}

char *ws_entry_in_sysroot(const WsMachine *machine, const WsObject *owner, const char *entry)
{
    const char *rest = ws_entry_after_origin(entry);
    if (!machine->sysroot || !*entry || (rest && owner->wheel))
        return NULL;
    g_autofree char *path =
        ws_sysroot_expand(machine->sysroot, machine->tree->platform.arch, rest ? rest : entry);
    return rest ? g_strconcat(owner->origin, path, NULL) : ws_sysroot_path(machine->sysroot, path);
}

static bool open_file(const WsMachine *machine, const char *path, const char *how,
                      WsDependency *dependency, GError **error)
{
    g_autofree char *fault = NULL;
    WsObject *target = NULL;
    if (!ws_sysroot_open(machine->sysroot, path, machine->tree->platform, &target, &fault, error))
        return false;
    g_autofree char *folder = ws_path_parent(path);
    if (target)
        ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, target, how);
    else if (dependency->tried && (fault || ws_sysroot_find(machine->sysroot, folder)))
        ws_strings_add(dependency->tried, "%s", fault ? fault : folder);
    else if (dependency->tried && g_strcmp0(how, WS_BY_LIBRARY_PATH) == 0)
        ws_strings_add(dependency->tried, "%s (no such folder)", folder);
    return true;
}

bool ws_search_folder(const WsMachine *machine, const char *folder, const char *how,
                      WsDependency *dependency, GError **error)
{
    g_autoptr(GPtrArray) matches = ws_dependency_is_pattern(dependency)
                                       ? ws_sysroot_list(machine->sysroot, folder, dependency->name)
                                       : NULL;
    g_autofree char *path = g_build_filename(
        folder, matches && matches->len ? matches->pdata[0] : dependency->name, NULL);
    return dependency->target || open_file(machine, path, how, dependency, error);
}

static bool search_folders(const WsMachine *machine, const GPtrArray *folders, const char *how,
                           WsDependency *dependency, GError **error)
{
    WS_EACH (const char, folder, folders)
        if (!dependency->target && !ws_search_folder(machine, folder, how, dependency, error))
            return false;
    return true;
}

/* A member's search path is split and followed through the tree once, however much is sought. */
static GPtrArray *list_entries(const WsTree *tree, WsLinkMap *map, WsObject *owner)
{
    if (owner->entries)
        return g_ptr_array_ref(owner->entries);
    GPtrArray *entries = ws_search_path_entries(owner->binary, map->libc);
    map->steps += strlen(ws_binary_search_path(owner->binary)) / BYTES_PER_STEP;
    if (!owner->wheel)
        return entries;
    owner->entries = g_ptr_array_ref(entries);
    owner->folders = ws_strings_new();
    WS_EACH (const char, entry, entries) {
        map->steps += 1 + strlen(entry) * strlen(owner->origin) / BYTES_PER_STEP / BYTES_PER_STEP;
        g_ptr_array_add(owner->folders, ws_entry_in_tree(tree, owner, entry));
    }
    return entries;
}

static void find_in_tree(const WsTree *tree, const WsObject *owner, const char *entry,
                         const char *folder, WsDependency *dependency)
{
    const char *kind = owner->binary->runpath ? "RUNPATH" : "RPATH";
    WsObject *target =
        ws_tree_find(tree, folder, dependency->name, ws_dependency_is_pattern(dependency));
    g_autofree char *how =
        target && dependency->tried ? g_strdup_printf("%s %s", kind, entry) : NULL;
    if (target)
        ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, target, how);
}

bool ws_search_path_of(const WsMachine *machine, WsLinkMap *map, WsObject *owner,
                       WsDependency *dependency, GError **error)
{
    const WsTree *tree = machine->tree;
    const char *kind = owner->binary->runpath ? "RUNPATH" : "RPATH";
    g_autoptr(GPtrArray) entries = list_entries(tree, map, owner);
    map->steps += entries->len / NAMES_PER_STEP;
    for (guint i = 0; i < entries->len && !dependency->target; i++) {
        const char *entry = entries->pdata[i];
        const char *installed = owner->folders ? owner->folders->pdata[i] : NULL;
        g_autofree char *folder = ws_entry_in_sysroot(machine, owner, entry);
        bool is_listed = dependency->tried && !machine->sysroot;
        if (!installed && !folder && !is_listed)
            continue;
        map->steps +=
            1 + (strlen(owner->path) + strlen(entry) + strlen(dependency->name)) / BYTES_PER_STEP;
        if (ws_dependency_is_pattern(dependency))
            map->steps += (tree->objects->len + tree->foreign->len) / NAMES_PER_STEP;

        if (installed)
            find_in_tree(tree, owner, entry, installed, dependency);
        if (folder && !ws_search_folder(machine, folder, kind, dependency, error))
            return false;
        if (is_listed && !dependency->target)
            ws_strings_add(dependency->tried, "%s (%s of %s)", *entry ? entry : "\"\"", kind,
                           ws_path_base(owner->path));
    }
    return true;
}

static bool open_by_path(const WsMachine *machine, const WsLinkMap *map, const WsObject *owner,
                         WsDependency *dependency, GError **error)
{
    const char *how = "named by its path";
    if (map->libc == WS_LIBC_MUSL && ws_entry_after_origin(dependency->name))
        return true;
    g_autofree char *entry = ws_path_parent(dependency->name);
    g_autofree char *folder = ws_entry_in_tree(machine->tree, owner, entry);
    WsObject *member =
        folder ? ws_tree_find(machine->tree, folder, ws_path_base(dependency->name), false) : NULL;
    if (member)
        ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, member, how);
    g_autofree char *path = ws_entry_in_sysroot(machine, owner, dependency->name);
    return !path || open_file(machine, path, how, dependency, error);
}

/* What dlopen() has loaded inherits nothing from its caller, but the program's path serves all. */
static const WsMapEntry *inherits_from(const WsLinkMap *map, const WsMapEntry *entry)
{
    if (!entry->is_opened)
        return entry->parent;
    return ws_object_is_program(map->entry_point) ? map->entries->pdata[0] : NULL;
}

/* musl inherits a path of either kind, and its dlopen() ignores the caller's. */
static bool search_inherited(const WsMachine *machine, WsLinkMap *map, const WsMapEntry *dependent,
                             WsDependency *dependency, GError **error)
{
    bool is_musl = map->libc == WS_LIBC_MUSL;
    const WsMapEntry *above = is_musl && dependency->is_dlopen
                                  ? inherits_from(map, &(WsMapEntry){.is_opened = true})
                                  : dependent;
    map->steps += dependent->depth / NAMES_PER_STEP;
    for (; above && !dependency->target; above = inherits_from(map, above)) {
        if (!*ws_binary_search_path(above->object->binary))
            continue;
        if ((is_musl || !above->object->binary->runpath) &&
            !ws_search_path_of(machine, map, above->object, dependency, error))
            return false;
        if (dependency->target && dependency->how && above != dependent) {
            g_autofree char *how = dependency->how;
            dependency->how = g_strconcat(how, " of ", ws_object_label(above->object), NULL);
        }
    }
    return true;
}

bool ws_search(const WsMachine *machine, WsLinkMap *map, const WsMapEntry *dependent,
               WsDependency *dependency, GError **error)
{
    if (strchr(dependency->name, '/'))
        return open_by_path(machine, map, dependent->object, dependency, error);

    bool is_musl = map->libc == WS_LIBC_MUSL;
    bool has_runpath = !is_musl && dependent->object->binary->runpath;
    const char *how = WS_BY_LIBRARY_PATH;
    return (!is_musl || search_folders(machine, machine->library_path, how, dependency, error)) &&
           (has_runpath || search_inherited(machine, map, dependent, dependency, error)) &&
           (is_musl || search_folders(machine, machine->library_path, how, dependency, error)) &&
           (!has_runpath ||
            ws_search_path_of(machine, map, dependent->object, dependency, error)) &&
           search_folders(machine, machine->system_folders, "a system folder", dependency, error);
}

static void add_site_folders(const WsTree *tree, const WsObject *owner, GPtrArray *folders)
{
    g_autoptr(GPtrArray) entries = ws_search_path_entries(owner->binary, tree->platform.libc);
    WS_EACH (const char, entry, entries) {
        g_autofree char *folder = ws_entry_folder(owner->origin, entry);
        ws_tree_add_site_folder(tree, folder, folders);
        if (g_strcmp0(folder, "lib") == 0)
            g_ptr_array_add(folders, g_strdup("../.."));
    }
}

GPtrArray *ws_search_site_folders(const WsTree *tree, const WsLinkMap *map,
                                  const WsMapEntry *dependent)
{
    GPtrArray *folders = ws_strings_new();
    for (const WsMapEntry *above = dependent; above; above = inherits_from(map, above)) {
        bool has_runpath = map->libc != WS_LIBC_MUSL && above->object->binary->runpath;
        if (!has_runpath || above == dependent)
            add_site_folders(tree, above->object, folders);
        if (has_runpath && above == dependent)
            break;
    }
    return folders;
}
