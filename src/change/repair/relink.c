/* Each planned binary's SONAME, the names of its dependencies, and a search path that finds them
 * with no help from the file that loads it. A member that has all of that is left alone. */
#include "change/repair/steps.h"

#include "platform/provider.h"

/* One binary's search path, while it is worked out. */
typedef struct {
    const WsRepair *repair;
    WsPlanned *planned;
    GHashTable *by_file_name; /* to the WsPlanned that will have it */
    bool inherits;            /* a path that a file above it has still serves it afterwards */
    GPtrArray *present;       /* strings: the entries that the file has */
    GPtrArray *entries;       /* strings: those that it gets if it is edited */
    GHashTable *folders;      /* a set: where those and the ones of --rpath lead, as installed */
    bool is_rewritten;        /* the present ones do not do */
} Rpath;

static bool exists(const WsTree *tree, const char *folder)
{
    g_autofree char *resolved = ws_tree_resolve_folder(tree, folder);
    return resolved != NULL;
}

/* A way from or to a folder that is new, or another wheel's, can only be told by its spelling. */
static void note_folder(const Rpath *rpath, const char *entry)
{
    const WsTree *tree = rpath->repair->tree;
    const char *own = rpath->planned->folder;
    const char *rest = ws_entry_after_origin(entry);
    g_autofree char *path = rest ? g_strconcat(own, rest, NULL) : NULL;
    g_autofree char *folder = path ? ws_path_normalize(path) : NULL;
    if (folder && (exists(tree, path) || !exists(tree, folder) || !exists(tree, own)))
        g_hash_table_add(rpath->folders, g_steal_pointer(&folder));
}

static void add_entry(Rpath *rpath, const char *entry, bool comes_first)
{
    if (!ws_strings_contain(rpath->entries, entry))
        g_ptr_array_insert(rpath->entries, comes_first ? 0 : -1, g_strdup(entry));
    note_folder(rpath, entry);
    rpath->is_rewritten |= !ws_strings_contain(rpath->present, entry);
}

/* `below` is a folder of site-packages. */
static void add_site_folder(Rpath *rpath, const char *below)
{
    g_autofree char *installed = ws_scheme_installed_path(below, rpath->repair->tree->python_minor);
    g_autofree char *folder = ws_path_normalize(installed);
    g_autofree char *entry = folder ? ws_entry_to(rpath->planned->folder, folder) : NULL;
    if (entry && !g_hash_table_contains(rpath->folders, folder))
        add_entry(rpath, entry, false);
}

static bool leads_into(GHashTable *folders, const char *origin, const char *entry)
{
    g_autofree char *folder = ws_entry_folder(origin, entry);
    return folder && g_hash_table_contains(folders, folder);
}

/* It goes on searching its own folder, and for dlopen() those of wheels that stay installed. */
static void keep_donors_entry(Rpath *rpath, const char *entry)
{
    const WsObject *library = rpath->planned->object;
    if (g_strcmp0(ws_entry_after_origin(entry), "") == 0)
        add_entry(rpath, entry, false);
    if (library->binary->can_dlopen && leads_into(rpath->repair->shared, library->origin, entry)) {
        g_autofree char *folder = ws_entry_folder(library->origin, entry);
        g_autofree char *way = ws_entry_to(rpath->planned->folder, folder);
        add_entry(rpath, way, false);
    }
}

static bool is_unwanted(const Rpath *rpath, const char *entry)
{
    const WsRepair *repair = rpath->repair;
    const WsPlanned *planned = rpath->planned;
    const char *origin = planned->object->origin;
    return ws_entry_is_removed(repair, planned->member_name, entry) ||
           (!planned->is_bundled && leads_into(repair->vacated, origin, entry) &&
            !leads_into(repair->shared, origin, entry));
}

/* An $ORIGIN entry stays, and one into site-packages is spelled afresh for a program that moves
 * there. Any other is about the build machine. */
