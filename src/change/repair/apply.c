#include "change/repair/apply.h"

#include "base/hash.h"
#include "change/repair/account.h"
#include "change/repair/layout.h"
#include "platform/library.h"
#include "platform/target.h"
#include "wheel/scheme.h"

static void note_alias(WsOperation *add, const char *alias)
{
    g_autofree char *own = ws_library_unhashed(add->member);
    g_autofree char *other = ws_library_unhashed(alias);
    if (!g_str_equal(own, other))
        ws_strings_add_once(add->provenance.aliases, other);
}

/* libopenblas.so.0 is bundled as libopenblasp-r0-1a2b3c4d.3.21.so, which is then its SONAME too. */
static void note_aliases(const WsRepairPlan *plan, const WsPart *part, WsOperation *add)
{
    WsSbom *sbom = plan->orders->sbom;
    note_alias(add, ws_object_soname(part->object));
    WS_EACH (const WsPart, dependent, plan->parts)
        WS_EACH (const WsDependency, dependency, dependent->dependencies)
            if (dependency->kind == WS_DEPENDENCY_FOUND && dependency->target == part->object &&
                !dependency->is_dlopen)
                note_alias(add, dependency->name);
    const WsObject *predecessor = ws_orders_predecessor(plan->orders, part->object);
    g_autoptr(GPtrArray) inherited =
        ws_sbom_notes(sbom, predecessor ? predecessor->member_name : NULL, WS_SBOM_ALIAS);
    WS_EACH (const char, alias, inherited)
        note_alias(add, alias);
}

/* libfoo-*, which was meant for libfoo-extra.so, matches libfoo-1a2b3c4d.so too. */
static void note_if_unmatched(WsOperation *add, const char *pattern)
{
    g_autofree char *unhashed = ws_library_unhashed(add->member);
    if (ws_library_matches(pattern, add->member) && !ws_library_matches(pattern, unhashed))
        ws_strings_add_once(add->provenance.unmatched, pattern);
}

static void note_unmatched_patterns(const WsRepairPlan *plan, const WsPart *part, WsOperation *add)
{
    WS_EACH (const char, pattern, plan->repair->options->drop)
        note_if_unmatched(add, pattern);
    WS_EACH_IN_ARRAY (const WsSupply, supply, plan->orders->supplies)
        if (supply->pattern && supply->object != part->object)
            note_if_unmatched(add, supply->pattern);
}

static void order_rewrite(const WsRepair *repair, const WsPart *part, WsOperation *operation)
{
    operation->strips = repair->options->strip || repair->options->strip_debug;
    if (!part)
        return;
    WsRelink *relink = operation->relink = ws_relink_new();
    relink->soname = g_strdup(part->soname);
    relink->search_path = g_strdup(part->search_path);
    relink->as_runpath = repair->options->runpath;
    relink->clears_executable_stack = part->clears_stack;
    GHashTableIter needs;
    g_hash_table_iter_init(&needs, part->needs);
    for (void *old = NULL, *name = NULL; g_hash_table_iter_next(&needs, &old, &name);)
        g_hash_table_insert(relink->dependencies, g_strdup(old), g_strdup(name));
}

static void bundle(const WsRepairPlan *plan, const WsPart *part, const char *name,
                   GHashTable *bundled)
{
    if (!g_hash_table_add(bundled, (char *)name))
        return;
    WsOperation *add = ws_account_for_bundled(plan, part, name);
    add->content = ws_content_ref(part->object->content);
    add->binary = ws_binary_ref(part->object->binary);
    add->is_executable = true;
    add->provenance.path = g_strdup(part->object->path);
    add->provenance.sha256 = part->object->sha256;
    order_rewrite(plan->repair, part, add);
    if (name == part->member_name) {
        note_aliases(plan, part, add);
        note_unmatched_patterns(plan, part, add);
    }
}

static void edit(const WsRepair *repair, const WsPart *part, const char *old_name)
{
    const char *name = part ? part->member_name : old_name;
    if (!g_str_equal(name, old_name) && ws_scheme_of(old_name, NULL) == WS_SCHEME_SCRIPTS)
        ws_layout_move_script(repair, old_name, name);
    else if (!g_str_equal(name, old_name))
        ws_plan_add(repair->steps, WS_OP_MOVE, "rename", old_name,
                    "to %s, as what it needs has changed", name)
            ->destination = g_strdup(name);
    order_rewrite(repair, part, ws_plan_add(repair->steps, WS_OP_EDIT, "edit", name, "%s", ""));
}

static void list_excluded(const WsRepairPlan *plan)
{
    WS_EACH (const WsPart, part, plan->parts)
        WS_EACH (const WsDependency, dependency, part->dependencies)
            if (dependency->kind == WS_DEPENDENCY_EXCLUDED)
                ws_strings_add_once(plan->repair->excluded, dependency->name);
}

void ws_plan_apply(const WsRepairPlan *plan)
{
    const WsRepair *repair = plan->repair;
    g_autoptr(GHashTable) bundled =
        g_hash_table_new(ws_hash_text, g_str_equal); /* a set of names */
    WS_EACH (const WsPart, part, plan->parts) {
        if (!ws_part_is_bundled(part))
            continue;
        bundle(plan, part, part->member_name, bundled);
        WS_EACH (const char, alias, part->aliases)
            bundle(plan, part, alias, bundled);
    }
    WS_EACH (const WsPart, part, plan->parts)
        if (!ws_part_is_bundled(part))
            edit(repair, part, part->object->member_name);
    WS_EACH (const WsMember, member, repair->wheel->members)
        if (ws_platform_runs(repair->platform, member->binary) && !member->binary->is_dynamic)
            edit(repair, NULL, member->name);
    WS_EACH (WsObject, object, plan->removed)
        if (!g_hash_table_contains(bundled, object->member_name))
            ws_account_for_removed(plan, object);
    ws_account_for_absent(plan);
    list_excluded(plan);
}
