#include "change/repair/plan.h"

#include "base/hash.h"
#include "base/path.h"
#include "change/repair/family.h"
#include "change/repair/redirect.h"
#include "platform/library.h"
#include "platform/loader/system.h"
#include "wheel/scheme.h"

#include <string.h>

static void add_typed_folders(const WsRoot *root, const char *list, GPtrArray *folders)
{
    g_autoptr(GPtrArray) typed = ws_strings_split(list ? list : "", ":");
    WS_EACH (const char, folder, typed)
        if (*folder)
            g_ptr_array_add(folders, ws_root_typed_path(root, folder));
}

static void set_up_loaders(WsRepairPlan *plan)
{
    const WsRepair *repair = plan->repair;
    const WsRepairOptions *options = repair->options;
    add_typed_folders(repair->root, options->library_path, plan->early_folders);
    if (!options->ldpaths && !options->sysroot)
        add_typed_folders(repair->root, options->ld_library_path, plan->early_folders);
    if (options->ldpaths)
        add_typed_folders(repair->root, options->ldpaths, plan->late_folders);
    else
        g_ptr_array_extend_and_steal(plan->late_folders,
                                     ws_root_system_folders(repair->root, repair->platform));
    plan->as_built = (WsLoader){
        .tree = plan->tree,
        .excluded = plan->repair->rules->exclude,
        .preloads = plan->repair->rules->preload,
        .root = repair->root,
        .early_folders = plan->early_folders,
        .late_folders = plan->late_folders,
        .redirect = ws_redirect_as_built,
        .redirect_data = plan->orders,
    };
    plan->as_ordered = plan->as_built;
    plan->as_ordered.redirect = ws_redirect_as_ordered;
}

WsPart *ws_plan_part(const WsRepairPlan *plan, const WsObject *object)
{
    return g_hash_table_lookup(plan->by_object, object);
}

static bool load(WsRepairPlan *plan, const WsLoader *loader, WsObject *first, GError **error)
{
    WsLinkMap *map = ws_load(loader, first, error);
    if (!map)
        return false;
    g_ptr_array_add(plan->maps, map);
    WS_EACH (const WsMapEntry, loaded, map->entries) {
        WsPart *part = ws_plan_part(plan, loaded->object);
        if (part)
            ws_part_merge_links(part, loaded);
        else if (!loaded->object->wheel || loaded->object->wheel == plan->tree->wheel)
            g_hash_table_insert(plan->by_object, loaded->object, ws_part_new(loaded));
    }
    return true;
}

/* From wherever the wheel is loaded now, and from what --add-lib brings. */
static bool load_roots(WsRepairPlan *plan, GError **error)
{
    g_autoptr(GPtrArray) present = ws_load_all(&plan->as_built, error);
    if (!present)
        return false;
    WS_EACH (const WsLinkMap, old, present) {
        WsObject *first = ws_orders_follow(plan->orders, old->entry_point);
        if (first && !load(plan, &plan->as_ordered, first, error))
            return false;
    }
    WS_EACH_IN_ARRAY (const WsSupply, supply, plan->orders->supplies)
        if (supply->file_name && !load(plan, &plan->as_ordered, supply->object, error))
            return false;
    return true;
}

/* Only a hash shows that a library was bundled for its users' sake. Any other may be opened by
 * name. */
static bool load_orphans(WsRepairPlan *plan, GError **error)
{
    WS_EACH (WsObject, object, plan->tree->objects) {
        if (ws_plan_part(plan, object) || g_hash_table_contains(plan->orders->successors, object) ||
            (ws_library_is_hashed(object->path) &&
             !ws_object_is_preloaded(plan->as_ordered.preloads, object)))
            continue;
        ws_plan_note(plan->repair->steps, "keep", object->member_name,
                     "nothing needs it now; --drop it unless it is opened by name");
        if (!load(plan, &plan->as_ordered, object, error))
            return false;
    }
    return true;
}

static bool is_spoken_for(const WsRepairPlan *plan, const WsObject *sibling)
{
    const WsRepairOptions *options = plan->repair->options;
    const WsObject *named = ws_supplies_find(plan->orders->supplies, ws_object_soname(sibling));
    g_autoptr(GPtrArray) namesakes =
        ws_tree_find_anywhere(plan->tree, ws_object_soname(sibling), false);
    return ws_plan_part(plan, sibling) || (named && named != sibling) || namesakes->len > 0 ||
           ws_object_match(options->drop, sibling) ||
           ws_object_match(plan->repair->rules->exclude, sibling);
}

