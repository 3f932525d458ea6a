#include "change/repair/invariant.h"

#include "change/repair/reuse.h"
#include "platform/library.h"
#include "platform/loader/search.h"
#include "platform/loader/standin.h"

/* One entry point's process, with and without the orders. */
typedef struct {
    const WsRepairPlan *plan;
    GPtrArray *scope; /* WsObject: all that is loaded after */
    GPtrArray *lost;  /* WsObject: what was loaded only before */
    GPtrArray
        *shadowed; /* those of them that a bundled library had, and that a member now stands for */
} Comparison;

/* With the system's libraries, as far as the root has them. */
static GPtrArray *list_scope(const WsLinkMap *map)
{
    GPtrArray *scope = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(scope, map->entry_point);
    WS_EACH_DEPENDENCY (dependent, dependency, map)
        if (dependency->target && dependency->kind != WS_DEPENDENCY_DROPPED &&
            !dependency->is_dlopen && g_hash_table_add(seen, dependency->target))
            g_ptr_array_add(scope, dependency->target);
    return scope;
}

/* A program is no provider of a variable that it copies. */
static const WsObject *find_provider(const GPtrArray *scope, const WsMapEntry *dependent,
                                     const char *name, const char *version)
{
    WS_EACH (const WsObject, object, scope)
        if (object != dependent->object && ws_binary_provides(object->binary, name, version))
            return object;
    return NULL;
}

static const WsDependency *find_link(const WsMapEntry *dependent, const char *name)
{
    WS_EACH_IN_ARRAY (const WsDependency, dependency, dependent->dependencies)
        if (g_strcmp0(dependency->name, name) == 0)
            return dependency;
    return NULL;
}

static bool is_unresolved(const Comparison *comparison, const WsMapEntry *dependent,
                          const WsSymbol *symbol)
{
    if (symbol->is_weak)
        return false;
    const WsDependency *home = find_link(dependent, symbol->file);
    if (home && home->kind != WS_DEPENDENCY_FOUND && home->kind != WS_DEPENDENCY_DROPPED)
        return false;
    /* A dropped library takes its version needs along, and musl heeds none. */
    bool has_version = home && home->kind == WS_DEPENDENCY_FOUND &&
                       comparison->plan->tree->platform.libc != WS_LIBC_MUSL;
    return !find_provider(comparison->scope, dependent, symbol->name,
                          has_version ? symbol->version : NULL);
}

/* The interpreter has the symbols of a library that holds a copy of it. */
static bool is_interpreters(const char *name, const WsObject *provider)
{
    return (g_str_has_prefix(name, "Py") || g_str_has_prefix(name, "_Py")) &&
           (!provider || ws_library_is_python(ws_object_soname(provider)) ||
            ws_binary_provides(provider->binary, "Py_Initialize", NULL));
}

static bool check_lost(const Comparison *comparison, const WsMapEntry *dependent, GError **error)
{
    const WsObject *owner = NULL;
    g_autoptr(GPtrArray) names = ws_strings_new();
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, dependent->object->binary->imports) {
        const WsObject *provider =
            find_provider(comparison->lost, dependent, symbol->name, symbol->version);
        if (provider && (!owner || provider == owner) && !is_interpreters(symbol->name, provider) &&
            is_unresolved(comparison, dependent, symbol)) {
            owner = provider;
            g_ptr_array_add(names, g_strjoin("@", symbol->name, symbol->version, NULL));
        }
    }
    if (!owner)
        return true;
    ws_strings_sort(names);
    g_autofree char *listed = ws_strings_summarize(names, 3);
    if (g_ptr_array_find(comparison->shadowed, owner, NULL))
        return ws_refuse(
            error, &ws_rule_symbol_missing,
            "%s needs %s, which %s has and the wheel's copy of it lacks; --replace that copy too",
            ws_object_label(dependent->object), listed, ws_object_label(owner));
    return ws_refuse(error, &ws_rule_symbol_missing,
                     "%s needs %s, which %s had and nothing would provide; keep that library, or "
                     "replace it with one that has %s",
                     ws_object_label(dependent->object), listed, ws_object_label(owner),
                     names->len == 1 ? "it" : "them");
}

