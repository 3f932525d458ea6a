#include "loader/load.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/list.h"
#include "base/path.h"
#include "base/size.h"
#include "loader/cost.h"
#include "loader/search.h"
#include "loader/standin.h"
#include "platform/library.h"
#include "platform/policy.h"
#include "platform/provider.h"
#include "wheel/version.h"

#include <string.h>

typedef struct {
    const WsLoader *loader;
    WsLoad *load;
    guint64 *steps;        /* taken by this process and those before it */
    GHashTable *by_name;   /* the names that need no search, to WsObject */
    GHashTable *by_object; /* a set */
} Process;

void ws_link_set(WsLink *link, WsLinkKind kind, WsObject *target, const char *how)
{
    g_free(link->how);
    link->kind = kind;
    link->target = target;
    link->how = g_strdup(how);
}

bool ws_link_is_pattern(const WsLink *link)
{
    return link->is_dlopen && strchr(link->name, '*');
}

static void clear_link(void *pointer)
{
    WsLink *link = pointer;
    g_free(link->name);
    g_free(link->how);
    g_ptr_array_unref(link->tried);
}

static void free_loaded(void *loaded)
{
    g_array_unref(((WsLoaded *)loaded)->links);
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

static void map_object(Process *process, WsObject *object, const WsLoaded *parent, bool is_opened)
{
    if (!g_hash_table_add(process->by_object, object))
        return;
    WsLoaded *loaded = g_new(WsLoaded, 1);
    *loaded = (WsLoaded){object, parent, is_opened, parent ? parent->depth + 1 : 0,
                         ws_array_new(sizeof(WsLink), clear_link)};
    g_ptr_array_add(process->load->loaded, loaded);
    /* musl never reads a SONAME. */
    if (object->binary->elf->soname && process->loader->site->platform.libc != WS_LIBC_MUSL)
        remember_name(process, object->binary->elf->soname, object);
}

static bool needs(const WsObject *object, const char *name)
{
    return ws_strings_contain(object->binary->elf->needed, name);
}

/* Importing torch loads its own libraries, and those that they need from other wheels. */
static bool find_imported(const Process *process, const WsLoaded *user, WsLink *link)
{
    const WsSite *site = process->loader->site;
    g_autoptr(GPtrArray) namesakes = ws_site_find_anywhere(site, link->name, false);
    if (process->load->first->binary->elf->is_program)
        return false;
    WS_EACH (WsObject, object, namesakes) {
        WS_EACH (const WsObject, imported, site->foreign) {
            bool brings_it = imported == object || (object->wheel != site->wheel &&
                                                    imported->wheel != user->object->wheel &&
                                                    needs(imported, link->name));
            g_autofree char *project =
                brings_it ? ws_project_normalize(imported->wheel->name->project) : NULL;
            if (project && ws_provider_preloads(project)) {
                g_autofree char *how = g_strconcat("loaded by import ", project, NULL);
                ws_link_set(link, WS_LINK_FOUND, object, how);
                return true;
            }
        }
    }
    return false;
}

WsLinkKind ws_loader_promise(const WsLoader *loader, const char *name)
{
    WsPlatform platform = loader->site->platform;
    guint level = ws_policy_library_level(platform.libc, name);
    /* A library that a later tag promises is for tag-floor to report, unless it can be bundled. */
    if (level != WS_LEVEL_NONE && (level <= platform.level || !loader->root))
        return WS_LINK_SYSTEM;
    if (ws_library_match(loader->excluded, name, NULL))
        return WS_LINK_EXCLUDED;
    return ws_library_is_gpu_driver(name) ? WS_LINK_DRIVER : WS_LINK_MISSING;
}

static bool find_promise(const WsLoader *loader, WsLink *link)
{
    ws_link_set(link, ws_loader_promise(loader, link->name), NULL, NULL);
    return link->kind != WS_LINK_MISSING;
}

static bool find_provider(const WsLoader *loader, WsLink *link)
{
    /* An optional requirement is reason to doubt a fault, but not to leave a library out. */
    const char *provider = ws_site_provider(loader->site, link->name, !loader->root);
    if (provider)
        ws_link_set(link, WS_LINK_PROVIDED, NULL, provider);
    return provider != NULL;
}

static bool resolve_in_root(const WsLoader *loader, const WsLoaded *user, WsLink *link,
                            GError **error)
{
    WsLinkKind promised = link->kind;
    if (!ws_search_root(loader, user, link, error))
        return false;
    if (promised != WS_LINK_MISSING)
        link->kind = promised;
    else if (link->target && (ws_object_match(loader->excluded, link->target) ||
                              ws_globs_match(loader->excluded, link->target->path)))
        link->kind = WS_LINK_EXCLUDED;
    return true;
}

/* A file that no search path leads to may have only its name in common with the library that `user`
 * was linked against. */
static bool verify_namesake(const WsLoader *loader, const WsLoaded *user, WsLink *link,
                            GError **error)
{
    WsObject *namesake = link->target;
    g_autofree char *how = g_strdup(link->how);
    ws_link_set(link, WS_LINK_MISSING, NULL, NULL);
    if (!resolve_in_root(loader, user, link, error))
        return false;
    link->is_off_path = !link->target || ws_stands_in(namesake, user->object, link);
    if (link->is_off_path)
        ws_link_set(link, WS_LINK_FOUND, namesake, how);
    return true;
}

static bool resolve(const Process *process, const WsLoaded *user, WsLink *link, GError **error)
{
    const WsLoader *loader = process->loader;
    WsObject *known = g_hash_table_lookup(process->by_name, link->name);
    /* `repair` must not tie a user to a member that only happens to be loaded before it. */
    if (known && !(loader->root && ws_loader_promise(loader, link->name) != WS_LINK_MISSING)) {
        ws_link_set(link, WS_LINK_FOUND, known, "already loaded");
        link->is_off_path = true;
        return true;
    }
    if (!spend(process->steps, ws_cost_of_search(loader, user, link), user->object, error))
        return false;
    if (ws_search_site(loader, user, link) || find_imported(process, user, link))
        return true;
    if (!loader->root) {
        if (!find_promise(loader, link))
            find_provider(loader, link);
        return true;
    }
    /* A promised library is looked up too, for the symbols that it has. */
    if (!find_promise(loader, link) &&
        (ws_search_whole_site(loader, user, link) || find_provider(loader, link)))
        return link->kind != WS_LINK_FOUND || verify_namesake(loader, user, link, error);
    return resolve_in_root(loader, user, link, error);
}

static bool follow(Process *process, WsLoaded *user, const char *name, bool is_dlopen,
                   GError **error)
{
    const WsLoader *loader = process->loader;
    WsLink new_link = {g_strdup(name), is_dlopen, WS_LINK_MISSING, .tried = ws_strings_new()};
    g_array_append_val(user->links, new_link);
    WsLink *link = &g_array_index(user->links, WsLink, user->links->len - 1);
    if (!resolve(process, user, link, error) ||
        !spend(process->steps, ws_cost_of_link(link), user->object, error))
        return false;
    ws_strings_remove_repeats(link->tried);
    /* Before any redirection, which may depend on who asks. */
    if (link->kind == WS_LINK_FOUND)
        remember_name(process, name, link->target);
    if (loader->redirect)
        loader->redirect(user, link, loader->redirect_data);
    if (link->kind != WS_LINK_FOUND)
        return true;
    if (user->depth == WS_MAX_DEPENDENCY_DEPTH)
        return ws_fail(error, WS_ERROR_LIMIT,
                       "the needs of %s go more than %d deep, which is the limit",
                       ws_object_label(process->load->first), WS_MAX_DEPENDENCY_DEPTH);
    map_object(process, link->target, user, is_dlopen);
    return true;
}

/* Breadth first. A dlopen() comes only once everything that is needed has been loaded. */
static bool run(Process *process, WsObject *first, GError **error)
{
    GPtrArray *loaded = process->load->loaded;
    guint needs_done = loaded->len;
    guint opens_done = loaded->len;
    map_object(process, first, NULL, false);
    while (opens_done < loaded->len) {
        bool is_dlopen = needs_done == loaded->len;
        WsLoaded *user = loaded->pdata[is_dlopen ? opens_done++ : needs_done++];
        g_autoptr(GPtrArray) names = is_dlopen
                                         ? ws_library_dlopen_targets(ws_object_soname(user->object))
                                         : g_ptr_array_ref(user->object->binary->elf->needed);
        WS_EACH (const char, name, names)
            if (!follow(process, user, name, is_dlopen, error))
                return false;
    }
    return true;
}

static bool run_preloads(Process *process, GError **error)
{
    const WsLoader *loader = process->loader;
    for (guint is_own = 0; is_own < 2 && loader->preloads->len > 0; is_own++)
        WS_EACH (WsObject, object, is_own ? loader->site->objects : loader->site->foreign)
            if (ws_object_is_preloaded(loader->preloads, object) && !run(process, object, error))
                return false;
    return true;
}

static WsLoad *load_counting(const WsLoader *loader, WsObject *first, guint64 *steps,
                             GError **error)
{
    g_autoptr(WsLoad) load = g_new(WsLoad, 1);
    *load = (WsLoad){first, g_ptr_array_new_with_free_func(free_loaded)};
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_object = g_hash_table_new(NULL, NULL);
    Process process = {loader, load, steps, by_name, by_object};
    /* A program has a process of its own, and `repair` gives every file a path that needs no help.
     */
    bool has_preloads = !first->binary->elf->is_program && !loader->root;
    return (!has_preloads || run_preloads(&process, error)) && run(&process, first, error)
               ? g_steal_pointer(&load)
               : NULL;
}

WsLoad *ws_load(const WsLoader *loader, WsObject *first, GError **error)
{
    return load_counting(loader, first, &(guint64){0}, error);
}

void ws_load_free(WsLoad *load)
{
    if (load)
        g_ptr_array_unref(load->loaded);
    g_free(load);
}

GPtrArray *ws_loads_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)ws_load_free);
}

