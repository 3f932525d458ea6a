/* The invariant. Each entry point of the repaired wheel is loaded as on a user's machine, from the
 * bytes that will be written, and every dependency must lead to the library that it is wanted to.
 * The loader's order, and with it the binding of each symbol, follows from that. */
#include "change/repair/steps.h"

typedef struct {
    const WsRepair *repair;
    const WsTree *tree; /* of the repaired wheel */
    GHashTable *twins;  /* each object of that tree to the one that it was made from, and back */

    /* Of the process that is being compared. */
    const WsLinkMap *before;
    const WsLinkMap *wanted;
    WsLinkMap *after;
    GHashTable *partners; /* each file of either map to the one that does its work in the other */
} Comparison;

static void pair(GHashTable *table, WsObject *one, WsObject *other)
{
    g_hash_table_insert(table, one, other);
    g_hash_table_insert(table, other, one);
}

static void find_twins(const Comparison *comparison)
{
    const WsRepair *repair = comparison->repair;
    g_autoptr(GHashTable) by_name = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (WsObject, object, comparison->tree->objects)
        g_hash_table_insert(by_name, object->member_name, object);
    WS_EACH (WsObject, object, comparison->tree->foreign)
        pair(comparison->twins, object, repair->tree->foreign->pdata[object_index]);
    WS_EACH (const WsPlanned, planned, repair->planned) {
        WS_EACH (const char, name, planned->more_names)
            pair(comparison->twins, planned->object, g_hash_table_lookup(by_name, name));
        pair(comparison->twins, planned->object,
             g_hash_table_lookup(by_name, planned->member_name));
    }
}

/* One library stays one, and two stay two. */
static bool become_partners(const Comparison *comparison, WsObject *wanted, WsObject *after)
{
    const WsObject *for_wanted = g_hash_table_lookup(comparison->partners, wanted);
    const WsObject *for_after = g_hash_table_lookup(comparison->partners, after);
    if (for_wanted || for_after)
        return for_wanted == after;
    pair(comparison->partners, wanted, after);
    return true;
}

static bool refuse(const Comparison *comparison, const WsMapEntry *dependent,
                   const WsDependency *wanted, const WsObject *instead, GError **error)
{
    const WsPlanned *planned = ws_planned(comparison->repair, dependent->object);
    const WsDependency *chosen =
        planned
            ? planned->dependencies->pdata[wanted - (WsDependency *)dependent->dependencies->data]
            : wanted;
    g_autofree char *chain = ws_map_entry_chain(dependent);
    const char *before = wanted->target ? ws_object_label(wanted->target) : "no file";
    const char *verb = wanted->is_dlopen ? "opens" : "needs";
    if (!instead && chosen->target == wanted->target)
        return ws_refuse(error, &ws_rule_lib_unreachable,
                         "%s %s %s, which is %s, and no search path would lead there afterwards; "
                         "give one with --rpath, or --exclude the library",
                         chain, verb, wanted->name, before);
    instead = instead ? instead : chosen->target;
    return ws_refuse(error, &ws_rule_lib_conflict,
                     "%s %s %s, which is %s now and would be %s%s afterwards; choose one with "
                     "--replace, or --remove the other",
                     chain, verb, wanted->name, before,
                     instead && ws_is_same_build(comparison->repair, instead, wanted->target)
                         ? "another copy, "
                         : "",
                     instead ? ws_object_label(instead) : "none");
}

/* Code often tries several names for one library, and stops at the first that it gets. */
static bool is_alternative(const Comparison *comparison, const WsMapEntry *dependent,
                           const WsDependency *wanted)
{
    const WsPlanned *planned = ws_planned(comparison->repair, wanted->target);
    WS_EACH_IN_ARRAY (const WsDependency, other, dependent->dependencies) {
        if (planned && other != wanted && other->is_dlopen && other->target == wanted->target &&
            g_str_equal(other->name, ws_path_base(planned->member_name))) {
            ws_plan_report(comparison->repair->plan, &ws_rule_runtime_lookup, planned->member_name,
                           "%s opens the library by this name, and will not find it as %s",
                           ws_object_label(dependent->object), wanted->name);
            return true;
        }
    }
    return false;
}

