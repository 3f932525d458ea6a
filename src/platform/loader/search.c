#include "platform/loader/search.h"

#include "base/list.h"
#include "base/path.h"
#include "platform/loader/paths.h"

#include <string.h>

/* One search path, or one list of folders. */
typedef struct {
    const WsObject *owner; /* NULL for a list of folders */
    const char *kind;
    GPtrArray *entries;
} Step;

static void clear_step(void *step)
{
    g_ptr_array_unref(((Step *)step)->entries);
}

static void add_path(GArray *steps, const WsLoader *loader, const WsObject *owner)
{
    const WsBinary *elf = owner->binary;
    Step step = {owner, elf->runpath ? "RUNPATH" : "RPATH",
                 ws_search_path_entries(ws_binary_search_path(elf), loader->tree->platform.libc)};
    g_array_append_val(steps, step);
}

static void add_folders(GArray *steps, const char *kind, const GPtrArray *folders)
{
    if (folders)
        g_array_append_vals(steps, &(Step){NULL, kind, g_ptr_array_ref((GPtrArray *)folders)}, 1);
}

/* A file that was opened with dlopen() inherits nothing from the one that opened it. */
static const WsMapEntry *inherits_from(const WsMapEntry *loaded)
{
    return loaded->is_opened ? NULL : loaded->parent;
}

static GArray *plan_search(const WsLoader *loader, const WsMapEntry *dependent)
{
    GArray *steps = ws_array_new(sizeof(Step), clear_step);
    bool is_musl = loader->tree->platform.libc == WS_LIBC_MUSL;
    bool has_runpath = dependent->object->binary->runpath != NULL;
    if (is_musl)
        add_folders(steps, "the library path", loader->early_folders);
    for (const WsMapEntry *above = dependent; above; above = inherits_from(above))
        if (is_musl || (!has_runpath && !above->object->binary->runpath))
            add_path(steps, loader, above->object);
    if (!is_musl)
        add_folders(steps, "the library path", loader->early_folders);
    if (!is_musl && has_runpath)
        add_path(steps, loader, dependent->object);
    add_folders(steps, "a system folder", loader->late_folders);
    return steps;
}

static void set_found(WsDependency *dependency, WsObject *target, const WsMapEntry *dependent,
                      const Step *step, const char *entry)
{
    g_autofree char *how =
        !step->owner ? g_strdup(step->kind)
        : step->owner == dependent->object
            ? g_strdup_printf("%s %s", step->kind, entry)
            : g_strdup_printf("%s %s of %s", step->kind, entry, ws_object_label(step->owner));
    ws_link_set(dependency, WS_DEPENDENCY_FOUND, target, how);
}

static void note_tried(WsDependency *dependency, const Step *step, const char *entry)
{
    ws_strings_add(dependency->tried, "%s (%s of %s)", *entry ? entry : "\"\"", step->kind,
                   ws_path_base(step->owner->path));
}

static bool open_in_site(const WsLoader *loader, const WsMapEntry *dependent,
                         WsDependency *dependency)
{
    g_autofree char *entry = ws_path_parent(dependency->name);
    g_autofree char *folder =
        dependent->object->wheel && loader->tree->platform.libc != WS_LIBC_MUSL
            ? ws_entry_site_folder(loader->tree, dependent->object->origin, entry)
            : NULL;
    WsObject *target =
        folder ? ws_tree_find(loader->tree, folder, ws_path_base(dependency->name), false) : NULL;
    if (target)
        ws_link_set(dependency, WS_DEPENDENCY_FOUND, target, "named by its path");
    return target != NULL;
}

bool ws_search_site(const WsLoader *loader, const WsMapEntry *dependent, WsDependency *dependency)
{
    if (strchr(dependency->name, '/'))
        return open_in_site(loader, dependent, dependency);
    g_autoptr(GArray) steps = plan_search(loader, dependent);
    WS_EACH_IN_ARRAY (const Step, step, steps) {
        if (!step->owner || !step->owner->wheel)
            continue;
        WS_EACH (const char, entry, step->entries) {
            g_autofree char *folder =
                ws_entry_site_folder(loader->tree, step->owner->origin, entry);
            WsObject *target = folder ? ws_tree_find(loader->tree, folder, dependency->name,
                                                     ws_dependency_is_pattern(dependency))
                                      : NULL;
            if (target) {
                set_found(dependency, target, dependent, step, entry);
                return true;
            }
            if (!loader->root)
                note_tried(dependency, step, entry);
        }
    }
    return false;
}