/* NULL if there is none. */
static char *list_unresolved(const Comparison *comparison, const WsMapEntry *dependent)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, dependent->object->binary->imports)
        if (!is_interpreters(symbol->name, NULL) && is_unresolved(comparison, dependent, symbol))
            g_ptr_array_add(names, (char *)symbol->name);
    ws_strings_sort(names);
    return names->len ? ws_strings_summarize(names, 3) : NULL;
}

static void warn_of_unresolved(const Comparison *comparison, const WsMapEntry *dependent,
                               const WsDependency *dependency)
{
    g_autofree char *listed = list_unresolved(comparison, dependent);
    if (listed)
        ws_plan_report(comparison->plan->repair->steps, &ws_rule_repair_caveat, NULL,
                       "%s needs %s, which no library that was found provides; the old %s, which "
                       "was not found, may have",
                       ws_object_label(dependent->object), listed, dependency->name);
}

/* `old` is NULL if the user is new to this process. */
static bool check_link(const Comparison *comparison, const WsMapEntry *dependent,
                       const WsDependency *old, const WsDependency *dependency, GError **error)
{
    bool is_dropped = dependency->kind == WS_DEPENDENCY_DROPPED;
    bool is_unchanged = old && (old->kind == WS_DEPENDENCY_DROPPED ||
                                (!is_dropped && dependency->target == old->target));
    bool has_before = (old ? old : dependency)->target != NULL;
    if (dependency->is_dlopen || is_unchanged || (is_dropped && has_before))
        return true;
    if (!is_dropped && dependency->kind != WS_DEPENDENCY_FOUND)
        return true;
    const WsBinary *library = dependency->target ? dependency->target->binary : NULL;
    const char *version = comparison->plan->tree->platform.libc == WS_LIBC_MUSL && !is_dropped
                              ? NULL
                              : ws_find_lacking_version(dependent->object->binary, dependency->name,
                                                        is_dropped ? NULL : library);
    if (version && is_dropped)
        return ws_refuse(
            error, &ws_rule_symbol_missing,
            "%s needs version %s of %s, which cannot be found, so nothing shows that it "
            "can be dropped; give its folder in --library-path",
            ws_object_label(dependent->object), version, dependency->name);
    if (version)
        return ws_refuse(error, &ws_rule_symbol_missing,
                         "%s needs version %s of %s, which %s does not define; replace it with a "
                         "build that does",
                         ws_object_label(dependent->object), version, dependency->name,
                         ws_object_label(dependency->target));
    if (!has_before)
        warn_of_unresolved(comparison, dependent, dependency);
    return true;
}

static const WsMapEntry *find_loaded(const WsLinkMap *map, const WsObject *object)
{
    WS_EACH (const WsMapEntry, loaded, map->entries)
        if (loaded->object == object)
            return loaded;
    return NULL;
}

static bool is_wholly_known(const WsLinkMap *map)
{
    WS_EACH_DEPENDENCY (dependent, dependency, map)
        if (!dependency->target && dependency->kind != WS_DEPENDENCY_DROPPED)
            return false;
    return true;
}

/* A replacement had no "before" in this process. */
static void warn_of_newcomers(const Comparison *comparison, const WsLinkMap *before,
                              const WsLinkMap *after)
{
    if (!is_wholly_known(after))
        return;
    WS_EACH (const WsMapEntry, dependent, after->entries) {
        bool is_new = !dependent->object->wheel && !find_loaded(before, dependent->object);
        g_autofree char *listed = is_new ? list_unresolved(comparison, dependent) : NULL;
        if (listed)
            ws_plan_report(comparison->plan->repair->steps, &ws_rule_repair_caveat, NULL,
                           "%s needs %s, which nothing that is loaded with it provides",
                           ws_object_label(dependent->object), listed);
    }
}

