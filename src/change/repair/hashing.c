#include "change/repair/hashing.h"

#include "base/path.h"
#include "platform/library.h"

#include <string.h>

static char *insert_hash(const char *name, const char *hash)
{
    int stem = (int)strcspn(name, ".");
    return g_strdup_printf("%.*s-%.*s%s", stem, name, WS_HASH_DIGITS, hash, name + stem);
}

bool ws_is_hashed_from(const char *name, const char *source_name)
{
    gsize stem = strcspn(name, ".");
    g_autofree char *expected =
        stem > WS_HASH_DIGITS ? insert_hash(source_name, name + stem - WS_HASH_DIGITS) : NULL;
    return g_strcmp0(expected, name) == 0;
}

/* The file of the wheel that the part already is, or that was made from the same source. */
static const WsObject *find_earlier(const WsRepairPlan *plan, const WsPart *part)
{
    if (!ws_part_is_bundled(part))
        return part->object;
    const WsObject *old = ws_orders_predecessor(plan->orders, part->object);
    return old && ws_library_is_hashed(old->path) &&
                   ws_sbom_has_source(plan->orders->sbom, old->member_name, &part->object->sha256)
               ? old
               : NULL;
}

/* What will stand in DT_NEEDED for this link; NULL if that is still to be hashed. */
static const char *wired_name(const WsRepairPlan *plan, GHashTable *kept,
                              const WsDependency *dependency)
{
    if (dependency->kind != WS_DEPENDENCY_FOUND)
        return dependency->name;
    const WsPart *needed = ws_plan_part(plan, dependency->target);
    if (!needed || needed->member_name)
        return ws_path_base(needed ? needed->member_name : dependency->target->member_name);
    return g_hash_table_lookup(kept, needed);
}

static bool has_same_needs(const WsRepairPlan *plan, GHashTable *kept, const WsPart *part)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH (const WsDependency, dependency, part->dependencies) {
        if (dependency->is_dlopen || dependency->kind == WS_DEPENDENCY_DROPPED)
            continue;
        const char *name = wired_name(plan, kept, dependency);
        if (!name)
            return false;
        g_ptr_array_add(names, (char *)name);
    }
    return ws_strings_equal(names, find_earlier(plan, part)->binary->needed);
}

/* Starts from all that have a name to keep, so that a cycle can keep its names too. */
static GHashTable *find_kept_names(const WsRepairPlan *plan)
{
    GHashTable *kept = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    WS_EACH (WsPart, part, plan->parts) {
        const WsObject *earlier = part->member_name ? NULL : find_earlier(plan, part);
        if (earlier)
            g_hash_table_insert(kept, part, g_strdup(ws_path_base(earlier->path)));
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        WS_EACH (const WsPart, part, plan->parts)
            if (g_hash_table_contains(kept, part) && !has_same_needs(plan, kept, part))
                has_changed = g_hash_table_remove(kept, part);
    }
    return kept;
}

static char *identify(const WsPart *part)
{
    return ws_part_is_bundled(part) ? ws_sha256_hex(&part->object->sha256)
                                    : g_strdup(ws_path_base(part->object->path));
}

/* Breadth first, as far as the libraries whose names are settled. */
static void describe_below(const WsRepairPlan *plan, GHashTable *kept, WsPart *top, GString *text)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, top);
    WS_EACH (const WsPart, part, reached) {
        WS_EACH (const WsDependency, dependency, part->dependencies) {
            WsPart *needed = dependency->kind == WS_DEPENDENCY_FOUND
                                 ? ws_plan_part(plan, dependency->target)
                                 : NULL;
            if (dependency->kind == WS_DEPENDENCY_DROPPED)
                g_string_append_printf(text, "/%u %s", part_index, dependency->name);
            if (!needed)
                continue;
            const char *name = wired_name(plan, kept, dependency);
            g_autofree char *identity = name ? g_strdup(name) : identify(needed);
            g_string_append_printf(text, "/%u %s %s", part_index, dependency->name, identity);
            if (!name && !g_ptr_array_find(reached, needed, NULL))
                g_ptr_array_add(reached, needed);
        }
    }
}

/* One that needs nothing else in the wheel gets the name that auditwheel gives it. */
static char *hash_name(const WsRepairPlan *plan, GHashTable *kept, WsPart *part)
{
    g_autofree char *own = identify(part);
    g_autoptr(GString) below = g_string_new(plan->repair->options->hash_salt);
    describe_below(plan, kept, part, below);
    bool is_plain = ws_part_is_bundled(part) && below->len == 0;
    g_autofree char *mixed =
        g_compute_checksum_for_string(G_CHECKSUM_SHA256, g_string_prepend(below, own)->str, -1);
    const char *name = ws_part_is_bundled(part)
                           ? ws_path_base(part->object->path)
                           : ws_sbom_source_name(plan->orders->sbom, part->object->member_name);
    return insert_hash(name, is_plain ? own : mixed);
}

GHashTable *ws_plan_hash_names(const WsRepairPlan *plan)
{
    g_autoptr(GHashTable) kept = find_kept_names(plan);
    GHashTable *names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    WS_EACH (WsPart, part, plan->parts) {
        const char *old = g_hash_table_lookup(kept, part);
        if (!part->member_name)
            g_hash_table_insert(names, part, old ? g_strdup(old) : hash_name(plan, kept, part));
    }
    return names;
}