/* On some processors glibc prefers a library in such a subfolder of the one that a path names. */
static const WsObject *find_variant(const Comparison *comparison, const WsObject *library)
{
    g_autoptr(GPtrArray) namesakes =
        ws_tree_find_anywhere(comparison->tree, ws_path_base(library->path), false);
    WS_EACH (const WsObject, other, namesakes) {
        const char *folder = ws_path_below(other->origin, library->origin);
        if (folder && (ws_text_matches("glibc-hwcaps/[^/]+|tls|haswell", folder) ||
                       g_str_equal(folder, comparison->tree->platform.arch->name)))
            return other;
    }
    return NULL;
}

static bool compare_dependency(const Comparison *comparison, const WsMapEntry *dependent,
                               const WsDependency *wanted, const WsMapEntry *result, GError **error)
{
    const WsRepair *repair = comparison->repair;
    const WsPlanned *planned =
        result->object->wheel == repair->in.wheel
            ? ws_planned(repair, g_hash_table_lookup(comparison->twins, result->object))
            : NULL;
    const char *name = planned && !wanted->is_dlopen
                           ? ws_relink_dependency(planned->relink, wanted->name)
                           : wanted->name;
    const WsDependency *after = ws_map_entry_find(result, name);
    WsObject *found = after ? ws_dependency_found(after) : NULL;
    const WsObject *variant = found && planned && !ws_is_as_found(repair, planned, wanted)
                                  ? find_variant(comparison, found)
                                  : NULL;
    const WsObject *source = g_hash_table_lookup(comparison->twins, variant ? variant : found);
    if (wanted->kind == WS_DEPENDENCY_FOUND && planned && found && ws_is_from_donor(repair, found))
        return ws_refuse(
            error, &ws_rule_lib_conflict,
            "%s would not load the bundled %s if %s is installed; remove the search path into that "
            "package with --remove-rpath, or also bundle from the wheel that loads it first",
            planned->member_name, wanted->name, found->wheel->name->project);
    if (wanted->kind == WS_DEPENDENCY_FOUND)
        return (source && ws_is_same_build(repair, source, wanted->target) &&
                become_partners(comparison, wanted->target, found)) ||
               (!source && wanted->is_dlopen && is_alternative(comparison, dependent, wanted)) ||
               refuse(comparison, dependent, wanted, source, error);

    /* What is left to others may turn up in the wheel, unless that makes it another library. */
    return !source || !wanted->target || !planned ||
           ws_is_same_build(repair, source, wanted->target) ||
           refuse(comparison, dependent, wanted, source, error);
}

static bool compare_maps(const Comparison *comparison, GError **error)
{
    WS_EACH (const WsMapEntry, dependent, comparison->wanted->entries) {
        if (!dependent->parent)
            become_partners(comparison, dependent->object,
                            g_hash_table_lookup(comparison->twins, dependent->object));
        const WsObject *partner = g_hash_table_lookup(comparison->partners, dependent->object);
        const WsMapEntry *result = partner ? ws_link_map_entry(comparison->after, partner) : NULL;
        WS_EACH_IN_ARRAY (const WsDependency, wanted, dependent->dependencies)
            if (result && wanted->kind != WS_DEPENDENCY_DROPPED &&
                !compare_dependency(comparison, dependent, wanted, result, error))
                return false;
    }
    return true;
}

/* A library that stays outside has dependencies too, and looks for them along the RPATH of the
 * wheel's files above it. */