/* Two copies in one process would each have their own state. */
static bool require_single_copies(const Comparison *comparison, const WsLinkMap *after,
                                  GError **error)
{
    WS_EACH_DEPENDENCY (dependent, dependency, after) {
        if (dependency->kind != WS_DEPENDENCY_FOUND || dependency->target->wheel)
            continue;
        g_autoptr(GPtrArray) copies =
            ws_copies_find(comparison->plan->orders->copies, dependency->name, dependency->target);
        WS_EACH (const WsObject, copy, copies)
            if (g_ptr_array_find(comparison->scope, copy, NULL))
                return ws_refuse(error, &ws_rule_symbol_missing,
                                 "%s needs %s, and %s is an older copy that is still in use; "
                                 "--replace that copy with it",
                                 ws_object_label(dependent->object), dependency->target->path,
                                 copy->member_name);
    }
    return true;
}

/* What the bundled libraries get on this machine, where the wheel gives them a member instead. */
static bool find_shadowed(const WsRepairPlan *plan, const WsLinkMap *after, GPtrArray *shadowed,
                          GError **error)
{
    WS_EACH_DEPENDENCY (dependent, dependency, after) {
        if (dependent->object->wheel || dependency->kind != WS_DEPENDENCY_FOUND ||
            !dependency->target->wheel)
            continue;
        g_autoptr(GPtrArray) tried = ws_strings_new();
        WsDependency own = {dependency->name, dependency->is_dlopen, WS_DEPENDENCY_MISSING,
                            .tried = tried};
        bool is_searched = ws_search_root(&plan->as_built, dependent, &own, error);
        g_free(own.how);
        if (!is_searched)
            return false;
        if (own.target && !g_ptr_array_find(shadowed, own.target, NULL))
            g_ptr_array_add(shadowed, own.target);
    }
    return true;
}

static bool check_user(const Comparison *comparison, const WsMapEntry *dependent,
                       const WsLinkMap *before, GError **error)
{
    if (comparison->lost->len > 0 && !check_lost(comparison, dependent, error))
        return false;
    const WsMapEntry *old = find_loaded(before, dependent->object);
    WS_EACH_IN_ARRAY (const WsDependency, dependency, dependent->dependencies) {
        const WsDependency *old_link =
            old ? &g_array_index(old->dependencies, WsDependency, dependency_index) : NULL;
        if (!check_link(comparison, dependent, old_link, dependency, error))
            return false;
    }
    return true;
}

static bool check_load(const WsRepairPlan *plan, const WsLinkMap *after, GError **error)
{
    g_autoptr(WsLinkMap) before = ws_load(&plan->as_built, after->entry_point, error);
    if (!before)
        return false;
    g_autoptr(GPtrArray) scope = list_scope(after);
    g_autoptr(GPtrArray) lost = list_scope(before);
    g_autoptr(GPtrArray) shadowed = g_ptr_array_new();
    if (!find_shadowed(plan, after, shadowed, error))
        return false;
    WS_EACH (WsObject, object, shadowed)
        if (!g_ptr_array_find(lost, object, NULL))
            g_ptr_array_add(lost, object);
    /* The needs of a replacement can be dropped too. */
    WS_EACH_DEPENDENCY (dependent, dependency, after)
        if (dependency->kind == WS_DEPENDENCY_DROPPED && dependency->target &&
            !g_ptr_array_find(lost, dependency->target, NULL))
            g_ptr_array_add(lost, dependency->target);
    WS_EACH (WsObject, object, scope)
        g_ptr_array_remove(lost, object);
    Comparison comparison = {plan, scope, lost, shadowed};
    WS_EACH (const WsMapEntry, dependent, after->entries)
        if (!check_user(&comparison, dependent, before, error))
            return false;
    warn_of_newcomers(&comparison, before, after);
    return require_single_copies(&comparison, after, error);
}

bool ws_plan_check_symbols(const WsRepairPlan *plan, GError **error)
{
    WS_EACH (const WsLinkMap, map, plan->maps)
        if (!check_load(plan, map, error))
            return false;
    return true;
}