GHashTable *ws_loads_objects(const GPtrArray *loads)
{
    GHashTable *objects = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsLoad, load, loads)
        WS_EACH (const WsLoaded, loaded, load->loaded)
            g_hash_table_add(objects, loaded->object);
    return objects;
}

static void add_namesakes(GHashTable *wanted, GHashTable *seen, const WsSite *site,
                          const char *name, bool is_pattern)
{
    if (g_hash_table_contains(seen, name))
        return;
    g_autoptr(GPtrArray) namesakes = ws_site_find_anywhere(site, name, is_pattern);
    if (is_pattern || namesakes->len > 0)
        g_hash_table_add(seen, g_strdup(name));
    WS_EACH (WsObject, object, namesakes)
        g_hash_table_add(wanted, object);
}

static GHashTable *find_wanted(const WsSite *site)
{
    GHashTable *wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    WS_EACH (const WsObject, user, site->objects) {
        g_autoptr(GPtrArray) patterns = ws_library_dlopen_targets(ws_object_soname(user));
        WS_EACH (const char, pattern, patterns)
            add_namesakes(wanted, seen, site, pattern, true);
        WS_EACH (const char, name, user->binary->elf->needed)
            add_namesakes(wanted, seen, site, ws_path_base(name), false);
    }
    return wanted;
}