static void keep_entries(Rpath *rpath, const GPtrArray *typed)
{
    const WsPlanned *planned = rpath->planned;
    bool stays_in_folder = g_strcmp0(planned->folder, planned->object->origin) == 0;
    WS_EACH (const char, entry, rpath->present) {
        const char *site = strstr(entry, "/site-packages");
        if (is_unwanted(rpath, entry))
            rpath->is_rewritten = true;
        else if (ws_is_from_donor(rpath->repair, planned->object))
            keep_donors_entry(rpath, entry);
        else if (stays_in_folder &&
                 (ws_entry_after_origin(entry) || ws_strings_contain(typed, entry)))
            add_entry(rpath, entry, false);
        else if (site && planned->object->wheel && ws_entry_after_origin(entry))
            add_site_folder(rpath, site + strlen("/site-packages"));
    }
    WS_EACH (const char, entry, typed)
        note_folder(rpath, entry);
}

/* The way between site-packages and the rest of an environment has Python's version in it. */
static bool check_crossing(const Rpath *rpath, const char *library, GError **error)
{
    const WsRepair *repair = rpath->repair;
    const char *dependent = rpath->planned->member_name;
    if (ws_is_in_site(dependent) == ws_is_in_site(library))
        return true;
    bool is_free_threaded =
        g_str_has_suffix(repair->in.wheel->name->tags[WS_TAG_ABI]->pdata[0], "t");
    if (repair->tree->python_minor == 0 || is_free_threaded)
        return ws_refuse(error, &ws_rule_lib_unreachable,
                         "%s needs %s, but no relative path between them works in every Python "
                         "that this wheel supports; move both into the package",
                         dependent, library);
    ws_plan_report(
        repair->plan, &ws_rule_rpath_unverified, NULL,
        "%s finds %s in a virtual environment, but .data has no fixed place in other installations",
        dependent, library);
    return true;
}

static bool reach(Rpath *rpath, const char *folder, const char *library, bool comes_first,
                  GError **error)
{
    if (g_hash_table_contains(rpath->folders, folder))
        return true;
    if (!check_crossing(rpath, library, error))
        return false;
    g_autofree char *entry = ws_entry_to(rpath->planned->folder, folder);
    if (strchr(entry, ':') || strchr(entry + 1, '$'))
        return ws_refuse(
            error, &ws_rule_lib_unreachable,
            "the folder of %s has : or $ in its name, which no search path can hold; rename it",
            library);
    add_entry(rpath, entry, comes_first);
    return true;
}

/* Another library of the name may lie on the path already. If the loader is to pass that over, the
 * way to this one comes first. */
static bool lead_to(Rpath *rpath, const WsDependency *dependency, const WsPlanned *needed,
                    GError **error)
{
    const WsRepair *repair = rpath->repair;
    /* LD_LIBRARY_PATH comes before a RUNPATH, and must not come before a bundled library. */
    rpath->is_rewritten |= rpath->planned->object->binary->runpath &&
                           !repair->in.options->runpath &&
                           (needed->is_bundled || ws_sbom_lists(repair->sbom, needed->member_name));
    bool is_shadowed = false;
    const GPtrArray *namesakes =
        g_hash_table_lookup(rpath->by_file_name, ws_path_base(needed->member_name));
    WS_EACH (const WsPlanned, other, namesakes) {
        if (!g_hash_table_contains(rpath->folders, other->folder))
            continue;
        if (ws_is_as_found(repair, rpath->planned, dependency) ||
            ws_is_same_build(repair, other->object, needed->object))
            return true;
        is_shadowed = true;
    }
    return reach(rpath, needed->folder, needed->member_name, is_shadowed, error);
}

/* Such a dependency is found through the file above, and a path of its own would change that: each
 * dependent brings its own copy, or the file can do without the wheel's. */
static bool is_left_to_inheritance(const Rpath *rpath, const WsDependency *dependency)
{
    const WsRepair *repair = rpath->repair;
    bool is_dispensable =
        dependency->is_optional ||
        ws_loader_classify(&repair->loader, dependency->name, repair->in.platform.level);
    return g_ptr_array_find(rpath->planned->disputed, dependency, NULL) ||
           (is_dispensable && rpath->inherits &&
            ws_is_as_found(repair, rpath->planned, dependency));
}