static guint rank_namesake(const WsLoader *loader, const WsObject *dependent,
                           const WsObject *namesake, const char *name)
{
    return 4U * (namesake->wheel == loader->tree->wheel) +
           2U * g_str_equal(ws_path_base(namesake->path), name) +
           1U * g_str_equal(namesake->origin, dependent->origin);
}

bool ws_search_whole_site(const WsLoader *loader, const WsMapEntry *dependent,
                          WsDependency *dependency)
{
    const char *name = ws_path_base(dependency->name);
    g_autoptr(GPtrArray) namesakes =
        ws_tree_find_anywhere(loader->tree, name, ws_dependency_is_pattern(dependency));
    WsObject *choice = NULL;
    WS_EACH (WsObject, object, namesakes)
        if (object != dependent->object &&
            (!choice || rank_namesake(loader, dependent->object, object, name) >
                            rank_namesake(loader, dependent->object, choice, name)))
            choice = object;
    if (choice)
        ws_link_set(dependency, WS_DEPENDENCY_FOUND, choice,
                    choice->wheel == loader->tree->wheel ? "in the wheel" : "in a companion");
    return choice != NULL;
}

/* Sets *found, unless there is nothing that the loader would take. */
static bool try_file(const WsLoader *loader, const char *path, WsDependency *dependency,
                     WsObject **found, GError **error)
{
    g_autoptr(GError) failure = NULL;
    *found = ws_root_open_library(loader->root, path, loader->tree->platform, &failure);
    if (*found)
        return true;
    if (failure->code != WS_ERROR_USAGE && failure->code != WS_ERROR_CORRUPT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *folder = ws_path_parent(path);
    if (failure->code == WS_ERROR_CORRUPT || g_file_test(folder, G_FILE_TEST_IS_DIR))
        ws_strings_add(dependency->tried, "%s",
                       failure->code == WS_ERROR_CORRUPT ? failure->message : folder);
    return true;
}

/* NULL if the entry is about the site. */
static char *root_folder(const WsLoader *loader, const WsObject *owner, const char *entry)
{
    const char *rest = ws_entry_after_origin(entry);
    if (!owner)
        return g_strdup(entry);
    if (rest)
        return owner->wheel ? NULL : g_strconcat(owner->origin, rest, NULL);
    return *entry ? ws_root_path(loader->root, entry) : NULL;
}

static bool try_step(const WsLoader *loader, const WsMapEntry *dependent, const Step *step,
                     WsDependency *dependency, GError **error)
{
    WS_EACH (const char, entry, step->entries) {
        g_autofree char *folder = root_folder(loader, step->owner, entry);
        if (!folder)
            continue;
        g_autoptr(GPtrArray) matches = ws_dependency_is_pattern(dependency)
                                           ? ws_root_list(loader->root, folder, dependency->name)
                                           : NULL;
        g_autofree char *path = g_build_filename(
            folder, matches && matches->len ? matches->pdata[0] : dependency->name, NULL);
        WsObject *target = NULL;
        if (!try_file(loader, path, dependency, &target, error))
            return false;
        if (target) {
            set_found(dependency, target, dependent, step, entry);
            break;
        }
    }
    return true;
}

static bool open_in_root(const WsLoader *loader, const WsMapEntry *dependent,
                         WsDependency *dependency, GError **error)
{
    g_autofree char *path = root_folder(loader, dependent->object, dependency->name);
    WsObject *target = NULL;
    if (path && !try_file(loader, path, dependency, &target, error))
        return false;
    if (target)
        ws_link_set(dependency, WS_DEPENDENCY_FOUND, target, "named by its path");
    return true;
}

bool ws_search_root(const WsLoader *loader, const WsMapEntry *dependent, WsDependency *dependency,
                    GError **error)
{
    if (strchr(dependency->name, '/'))
        return open_in_root(loader, dependent, dependency, error);
    g_autoptr(GArray) steps = plan_search(loader, dependent);
    for (const WsMapEntry *above = dependent->parent; above; above = above->parent)
        add_path(steps, loader, above->object);
    /* The parts of one release lie together, and must not be mixed with another's. */
    if (dependency->is_dlopen && !dependent->object->wheel) {
        Step beside = {NULL, "beside the library that opens it", ws_strings_new()};
        g_ptr_array_add(beside.entries, ws_path_parent(dependent->object->path));
        g_array_prepend_val(steps, beside);
    }
    WS_EACH_IN_ARRAY (const Step, step, steps)
        if (!dependency->target && !try_step(loader, dependent, step, dependency, error))
            return false;
    return true;
}