static bool reach(GHashTable *reached, const WsLoad *load, guint64 *steps, GError **error)
{
    WS_EACH (const WsLoaded, loaded, load->loaded)
        if (g_hash_table_add(reached, loaded->object) &&
            !spend(steps, ws_cost_of_judging(load, loaded->object), loaded->object, error))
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
    g_autoptr(GPtrArray) loads = ws_loads_new();
    g_autoptr(GHashTable) wanted = find_wanted(loader->site);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    guint64 steps = 0;
    for (guint round = ENTRY_POINTS; round <= THE_REST; round++) {
        WS_EACH (WsObject, object, loader->site->objects) {
            if (round == ENTRY_POINTS
                    ? !ws_object_is_entry_point(object)
                    : g_hash_table_contains(reached, object) ||
                          (round == UNWANTED && g_hash_table_contains(wanted, object)))
                continue;
            WsLoad *load = load_counting(loader, object, &steps, error);
            if (!load)
                return NULL;
            g_ptr_array_add(loads, load);
            if (!reach(reached, load, &steps, error))
                return NULL;
        }
    }
    return g_steal_pointer(&loads);
}

char *ws_loaded_chain(const WsLoaded *loaded)
{
    GString *chain = g_string_new(ws_object_label(loaded->object));
    for (const WsLoaded *user = loaded->parent; user; user = user->parent)
        g_string_prepend(g_string_prepend(chain, " -> "), ws_object_label(user->object));
    return g_string_free(chain, false);
}
