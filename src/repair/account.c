#include "repair/account.h"

#include "base/hash.h"
#include "base/path.h"
#include "platform/library.h"

/* Below --sysroot as it was typed. */
static char *spell_source(const WsRepair *repair, const char *path)
{
    const char *sysroot = repair->settings->sysroot;
    const char *below = sysroot ? ws_path_below(path, ws_root_prefix(repair->root)) : NULL;
    return below ? g_build_filename(sysroot, below, NULL) : g_strdup(path);
}

static const char *find_displaced(const WsPlan *plan, const WsPart *part)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, plan->orders->supplies)
        if (supply->object == part->object && supply->pattern && supply->displaced)
            return supply->displaced;
    return NULL;
}

void ws_account_for_bundled(const WsPlan *plan, const WsPart *part, const char *name)
{
    const WsRepair *repair = plan->repair;
    const char *displaced = find_displaced(plan, part);
    const WsLoaded *parent = part->loaded->parent;
    const WsPart *user = parent ? ws_plan_part(plan, parent->object) : NULL;
    g_autofree char *reason = NULL;
    if (displaced && !g_str_equal(displaced, name)) {
        g_autofree char *old = spell_source(repair, displaced);
        reason = g_strconcat("instead of ", old, NULL);
    } else if (user && user->member_name) {
        reason = g_strconcat("for ", ws_path_base(user->member_name), NULL);
    }
    const char *kind = displaced || ws_wheel_find(repair->wheel, name) ? "replace" : "bundle";
    WsAction *action = ws_journal_add(repair->journal, kind, name, "%s", reason ? reason : "");
    action->source = spell_source(repair, part->object->path);
}

void ws_account_for_removed(const WsPlan *plan, WsObject *member)
{
    WsJournal *journal = plan->repair->journal;
    const WsObject *successor = ws_orders_follow(plan->orders, member);
    const WsPart *heir = ws_plan_part(plan, successor);
    if (heir && heir->member_name)
        ws_journal_add(journal, "remove", member->member_name, "%s takes its place",
                       heir->member_name);
    else if (!successor)
        ws_journal_add(journal, "drop", member->member_name, "%s", "");
    else
        ws_journal_add(journal, "remove", member->member_name, "nothing needs it now");
}

/* NULL if there is nothing to tell. */
static const char *name_provider(const WsLink *link)
{
    switch (link->kind) {
    case WS_LINK_PROVIDED:
        return link->how;
    case WS_LINK_DRIVER:
        return "the GPU driver";
    case WS_LINK_EXCLUDED:
        return "the user's system";
    case WS_LINK_DROPPED:
        return ws_library_is_python(link->name) ? "the interpreter" : NULL;
    default:
        return NULL;
    }
}

void ws_account_for_absent(const WsPlan *plan)
{
    WsJournal *journal = plan->repair->journal;
    g_autoptr(GHashTable) told = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsPart, part, plan->parts) {
        WS_EACH (const WsLink, link, part->links) {
            const char *provider = name_provider(link);
            bool was_member = link->target && link->target->wheel == plan->site->wheel;
            if (provider && g_hash_table_add(told, link->name))
                ws_journal_add(journal, "leave", NULL, "%s to %s", link->name, provider);
            else if (link->kind == WS_LINK_DROPPED && !was_member &&
                     g_hash_table_add(told, link->name))
                ws_journal_add(journal, "drop", NULL, "%s", link->name);
        }
    }
}
