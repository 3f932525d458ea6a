#include "change/repair/provenance.h"

#include "base/path.h"
#include "platform/library.h"

static void note_alias(WsSbom *sbom, const char *member_name, const char *alias)
{
    g_autofree char *own = ws_library_unhashed(member_name);
    g_autofree char *other = ws_library_unhashed(alias);
    if (!g_str_equal(own, other))
        ws_sbom_add_note(sbom, member_name, WS_SBOM_ALIAS, other);
}

/* libopenblas.so.0 is bundled as libopenblasp-r0-1a2b3c4d.3.21.so, which is then its SONAME too. */
static void note_aliases(const WsPlan *plan, const WsPart *part)
{
    WsSbom *sbom = plan->orders->sbom;
    note_alias(sbom, part->member_name, ws_object_soname(part->object));
    WS_EACH (const WsPart, dependent, plan->parts)
        WS_EACH (const WsDependency, dependency, dependent->dependencies)
            if (dependency->kind == WS_DEPENDENCY_FOUND && dependency->target == part->object &&
                !dependency->is_dlopen)
                note_alias(sbom, part->member_name, dependency->name);
    const WsObject *predecessor = ws_orders_predecessor(plan->orders, part->object);
    g_autoptr(GPtrArray) inherited =
        ws_sbom_notes(sbom, predecessor ? predecessor->member_name : NULL, WS_SBOM_ALIAS);
    WS_EACH (const char, alias, inherited)
        note_alias(sbom, part->member_name, alias);
}

/* libfoo-*, which was meant for libfoo-extra.so, matches libfoo-1a2b3c4d.so too. */
static void note_if_unmatched(const WsPlan *plan, const char *member_name, const char *pattern)
{
    g_autofree char *unhashed = ws_library_unhashed(member_name);
    if (ws_library_matches(pattern, member_name) && !ws_library_matches(pattern, unhashed))
        ws_sbom_add_note(plan->orders->sbom, member_name, WS_SBOM_UNMATCHED, pattern);
}

static void note_unmatched_patterns(const WsPlan *plan, const WsPart *part)
{
    WS_EACH (const char, pattern, plan->repair->options->drop)
        note_if_unmatched(plan, part->member_name, pattern);
    WS_EACH_IN_ARRAY (const WsSupply, supply, plan->orders->supplies)
        if (supply->pattern && supply->object != part->object)
            note_if_unmatched(plan, part->member_name, supply->pattern);
}

void ws_plan_record_provenance(const WsPlan *plan)
{
    WsSbom *sbom = plan->orders->sbom;
    g_autoptr(WsPackages) packages = ws_packages_new(plan->repair->root);
    WS_EACH (const WsPart, part, plan->parts) {
        const char *old_name = part->object->member_name;
        if (ws_sbom_lists(sbom, old_name) && !g_str_equal(old_name, part->member_name))
            ws_sbom_rename(sbom, old_name, part->member_name);
        if (!ws_part_is_bundled(part) ||
            ws_sbom_has_source(sbom, part->member_name, &part->object->sha256))
            continue;
        ws_sbom_add(sbom, part->member_name, part->object, packages);
        note_aliases(plan, part);
        note_unmatched_patterns(plan, part);
    }
    WS_EACH (const WsPart, part, plan->parts)
        WS_EACH (const char, alias, part->aliases)
            ws_sbom_add(sbom, alias, part->object, packages);
    ws_sbom_store(sbom, plan->repair->wheel);
}
