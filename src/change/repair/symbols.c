/* Where an entry point loads the libraries that it did, its symbols bind as they did. This is about
 * the rest: no override and no guess may leave an import without its library. */
#include "change/repair/steps.h"

#define MOST_SYMBOLS_SHOWN 3

/* One file of a wanted link map. */
typedef struct {
    const WsProcess *process;
    const WsMapEntry *entry;
    const WsMapEntry *old; /* in the input's link map; NULL if it is new to this process */
    const WsObject *libm;  /* which the interpreter has loaded; NULL if it is not known */
} Importer;

/* The interpreter has the symbols of a library that holds a copy of it. */
static bool is_from_interpreter(const char *name, const WsObject *provider)
{
    return (g_str_has_prefix(name, "Py") || g_str_has_prefix(name, "_Py")) &&
           (!provider || ws_library_is_python(ws_object_soname(provider)) ||
            ws_binary_provides(provider->binary, "Py_Initialize", NULL));
}

static bool is_unbound(const Importer *importer, const WsSymbol *import)
{
    const WsDependency *home = ws_map_entry_find(importer->entry, import->file);
    bool is_outside =
        home && home->kind != WS_DEPENDENCY_FOUND && home->kind != WS_DEPENDENCY_DROPPED;
    return !import->is_weak && !is_outside &&
           !ws_link_map_bind(importer->process->wanted, importer->entry, import);
}

/* The dependencies of a replacement can be dropped too. */
static const WsObject *find_old_provider(const Importer *importer, const WsSymbol *import)
{
    const WsObject *provider =
        importer->old ? ws_link_map_bind(importer->process->before, importer->old, import) : NULL;
    WS_EACH_DEPENDENCY (dependent, dependency, importer->process->wanted)
        if (!provider && dependency->kind == WS_DEPENDENCY_DROPPED && dependency->target &&
            ws_binary_provides(dependency->target->binary, import->name, import->version))
            provider = dependency->target;
    return provider;
}

static char *summarize(GPtrArray *names)
{
    ws_strings_sort(names);
    return ws_strings_summarize(names, MOST_SYMBOLS_SHOWN);
}

/* `unknown` receives the unbound imports that no library is known to have had. */
static bool require_none_lost(const Importer *importer, GPtrArray *unknown, GError **error)
{
    const WsObject *owner = NULL;
    g_autoptr(GPtrArray) lost = ws_strings_new();
    WS_EACH_IN_ARRAY (const WsSymbol, import, importer->entry->object->binary->imports) {
        if (!is_unbound(importer, import))
            continue;
        const WsObject *provider = find_old_provider(importer, import);
        if (is_from_interpreter(import->name, provider))
            continue;
        owner = owner ? owner : provider;
        if (provider && provider == owner)
            g_ptr_array_add(lost, g_strjoin("@", import->name, import->version, NULL));
        else if (!importer->libm || !ws_binary_provides(importer->libm->binary, import->name, NULL))
            g_ptr_array_add(unknown, (char *)import->name);
    }
    g_autofree char *listed = summarize(lost);
    return !owner || ws_refuse(error, &ws_rule_symbol_lost,
                               "%s needs %s, which only %s provides; keep that library, or replace "
                               "it with one that has %s",
                               ws_object_label(importer->entry->object), listed,
                               ws_object_label(owner), lost->len == 1 ? "it" : "them");
}

static bool require_versions(const Importer *importer, const WsDependency *dependency,
                             GError **error)
{
    const WsObject *dependent = importer->entry->object;
    const char *version = ws_find_lacking_version(dependent, dependency->name, dependency->target);
    if (version && dependency->kind == WS_DEPENDENCY_DROPPED && !dependency->target)
        return ws_refuse(error, &ws_rule_symbol_lost,
                         "%s needs version %s of %s, which cannot be found, so dropping it cannot "
                         "be shown to be safe; add its folder to --library-path",
                         ws_object_label(dependent), version, dependency->name);
    return !version || dependency->kind != WS_DEPENDENCY_FOUND ||
           importer->process->wanted->libc == WS_LIBC_MUSL ||
           ws_refuse(error, &ws_rule_symbol_lost,
                     "%s needs version %s of %s, which %s does not define; replace it with a build "
                     "that does",
                     ws_object_label(dependent), version, dependency->name,
                     ws_object_label(dependency->target));
}

static bool is_wholly_known(const WsLinkMap *map)
{
    WS_EACH_DEPENDENCY (dependent, dependency, map)
        if (!dependency->target && !dependency->is_optional &&
            dependency->kind != WS_DEPENDENCY_DROPPED)
            return false;
    return true;
}

