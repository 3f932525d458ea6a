#include "change/repair/orders.h"

#include "base/hash.h"
#include "base/path.h"
#include "change/repair/reuse.h"
#include "platform/library.h"
#include "platform/policy.h"

bool ws_orders_match(const WsOrders *orders, const char *pattern, const char *name,
                     const WsObject *object)
{
    if (!object)
        return ws_library_matches(pattern, name);
    const char *member = object->wheel == orders->tree->wheel ? object->member_name : NULL;
    g_autoptr(GPtrArray) unmatched = ws_sbom_notes(orders->sbom, member, WS_SBOM_UNMATCHED);
    if (ws_strings_contain(unmatched, pattern))
        return false;
    g_autoptr(GPtrArray) names = ws_sbom_notes(orders->sbom, member, WS_SBOM_ALIAS);
    g_ptr_array_add(names, (char *)name);
    g_ptr_array_add(names, (char *)ws_path_base(object->path));
    g_ptr_array_add(names, (char *)ws_object_soname(object));
    WS_EACH (const char, each, names)
        if (ws_library_matches(pattern, each))
            return true;
    return false;
}

bool ws_orders_drop(WsOrders *orders, const char *name, const WsObject *object)
{
    bool found = false;
    WS_EACH (char, pattern, orders->repair->options->drop) {
        if (ws_orders_match(orders, pattern, name, object)) {
            g_hash_table_add(orders->used_drops, pattern);
            found = true;
        }
    }
    return found;
}

static bool is_made_from(const WsOrders *orders, const WsObject *member, const WsSupply *supply)
{
    return ws_sbom_has_source(orders->sbom, member->member_name, &supply->object->sha256);
}

/* A hashed copy of the very file that is added, unless its hash keeps it apart from the system's.
 */
static bool is_needless_copy(const WsOrders *orders, const WsSupply *supply, const WsObject *member)
{
    return ws_library_is_hashed(member->path) && is_made_from(orders, member, supply) &&
           ws_policy_library_level(orders->tree->platform.libc, supply->file_name) == WS_LEVEL_NONE;
}

static bool supersedes(const WsOrders *orders, const WsSupply *supply, const WsObject *member,
                       const char *lib_dir)
{
    bool is_library = !ws_object_is_entry_point(member);
    if (supply->pattern)
        return is_library &&
               (ws_orders_match(orders, supply->pattern, member->member_name, member) ||
                is_made_from(orders, member, supply));
    g_autofree char *name = g_build_path("/", lib_dir, supply->file_name, NULL);
    return g_str_equal(name, member->member_name) || is_needless_copy(orders, supply, member);
}

/* What an earlier repair made of a replacement stays with it, whatever else its name matches. */
static WsObject *find_own_source(const WsOrders *orders, const WsObject *member)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies)
        if (supply->pattern && is_made_from(orders, member, supply))
            return supply->object;
    return NULL;
}

static void find_successor(WsOrders *orders, WsObject *member, const char *lib_dir)
{
    WsObject *chosen = find_own_source(orders, member);
    /* Python or the user calls for an entry point by its name, so no pattern takes it away. */
    if (!chosen && !ws_object_is_entry_point(member) &&
        ws_orders_drop(orders, ws_path_base(member->path), member)) {
        g_hash_table_insert(orders->successors, member, NULL);
        return;
    }
    WS_EACH_IN_ARRAY (WsSupply, supply, orders->supplies) {
        if ((chosen && chosen != supply->object) || !supersedes(orders, supply, member, lib_dir))
            continue;
        chosen = supply->object;
        ws_supply_note_displaced(supply, member->member_name);
        supply->predecessor = supply->predecessor ? supply->predecessor : member;
        g_hash_table_insert(orders->successors, member, chosen);
    }
}