static bool relink_dependency(Rpath *rpath, const WsDependency *dependency, GError **error)
{
    const WsRepair *repair = rpath->repair;
    WsPlanned *planned = rpath->planned;
    GHashTable *renamed = planned->relink->dependencies;
    if (dependency->kind == WS_DEPENDENCY_DROPPED && !dependency->is_dlopen)
        g_hash_table_insert(renamed, g_strdup(dependency->name), NULL);
    bool is_passed_on =
        dependency->is_dlopen && dependency->is_optional && !planned->object->binary->can_dlopen;
    if (dependency->kind != WS_DEPENDENCY_FOUND || is_passed_on)
        return true;

    const WsObject *target = dependency->target;
    const WsPlanned *needed = ws_planned(repair, target);
    const char *name = ws_path_base(needed ? needed->member_name : target->member_name);
    if (ws_entry_after_origin(dependency->name) && ws_planned_stays(planned) &&
        (!needed || ws_planned_stays(needed)) && ws_is_as_found(repair, planned, dependency))
        return true;
    if (!dependency->is_dlopen && !g_str_equal(dependency->name, name))
        g_hash_table_insert(renamed, g_strdup(dependency->name), g_strdup(name));
    else if (is_left_to_inheritance(rpath, dependency))
        return true;
    return needed ? lead_to(rpath, dependency, needed, error)
                  : reach(rpath, target->origin, target->member_name, false, error);
}

/* Nothing tells which file opens a library of --add-lib, so each one that could gets a path. */
static bool lead_to_added(Rpath *rpath, GError **error)
{
    const WsBinary *binary = rpath->planned->object->binary;
    if (rpath->repair->in.options->add_lib->len == 0 || binary->has_payload ||
        !ws_is_in_site(rpath->planned->member_name) || !binary->can_dlopen)
        return true;
    WS_EACH (const WsPlanned, added, rpath->repair->planned)
        if (added->is_added)
            return reach(rpath, added->folder, added->member_name, false, error);
    return true;
}

static bool lead_to_plug_ins(Rpath *rpath, GError **error)
{
    WS_EACH (const WsObject, plug_in, rpath->planned->plug_ins) {
        const WsPlanned *bundled = ws_planned(rpath->repair, plug_in);
        if (!reach(rpath, bundled ? bundled->folder : plug_in->origin,
                   bundled ? bundled->member_name : plug_in->member_name, false, error))
            return false;
    }
    return true;
}

/* Other wheels may share a donor's folder, as NVIDIA's do. The way there then stays, but last, so
 * that an installed library does not shadow the bundled one. */
static void put_vacated_last(Rpath *rpath)
{
    GPtrArray *entries = rpath->entries;
    guint others = 0;
    for (guint i = 0; i < entries->len; i++) {
        if (leads_into(rpath->repair->vacated, rpath->planned->folder, entries->pdata[i]))
            continue;
        rpath->is_rewritten |= others < i;
        g_ptr_array_insert(entries, (int)others++, g_ptr_array_steal_index(entries, i));
    }
}

static void warn_of_kept(const Rpath *rpath, const GPtrArray *typed)
{
    const char *name = rpath->planned->member_name;
    WS_EACH (const char, entry, rpath->entries)
        if (ws_strings_contain(rpath->present, entry) && !ws_strings_contain(typed, entry) &&
            ws_entry_is_removed(rpath->repair, name, entry))
            ws_plan_report(rpath->repair->plan, &ws_rule_option_unused, name,
                           "%s stays despite --remove-rpath, since a library is found there",
                           entry);
}

/* A module imports torch, which loads its own libraries. A program imports nothing. */
static void lead_to_provider(Rpath *rpath, const WsDependency *dependency)
{
    WS_EACH (const WsProvider, provider, rpath->repair->tree->supply->providers)
        if (g_str_equal(provider->project, dependency->how) &&
            ws_globs_match(provider->libraries, dependency->name) &&
            (rpath->planned->is_in_program || !ws_provider_preloads(provider->project)))
            add_site_folder(rpath, provider->folder);
}