static bool takes_any(const WsObject *dependent, const WsObject *library)
{
    WS_EACH_IN_ARRAY (const WsSymbol, import, dependent->binary->imports)
        if (ws_binary_provides(library->binary, import->name, import->version))
            return true;
    return false;
}

/* Is there no library in the input to compare this one with? */
static bool is_guess(const Importer *importer, const WsDependency *dependency)
{
    const WsObject *dependent = importer->entry->object;
    return ws_dependency_is_member(dependency) &&
           ws_recall(importer->process->repair->guessed, dependent, dependency) ==
               dependency->target &&
           !ws_recall(importer->process->repair->found, dependent, dependency);
}

static bool judge_unknown(const Importer *importer, GPtrArray *unknown, GError **error)
{
    WsPlan *plan = importer->process->repair->plan;
    const WsObject *dependent = importer->entry->object;
    const char *label = ws_object_label(dependent);
    g_autofree char *listed = summarize(unknown);
    bool is_known = is_wholly_known(importer->process->wanted);
    WS_EACH_IN_ARRAY (const WsDependency, dependency, importer->entry->dependencies) {
        const WsDependency *old = ws_map_entry_find(importer->old, dependency->name);
        bool is_guessed = is_known && is_guess(importer, dependency);
        if (is_guessed && !takes_any(dependent, dependency->target))
            return ws_refuse(error, &ws_rule_lib_not_found,
                             "%s needs %s from a library that cannot be found: %s has only the "
                             "name of %s; add the real library's folder to --library-path",
                             label, listed, dependency->target->member_name, dependency->name);
        if (is_guessed || (old && old->kind == WS_DEPENDENCY_MISSING && !old->target))
            ws_plan_report(plan, &ws_rule_symbol_unverified, NULL,
                           "%s needs %s, which none of the libraries that were found defines; the "
                           "%s that it was linked against is missing",
                           label, listed, dependency->name);
    }
    if (!importer->old && !dependent->wheel && is_known)
        ws_plan_report(plan, &ws_rule_symbol_unverified, NULL,
                       "%s needs %s, which none of the libraries loaded with it defines", label,
                       listed);
    return true;
}

/* Two copies in one process would each have their own state. */
static bool require_single_copy(const Importer *importer, const WsDependency *dependency,
                                GError **error)
{
    if (importer->old || dependency->kind != WS_DEPENDENCY_FOUND || dependency->target->wheel)
        return true;
    g_autoptr(GPtrArray) copies = ws_list_namesakes(importer->process->repair, dependency);
    WS_EACH (const WsObject, copy, copies)
        if (ws_link_map_entry(importer->process->wanted, copy))
            return ws_refuse(error, &ws_rule_lib_conflict,
                             "%s needs %s, and %s is an older copy that is still in use; --replace "
                             "that copy with it",
                             ws_object_label(importer->entry->object), dependency->target->path,
                             copy->member_name);
    return true;
}

static bool is_as_before(const Importer *importer, const WsDependency *dependency)
{
    const WsDependency *old = ws_map_entry_find(importer->old, dependency->name);
    return old && old->kind == dependency->kind && old->target == dependency->target;
}

static bool has_changed(const WsProcess *process)
{
    WS_EACH_DEPENDENCY (entry, dependency, process->wanted) {
        Importer importer = {process, entry, ws_entry_before(process, entry->object)};
        if (!is_as_before(&importer, dependency) || is_guess(&importer, dependency))
            return true;
    }
    return !process->before;
}

static bool check_importer(const Importer *importer, GError **error)
{
    g_autoptr(GPtrArray) unknown = g_ptr_array_new();
    if (!require_none_lost(importer, unknown, error))
        return false;
    WS_EACH_IN_ARRAY (const WsDependency, dependency, importer->entry->dependencies)
        if (!is_as_before(importer, dependency) &&
            (!require_versions(importer, dependency, error) ||
             !require_single_copy(importer, dependency, error)))
            return false;
    return unknown->len == 0 || judge_unknown(importer, unknown, error);
}

bool ws_check_symbols(const WsRepair *repair, GError **error)
{
    WS_EACH (const WsProcess, process, repair->remaining) {
        if (!has_changed(process))
            continue;
        const WsObject *libm = ws_object_is_program(process->wanted->entry_point)
                                   ? NULL
                                   : ws_find_in_system(repair, "libm.so.6");
        WS_EACH (const WsMapEntry, entry, process->wanted->entries)
            if (!check_importer(
                    &(Importer){process, entry, ws_entry_before(process, entry->object), libm},
                    error))
                return false;
    }
    return true;
}
