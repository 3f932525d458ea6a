#include "repair/orders.h"

#include "base/path.h"
#include "loader/standin.h"
#include "platform/library.h"
#include "repair/family.h"
#include "repair/part.h"
#include "repair/reuse.h"

static void clear_supply(void *supply)
{
    g_free(((WsSupply *)supply)->pattern);
    g_free(((WsSupply *)supply)->file_name);
    g_free(((WsSupply *)supply)->displaced);
}

/* Takes the strings of `supply`. */
static bool open_supply(WsOrders *orders, WsSupply supply, const char *typed, GError **error)
{
    const WsRepair *repair = orders->repair;
    g_autofree char *path = ws_root_typed_path(repair->root, typed);
    g_autoptr(GError) failure = NULL;
    supply.object = ws_root_open_library(repair->root, path, repair->platform, &failure);
    g_array_append_val(orders->supplies, supply);
    return supply.object || ws_fail(error, WS_ERROR_USAGE, "%s: %s; name a shared library for %s",
                                    supply.pattern ? "--replace" : "--add-lib", failure->message,
                                    repair->platform.arch->name);
}

const WsObject *ws_orders_supply(const WsOrders *orders, const char *soname)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies)
        if (g_str_equal(ws_object_soname(supply->object), soname))
            return supply->object;
    return NULL;
}

/* To replace a library that opens its parts is to replace them too. They come first, or a pattern
 * such as libcudnn* would make each of them the head. */
static bool supply_families(WsOrders *orders, GError **error)
{
    g_autoptr(GPtrArray) heads = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies) {
        g_autoptr(GPtrArray) parts = ws_library_dlopen_targets(ws_object_soname(supply->object));
        if (supply->pattern && parts->len > 0)
            g_ptr_array_add(heads, supply->object);
    }
    WS_EACH (const WsObject, head, heads) {
        g_autoptr(GPtrArray) siblings = ws_family_siblings(orders->repair, head, error);
        if (!siblings)
            return false;
        WS_EACH (WsObject, sibling, siblings) {
            const char *soname = ws_object_soname(sibling);
            if (!ws_orders_supply(orders, soname))
                g_array_prepend_vals(
                    orders->supplies,
                    &(WsSupply){sibling, ws_library_stem(soname), .is_implied = true}, 1);
        }
    }
    return true;
}

static bool open_supplies(WsOrders *orders, GError **error)
{
    const WsSettings *settings = orders->repair->settings;
    WS_EACH (const char, pair, settings->replace) {
        const char *file = NULL;
        char *pattern = ws_setting_split(pair, &file);
        if (!open_supply(orders, (WsSupply){.pattern = pattern}, file, error))
            return false;
    }
    WS_EACH (const char, file, settings->add_lib)
        if (!open_supply(orders, (WsSupply){.file_name = g_path_get_basename(file)}, file, error))
            return false;
    if (!supply_families(orders, error))
        return false;
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies)
        if (!ws_hash_source(supply->object, error))
            return false;
    return true;
}