static bool compare_outsider(const Comparison *comparison, const WsMapEntry *outsider,
                             const WsDependency *needed, GError **error)
{
    const WsRepair *repair = comparison->repair;
    const WsObject *partner = NULL;
    for (const WsMapEntry *above = outsider; above && !partner; above = above->parent)
        partner = g_hash_table_lookup(comparison->partners, above->object);
    if (!partner || !needed->target ||
        g_hash_table_contains(comparison->partners, outsider->object))
        return true;
    WsDependency after = {needed->name};
    WsMapEntry entry = {outsider->object, ws_link_map_entry(comparison->after, partner)};
    if (!ws_link_map_reuse(comparison->after, &after))
        ws_search(&(WsMachine){comparison->tree}, comparison->after, &entry, &after, NULL);
    const WsObject *source = g_hash_table_lookup(comparison->twins, after.target);
    if (!source && ws_link_map_entry(comparison->wanted, needed->target))
        ws_plan_report(repair->plan, &ws_rule_lib_duplicate, NULL,
                       "%s is bundled, and the %s of the user's system will load a second copy; "
                       "--exclude it so that both use the system's",
                       needed->name, ws_object_soname(outsider->object));
    return !source || source->wheel != repair->in.wheel ||
           ws_is_same_build(repair, source, needed->target) ||
           ws_refuse(error, &ws_rule_lib_conflict,
                     "%s needs %s, which is %s now and would be %s afterwards; --remove that "
                     "member, or use --runpath",
                     outsider->object->path, needed->name, ws_object_label(needed->target),
                     source->member_name);
}

/* A file may take a symbol from a library that it does not link, and that only comes with libpython
 * or with one of the host's. The user's build of that one need not bring it. */
static bool require_own_symbols(const Comparison *comparison, const WsLinkMap *unaided,
                                const WsMapEntry *outsider, GError **error)
{
    const WsRepair *repair = comparison->repair;
    const char *name = ws_object_soname(outsider->object);
    const char *above = outsider->parent ? ws_object_soname(outsider->parent->object) : "";
    if (!(ws_library_is_python(above) || ws_library_must_match_host(above)) ||
        ws_is_system_folder(repair, outsider->object->origin) ||
        ws_loader_classify(&repair->loader, name, WS_LEVEL_NONE))
        return true;
    WS_EACH (const WsMapEntry, importer, unaided->entries)
        if (ws_link_map_entry(comparison->before, importer->object))
            WS_EACH_IN_ARRAY (const WsSymbol, import, importer->object->binary->imports)
                if (!import->is_weak &&
                    ws_link_map_bind(unaided, importer, import) == outsider->object)
                    return ws_refuse(
                        error, &ws_rule_symbol_lost,
                        "%s uses %s from %s, which is only loaded because this machine's %s "
                        "depends on it; link that library directly, or --exclude it",
                        ws_object_label(importer->object), import->name, name, above);
    return true;
}

static bool compare_outsiders(const Comparison *comparison, WsProcess *process, GError **error)
{
    const WsLinkMap *unaided =
        process->before ? ws_unaided_map(process, process->before->entry_point) : NULL;
    if (!unaided)
        return true;
    WS_EACH (const WsMapEntry, entry, unaided->entries) {
        if (entry->object->wheel || ws_link_map_entry(comparison->before, entry->object))
            continue;
        WS_EACH_IN_ARRAY (const WsDependency, needed, entry->dependencies)
            if (!compare_outsider(comparison, entry, needed, error))
                return false;
        if (!require_own_symbols(comparison, unaided, entry, error))
            return false;
    }
    return true;
}

bool ws_repair_verify(WsRepair *repair, GError **error)
{
    /* A user may have the donors too, and they must make no difference. */
    g_autoptr(WsTree) tree = ws_tree_new(repair->in.wheel, repair->beside, repair->in.platform);
    g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
    find_twins(&(Comparison){repair, tree, twins});
    WsLoader loader = {tree, repair->excluded};
    g_autoptr(GPtrArray) preloaded = ws_tree_list_preloaded(tree, repair->in.rules->preload);
    for (guint i = preloaded->len; i-- > 0;)
        if (ws_is_from_donor(repair, preloaded->pdata[i]))
            g_ptr_array_remove_index(preloaded, i);
    WsWalk walk = ws_loader_walk(&loader, preloaded);
    walk.follows_names = true;
    WS_EACH (WsProcess, process, repair->remaining) {
        g_autoptr(WsLinkMap) after =
            ws_link_map_new(&walk, g_hash_table_lookup(twins, process->wanted->entry_point), error);
        g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);
        Comparison comparison = {repair,          tree,  twins,   process->before,
                                 process->wanted, after, partners};
        if (!after || !compare_maps(&comparison, error) ||
            !compare_outsiders(&comparison, process, error))
            return false;
    }
    return true;
}