static bool load_family(WsRepairPlan *plan, const WsObject *member, GError **error)
{
    g_autofree char *family = member->wheel ? NULL : ws_library_family(ws_object_soname(member));
    if (!family)
        return true;
    g_autoptr(GPtrArray) beside = ws_strings_new();
    g_ptr_array_add(beside, ws_path_parent(member->path));
    WS_EACH (const char, folder, plan->early_folders)
        ws_strings_add_once(beside, folder);
    WsLoader loader = plan->as_ordered;
    loader.early_folders = beside;
    g_autoptr(GPtrArray) siblings = ws_family_siblings(plan->repair, member, error);
    if (!siblings)
        return false;
    WS_EACH (WsObject, sibling, siblings)
        if (!is_spoken_for(plan, sibling) && !load(plan, &loader, sibling, error))
            return false;
    return true;
}

static bool load_families(WsRepairPlan *plan, GError **error)
{
    WS_EACH (const WsLinkMap, map, plan->maps)
        WS_EACH (const WsMapEntry, loaded, map->entries)
            if (!load_family(plan, loaded->object, error))
                return false;
    return true;
}

static void enlist(WsRepairPlan *plan, GHashTable *listed, const WsObject *object)
{
    WsPart *part = ws_plan_part(plan, object);
    if (part && g_hash_table_add(listed, part))
        g_ptr_array_add(plan->parts, part);
}

/* Leaves out a file of the root that one load came upon, if another load found a better answer. */
static void list_parts(WsRepairPlan *plan)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    WS_EACH (WsObject, object, plan->tree->objects) {
        enlist(plan, listed, object);
        if (!ws_plan_part(plan, object))
            g_ptr_array_add(plan->removed, object);
    }
    WS_EACH (const WsLinkMap, map, plan->maps)
        enlist(plan, listed, map->entry_point);
    WS_EACH (const WsPart, part, plan->parts)
        WS_EACH (const WsDependency, dependency, part->dependencies)
            if (dependency->kind == WS_DEPENDENCY_FOUND)
                enlist(plan, listed, dependency->target);
}

static bool choose_lib_dir(WsRepairPlan *plan, GError **error)
{
    const WsRepairOptions *options = plan->repair->options;
    g_autofree char *folder =
        options->lib_dir ? g_strdup(options->lib_dir)
                         : g_strconcat(plan->repair->wheel->name->project, options->lib_sdir, NULL);
    plan->lib_dir = ws_path_normalize(folder);
    return ws_check_lib_dir(folder, error) || ws_fail_within(error, "--lib-sdir");
}

WsRepairPlan *ws_repair_plan_new(const WsRepair *repair, GError **error)
{
    g_autoptr(WsRepairPlan) plan = g_new(WsRepairPlan, 1);
    *plan = (WsRepairPlan){
        .repair = repair,
        .tree = ws_tree_new(repair->wheel, repair->companions, repair->platform),
        .maps = ws_loads_new(),
        .parts = g_ptr_array_new(),
        .removed = g_ptr_array_new(),
        .folders_by_name = ws_index_new(),
        .early_folders = ws_strings_new(),
        .late_folders = ws_strings_new(),
        .by_object = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ws_part_free),
    };
    plan->orders = choose_lib_dir(plan, error)
                       ? ws_orders_new(repair, plan->tree, plan->lib_dir, error)
                       : NULL;
    if (!plan->orders)
        return NULL;
    set_up_loaders(plan);
    if (!load_roots(plan, error) || !load_orphans(plan, error) || !load_families(plan, error))
        return NULL;
    list_parts(plan);
    /* A RUNPATH is not inherited. */
    WS_EACH (WsPart, part, plan->parts)
        if (!repair->options->runpath)
            ws_part_leave_disputed_links(part);
    return g_steal_pointer(&plan);
}

void ws_repair_plan_free(WsRepairPlan *plan)
{
    if (!plan)
        return;
    g_hash_table_unref(plan->by_object);
    g_hash_table_unref(plan->folders_by_name);
    g_ptr_array_unref(plan->early_folders);
    g_ptr_array_unref(plan->late_folders);
    g_ptr_array_unref(plan->removed);
    g_ptr_array_unref(plan->parts);
    g_ptr_array_unref(plan->maps);
    ws_orders_free(plan->orders);
    ws_tree_free(plan->tree);
    g_free(plan->lib_dir);
    g_free(plan);
}