/* Python may load the wheel's own copy by its path, so only --replace takes that away. */
static bool require_new(const WsOrders *orders, const WsSupply *supply, GError **error)
{
    const char *soname = ws_object_soname(supply->object);
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(orders->tree, soname, false);
    WS_EACH (const WsObject, copy, namesakes)
        if (copy->wheel == orders->tree->wheel &&
            !g_hash_table_contains(orders->successors, copy) &&
            (!ws_sbom_lists(orders->sbom, copy->member_name) ||
             g_str_equal(ws_path_base(copy->path), supply->file_name)))
            return ws_refuse(
                error, &ws_rule_lib_missing,
                "--add-lib %s: the wheel has %s already, as %s; --replace that, or --remove it",
                supply->file_name, soname, copy->member_name);
    return true;
}

/* Of identical libraries, the one that is named as its users name it stays. */
static void merge_duplicates(WsOrders *orders)
{
    g_autoptr(GHashTable) kept = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    for (guint round = 0; round < 2; round++) {
        WS_EACH (WsObject, object, orders->tree->objects) {
            bool has_own_name = g_str_equal(ws_path_base(object->path), ws_object_soname(object));
            if (has_own_name != (round == 0) || ws_object_is_entry_point(object) ||
                g_hash_table_contains(orders->successors, object))
                continue;
            g_autofree char *hash =
                ws_sha256_hex(&ws_wheel_find(object->wheel, object->member_name)->sums.sha256);
            WsObject *twin = g_hash_table_lookup(kept, hash);
            if (twin)
                g_hash_table_insert(orders->successors, object, twin);
            else
                g_hash_table_insert(kept, g_steal_pointer(&hash), object);
        }
    }
}

WsOrders *ws_orders_new(const WsRepair *repair, const WsTree *tree, const char *lib_dir,
                        GError **error)
{
    g_autoptr(WsOrders) orders = g_new(WsOrders, 1);
    *orders =
        (WsOrders){repair, tree, NULL, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    orders->sbom = ws_sbom_read(repair->wheel, error);
    orders->supplies = orders->sbom ? ws_supplies_open(repair, tree, error) : NULL;
    if (!orders->supplies)
        return NULL;
    orders->copies = ws_copies_new(tree, orders->sbom);
    WS_EACH (WsObject, object, tree->objects)
        find_successor(orders, object, lib_dir);
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies)
        if (supply->file_name && !require_new(orders, supply, error))
            return NULL;
    if (repair->options->dedupe)
        merge_duplicates(orders);
    return g_steal_pointer(&orders);
}

void ws_orders_free(WsOrders *orders)
{
    if (!orders)
        return;
    g_clear_pointer(&orders->supplies, g_array_unref);
    g_hash_table_unref(orders->successors);
    g_hash_table_unref(orders->used_drops);
    g_clear_pointer(&orders->copies, g_hash_table_unref);
    ws_sbom_free(orders->sbom);
    g_free(orders);
}

WsObject *ws_orders_follow(const WsOrders *orders, WsObject *object)
{
    void *successor = NULL;
    return g_hash_table_lookup_extended(orders->successors, object, NULL, &successor) ? successor
                                                                                      : object;
}

const WsObject *ws_orders_predecessor(const WsOrders *orders, const WsObject *file)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies)
        if (supply->object == file && supply->predecessor)
            return supply->predecessor;
    return NULL;
}

bool ws_orders_require_matches(const WsOrders *orders, GError **error)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies)
        if (supply->pattern && !supply->displaced && !supply->is_implied)
            return ws_refuse(error, &ws_rule_lib_missing,
                             "--replace %s matches no library that the wheel has or would bundle; "
                             "`wheelseal show` "
                             "lists them, and --add-lib bundles one that nothing needs",
                             supply->pattern);
    WS_EACH (const char, pattern, orders->repair->options->drop)
        if (!g_hash_table_contains(orders->used_drops, pattern))
            ws_plan_report(orders->repair->steps, &ws_rule_option_unused, NULL,
                           "--drop %s matches no library that the wheel has or needs", pattern);
    return true;
}