static bool matches(const WsOrders *orders, const char *pattern, const char *name,
                    const WsObject *object)
{
    if (!object)
        return ws_library_matches(pattern, name);
    const char *member = object->wheel == orders->site->wheel ? object->member_name : NULL;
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

static bool is_dropped(WsOrders *orders, const char *name, const WsObject *object)
{
    bool found = false;
    WS_EACH (char, pattern, orders->repair->settings->drop) {
        if (matches(orders, pattern, name, object)) {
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

/* A hashed copy is there only for its users' sake, and an added library serves them as well. */
static bool supersedes(const WsOrders *orders, const WsSupply *supply, const WsObject *member,
                       const char *lib_dir)
{
    bool is_library = !ws_object_is_entry_point(member);
    if (supply->pattern)
        return is_library && (matches(orders, supply->pattern, member->member_name, member) ||
                              is_made_from(orders, member, supply));
    g_autofree char *name = g_build_path("/", lib_dir, supply->file_name, NULL);
    WsLink link = {(char *)ws_object_soname(supply->object), .target = supply->object};
    return g_str_equal(name, member->member_name) ||
           ws_is_bundled_copy(orders->sbom, member, &link);
}

static void note_displaced(WsSupply *supply, const char *library)
{
    if (!supply->displaced)
        supply->displaced = g_strdup(library);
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
        is_dropped(orders, ws_path_base(member->path), member)) {
        g_hash_table_insert(orders->successors, member, NULL);
        return;
    }
    WS_EACH_IN_ARRAY (WsSupply, supply, orders->supplies) {
        if ((chosen && chosen != supply->object) || !supersedes(orders, supply, member, lib_dir))
            continue;
        chosen = supply->object;
        note_displaced(supply, member->member_name);
        supply->predecessor = supply->predecessor ? supply->predecessor : member;
        g_hash_table_insert(orders->successors, member, chosen);
    }
}

/* Python may load the wheel's own copy by its path, so only --replace takes that away. */
static bool require_new(const WsOrders *orders, const WsSupply *supply, GError **error)
{
    const char *soname = ws_object_soname(supply->object);
    g_autoptr(GPtrArray) namesakes = ws_site_find_anywhere(orders->site, soname, false);
    WS_EACH (const WsObject, copy, namesakes)
        if (copy->wheel == orders->site->wheel &&
            !g_hash_table_contains(orders->successors, copy) && !is_made_from(orders, copy, supply))
            return ws_fail(
                error, WS_ERROR_REFUSED,
                "--add-lib %s: the wheel has %s already, as %s; --replace that, or --remove it",
                supply->file_name, soname, copy->member_name);
    return true;
}

/* Of identical libraries, the one that is named as its users name it stays. */
static void merge_duplicates(WsOrders *orders)
{
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint round = 0; round < 2; round++) {
        WS_EACH (WsObject, object, orders->site->objects) {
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

WsOrders *ws_orders_new(const WsRepair *repair, const WsSite *site, const char *lib_dir,
                        GError **error)
{
    g_autoptr(WsOrders) orders = g_new(WsOrders, 1);
    *orders = (WsOrders){repair, site, ws_array_new(sizeof(WsSupply), clear_supply),
                         g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    orders->sbom = ws_sbom_read(repair->wheel, error);
    if (!orders->sbom || !open_supplies(orders, error))
        return NULL;
    WS_EACH (WsObject, object, site->objects)
        find_successor(orders, object, lib_dir);
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies)
        if (supply->file_name && !require_new(orders, supply, error))
            return NULL;
    if (repair->settings->dedupe)
        merge_duplicates(orders);
    return g_steal_pointer(&orders);
}

void ws_orders_free(WsOrders *orders)
{
    if (!orders)
        return;
    g_array_unref(orders->supplies);
    g_hash_table_unref(orders->successors);
    g_hash_table_unref(orders->used_drops);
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

static bool is_companions(const WsOrders *orders, const WsObject *object)
{
    return object->wheel && object->wheel != orders->site->wheel;
}

static bool leads_outside(const WsLink *link)
{
    return link->kind == WS_LINK_MISSING ||
           (link->kind == WS_LINK_FOUND && link->target && !link->target->wheel);
}

static bool is_in_program(const WsLoaded *loaded)
{
    while (loaded->parent)
        loaded = loaded->parent;
    return loaded->object->binary->elf->is_program;
}

void ws_redirect_as_built(const WsLoaded *user, WsLink *link, void *orders)
{
    if (!leads_outside(link))
        return;
    if (is_companions(orders, user->object))
        link->kind = WS_LINK_EXCLUDED;
    /* A library takes these symbols from the interpreter that loads it. A program has none to take
     * them from, and a copy would not match the installed Python. */
    else if (ws_library_is_python(link->name))
        ws_link_set(link, is_in_program(user) ? WS_LINK_MISSING : WS_LINK_DROPPED, NULL, NULL);
}

static bool answers(const WsOrders *orders, const WsSupply *supply, const WsLink *link)
{
    if (supply->pattern)
        return matches(orders, supply->pattern, link->name, link->target);
    return leads_outside(link) && (g_str_equal(link->name, supply->file_name) ||
                                   g_str_equal(link->name, ws_object_soname(supply->object)));
}

/* Of several copies in the wheel, a replacement takes the one that its predecessor took. A process
 * may have loaded the other by then, so each must be as good as the other. */
static WsObject *inherit_copy(const WsOrders *orders, const WsObject *user, const WsLink *link)
{
    const WsObject *predecessor = ws_orders_predecessor(orders, user);
    WsLink inherited = *link;
    inherited.target =
        predecessor ? ws_find_copy_in_use(orders->site, predecessor, link->name) : NULL;
    return inherited.target && ws_stands_in(inherited.target, user, link) &&
                   ws_stands_in(link->target, user, &inherited)
               ? inherited.target
               : link->target;
}

static WsObject *find_substitute(WsOrders *orders, const WsObject *user, const WsLink *link)
{
    if (link->target && link->target->wheel == orders->site->wheel) {
        WsObject *substitute = ws_orders_follow(orders, inherit_copy(orders, user, link));
        return substitute != link->target ? substitute : NULL;
    }
    if (!leads_outside(link) && link->kind != WS_LINK_PROVIDED)
        return NULL;
    WS_EACH_IN_ARRAY (WsSupply, supply, orders->supplies) {
        if (supply->object != user && answers(orders, supply, link)) {
            note_displaced(supply, link->target ? link->target->path : link->name);
            return supply->object;
        }
    }
    WsObject *copy = leads_outside(link) && !link->is_dlopen
                         ? ws_find_bundled_copy(orders->sbom, orders->site, user, link)
                         : NULL;
    return ws_orders_follow(orders, copy);
}

void ws_redirect_as_ordered(const WsLoaded *loaded, WsLink *link, void *orders)
{
    const WsObject *user = loaded->object;
    ws_redirect_as_built(loaded, link, orders);
    if (is_companions(orders, user))
        return;
    if (!g_hash_table_lookup(((WsOrders *)orders)->successors, link->target) &&
        is_dropped(orders, link->name, link->target)) {
        link->kind = WS_LINK_DROPPED;
        return;
    }
    WsObject *substitute = find_substitute(orders, user, link);
    if (substitute && substitute != user)
        ws_link_set(link, WS_LINK_FOUND, substitute, "as ordered");
}

bool ws_orders_require_matches(const WsOrders *orders, GError **error)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, orders->supplies)
        if (supply->pattern && !supply->displaced && !supply->is_implied)
            return ws_fail(error, WS_ERROR_REFUSED,
                           "--replace %s matches no library that the wheel has or would bundle; "
                           "`wheelseal show` "
                           "lists them, and --add-lib bundles one that nothing needs",
                           supply->pattern);
    WS_EACH (const char, pattern, orders->repair->settings->drop)
        if (!g_hash_table_contains(orders->used_drops, pattern))
            ws_journal_warn(orders->repair->journal,
                            "--drop %s matches no library that the wheel has or needs", pattern);
    return true;
}