static void set_soname(const WsPlanned *planned)
{
    const char *name = ws_path_base(planned->member_name);
    const char *soname = planned->object->binary->soname;
    if (!ws_planned_stays(planned) && !ws_object_is_program(planned->object) &&
        !planned->is_added && !(soname && planned->opened_as->len > 0) &&
        g_strcmp0(soname, name) != 0)
        planned->relink->soname = g_strdup(name);
}

static void set_search_path(const Rpath *rpath)
{
    WsRelink *relink = rpath->planned->relink;
    const WsBinary *binary = rpath->planned->object->binary;
    g_autofree char *path = ws_strings_join(rpath->entries, ":");
    const char *present = relink->as_runpath ? binary->runpath : binary->rpath;
    bool has_other_kind = relink->as_runpath ? binary->rpath : binary->runpath;
    if ((rpath->is_rewritten || !ws_relink_is_empty(relink)) &&
        (has_other_kind || !g_str_equal(path, present ? present : "")))
        relink->search_path = g_steal_pointer(&path);
}

static bool work_out(Rpath *rpath, GError **error)
{
    const WsRepairOptions *options = rpath->repair->in.options;
    WsPlanned *planned = rpath->planned;
    g_autoptr(GPtrArray) typed = ws_typed_entries(rpath->repair, planned->member_name);
    keep_entries(rpath, typed);
    set_soname(planned);
    WS_EACH (const WsDependency, dependency, planned->dependencies)
        if (!relink_dependency(rpath, dependency, error))
            return false;
    if (!lead_to_added(rpath, error) || !lead_to_plug_ins(rpath, error))
        return false;
    WS_EACH (const WsDependency, dependency, planned->dependencies)
        if (dependency->kind == WS_DEPENDENCY_PROVIDED && ws_is_in_site(planned->member_name))
            lead_to_provider(rpath, dependency);
    WS_EACH (const char, entry, typed)
        add_entry(rpath, entry, false);
    put_vacated_last(rpath);
    warn_of_kept(rpath, typed);
    planned->relink->as_runpath = options->runpath;
    set_search_path(rpath);
    planned->relink->clears_executable_stack = options->clear_execstack &&
                                               !ws_object_is_program(planned->object) &&
                                               planned->object->binary->needs_executable_stack;
    return true;
}

static bool relink_all(const WsRepair *repair, GHashTable *by_file_name, bool inherits,
                       GError **error)
{
    WS_EACH (WsPlanned, planned, repair->planned) {
        g_autoptr(GPtrArray) present =
            ws_search_path_entries(planned->object->binary, repair->in.platform.libc);
        g_autoptr(GPtrArray) entries = ws_strings_new();
        g_autoptr(GHashTable) folders = ws_table_new(NULL);
        ws_relink_unref(planned->relink);
        planned->relink = ws_relink_new();
        if (!work_out(&(Rpath){repair, planned, by_file_name, inherits, present, entries, folders,
                               !ws_planned_stays(planned)},
                      error))
            return false;
    }
    return true;
}

bool ws_relink_binaries(WsRepair *repair, GError **error)
{
    g_autoptr(GHashTable) by_file_name = ws_index_new();
    WS_EACH (WsPlanned, planned, repair->planned)
        ws_index_add(by_file_name, ws_path_base(planned->member_name), planned);
    if (!relink_all(repair, by_file_name, true, error))
        return false;
    WS_EACH (const WsPlanned, planned, repair->planned) {
        if (ws_relink_is_empty(planned->relink))
            continue;
        g_autofree char *edit = ws_relink_describe(planned->relink, planned->object->binary, false);
        if (g_strcmp0(repair->in.options->patcher, "none") == 0)
            return ws_refuse(error, &ws_rule_edit_forbidden,
                             "%s must be edited (%s), and the patcher is none; leave out --patcher "
                             "and AUDITWHEEL_PATCHER",
                             planned->member_name, edit);
        /* glibc passes no RUNPATH on, so to write even one may cut a file off. */
        return !repair->in.options->runpath || repair->in.platform.libc == WS_LIBC_MUSL ||
               relink_all(repair, by_file_name, false, error);
    }
    return true;
}
