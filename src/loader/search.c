#include "loader/search.h"

#include "base/list.h"
#include "base/path.h"
#include "loader/paths.h"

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
    const WsElf *elf = owner->binary->elf;
    Step step = {owner, elf->runpath ? "RUNPATH" : "RPATH",
                 ws_search_path_entries(ws_elf_search_path(elf), loader->site->platform.libc)};
    g_array_append_val(steps, step);
}

static void add_folders(GArray *steps, const char *kind, const GPtrArray *folders)
{
    if (folders)
        g_array_append_vals(steps, &(Step){NULL, kind, g_ptr_array_ref((GPtrArray *)folders)}, 1);
}

/* A file that was opened with dlopen() inherits nothing from the one that opened it. */
static const WsLoaded *inherits_from(const WsLoaded *loaded)
{
    return loaded->is_opened ? NULL : loaded->parent;
}

static GArray *plan_search(const WsLoader *loader, const WsLoaded *user)
{
    GArray *steps = ws_array_new(sizeof(Step), clear_step);
    bool is_musl = loader->site->platform.libc == WS_LIBC_MUSL;
    bool has_runpath = user->object->binary->elf->runpath != NULL;
    if (is_musl)
        add_folders(steps, "the library path", loader->early_folders);
    for (const WsLoaded *above = user; above; above = inherits_from(above))
        if (is_musl || (!has_runpath && !above->object->binary->elf->runpath))
            add_path(steps, loader, above->object);
    if (!is_musl)
        add_folders(steps, "the library path", loader->early_folders);
    if (!is_musl && has_runpath)
        add_path(steps, loader, user->object);
    add_folders(steps, "a system folder", loader->late_folders);
    return steps;
}

static void set_found(WsLink *link, WsObject *target, const WsLoaded *user, const Step *step,
                      const char *entry)
{
    g_autofree char *how =
        !step->owner ? g_strdup(step->kind)
        : step->owner == user->object
            ? g_strdup_printf("%s %s", step->kind, entry)
            : g_strdup_printf("%s %s of %s", step->kind, entry, ws_object_label(step->owner));
    ws_link_set(link, WS_LINK_FOUND, target, how);
}

static void note_tried(WsLink *link, const Step *step, const char *entry)
{
    ws_strings_add(link->tried, "%s (%s of %s)", *entry ? entry : "\"\"", step->kind,
                   ws_path_base(step->owner->path));
}

static bool open_in_site(const WsLoader *loader, const WsLoaded *user, WsLink *link)
{
    g_autofree char *entry = ws_path_parent(link->name);
    g_autofree char *folder = user->object->wheel && loader->site->platform.libc != WS_LIBC_MUSL
                                  ? ws_entry_site_folder(loader->site, user->object->origin, entry)
                                  : NULL;
    WsObject *target =
        folder ? ws_site_find(loader->site, folder, ws_path_base(link->name), false) : NULL;
    if (target)
        ws_link_set(link, WS_LINK_FOUND, target, "named by its path");
    return target != NULL;
}

bool ws_search_site(const WsLoader *loader, const WsLoaded *user, WsLink *link)
{
    if (strchr(link->name, '/'))
        return open_in_site(loader, user, link);
    g_autoptr(GArray) steps = plan_search(loader, user);
    WS_EACH_IN_ARRAY (const Step, step, steps) {
        if (!step->owner || !step->owner->wheel)
            continue;
        WS_EACH (const char, entry, step->entries) {
            g_autofree char *folder =
                ws_entry_site_folder(loader->site, step->owner->origin, entry);
            WsObject *target =
                folder ? ws_site_find(loader->site, folder, link->name, ws_link_is_pattern(link))
                       : NULL;
            if (target) {
                set_found(link, target, user, step, entry);
                return true;
            }
            if (!loader->root)
                note_tried(link, step, entry);
        }
    }
    return false;
}

static guint rank_namesake(const WsLoader *loader, const WsObject *user, const WsObject *namesake,
                           const char *name)
{
    return 4U * (namesake->wheel == loader->site->wheel) +
           2U * g_str_equal(ws_path_base(namesake->path), name) +
           1U * g_str_equal(namesake->origin, user->origin);
}

bool ws_search_whole_site(const WsLoader *loader, const WsLoaded *user, WsLink *link)
{
    const char *name = ws_path_base(link->name);
    g_autoptr(GPtrArray) namesakes =
        ws_site_find_anywhere(loader->site, name, ws_link_is_pattern(link));
    WsObject *choice = NULL;
    WS_EACH (WsObject, object, namesakes)
        if (object != user->object &&
            (!choice || rank_namesake(loader, user->object, object, name) >
                            rank_namesake(loader, user->object, choice, name)))
            choice = object;
    if (choice)
        ws_link_set(link, WS_LINK_FOUND, choice,
                    choice->wheel == loader->site->wheel ? "in the wheel" : "in a companion");
    return choice != NULL;
}

/* Sets *found, unless there is nothing that the loader would take. */
static bool try_file(const WsLoader *loader, const char *path, WsLink *link, WsObject **found,
                     GError **error)
{
    g_autoptr(GError) failure = NULL;
    *found = ws_root_open_library(loader->root, path, loader->site->platform, &failure);
    if (*found)
        return true;
    if (failure->code != WS_ERROR_USAGE && failure->code != WS_ERROR_CORRUPT) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *folder = ws_path_parent(path);
    if (failure->code == WS_ERROR_CORRUPT || g_file_test(folder, G_FILE_TEST_IS_DIR))
        ws_strings_add(link->tried, "%s",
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

static bool try_step(const WsLoader *loader, const WsLoaded *user, const Step *step, WsLink *link,
                     GError **error)
{
    WS_EACH (const char, entry, step->entries) {
        g_autofree char *folder = root_folder(loader, step->owner, entry);
        if (!folder)
            continue;
        g_autoptr(GPtrArray) matches =
            ws_link_is_pattern(link) ? ws_root_list(loader->root, folder, link->name) : NULL;
        g_autofree char *path = g_build_filename(
            folder, matches && matches->len ? matches->pdata[0] : link->name, NULL);
        WsObject *target = NULL;
        if (!try_file(loader, path, link, &target, error))
            return false;
        if (target) {
            set_found(link, target, user, step, entry);
            break;
        }
    }
    return true;
}

static bool open_in_root(const WsLoader *loader, const WsLoaded *user, WsLink *link, GError **error)
{
    g_autofree char *path = root_folder(loader, user->object, link->name);
    WsObject *target = NULL;
    if (path && !try_file(loader, path, link, &target, error))
        return false;
    if (target)
        ws_link_set(link, WS_LINK_FOUND, target, "named by its path");
    return true;
}

bool ws_search_root(const WsLoader *loader, const WsLoaded *user, WsLink *link, GError **error)
{
    if (strchr(link->name, '/'))
        return open_in_root(loader, user, link, error);
    g_autoptr(GArray) steps = plan_search(loader, user);
    for (const WsLoaded *above = user->parent; above; above = above->parent)
        add_path(steps, loader, above->object);
    /* The parts of one release lie together, and must not be mixed with another's. */
    if (link->is_dlopen && !user->object->wheel) {
        Step beside = {NULL, "beside the library that opens it", ws_strings_new()};
        g_ptr_array_add(beside.entries, ws_path_parent(user->object->path));
        g_array_prepend_val(steps, beside);
    }
    WS_EACH_IN_ARRAY (const Step, step, steps)
        if (!link->target && !try_step(loader, user, step, link, error))
            return false;
    return true;
}
