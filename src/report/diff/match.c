#include "report/diff/match.h"

#include "base/hash.h"
#include "base/list.h"
#include "platform/lasting.h"

typedef char *(*KeyFunc)(const WsWheel *wheel, const char *member_name);

static char *exact_name(const WsWheel *wheel G_GNUC_UNUSED, const char *member_name)
{
    return g_strdup(member_name);
}

/* Gives each match that lacks one the first of `unclaimed` that has the same key. */
static void match_by(KeyFunc key_of, const WsWheel *before, const WsWheel *after, GArray *matches,
                     GHashTable *unclaimed)
{
    g_autoptr(GHashTable) queues =
        g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    WS_EACH (WsMember, member, before->members) {
        if (!g_hash_table_contains(unclaimed, member))
            continue;
        g_autofree char *key = key_of(before, member->name);
        if (!g_hash_table_contains(queues, key))
            g_hash_table_insert(queues, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(queues, key), member);
    }
    WS_EACH_IN_ARRAY (WsMatch, match, matches) {
        if (match->before)
            continue;
        g_autofree char *key = key_of(after, match->after->name);
        GQueue *queue = g_hash_table_lookup(queues, key);
        match->before = queue ? g_queue_pop_head(queue) : NULL;
        g_hash_table_remove(unclaimed, match->before);
    }
}

GArray *ws_match_members(const WsWheel *before, const WsWheel *after)
{
    GArray *matches = ws_array_new(sizeof(WsMatch), NULL);
    g_autoptr(GHashTable) unclaimed = g_hash_table_new(NULL, NULL);
    WS_EACH (WsMember, member, before->members)
        g_hash_table_add(unclaimed, member);
    WS_EACH (const WsMember, member, after->members)
        g_array_append_vals(matches, &(WsMatch){.after = member}, 1);
    match_by(exact_name, before, after, matches, unclaimed);
    match_by(ws_member_lasting_name, before, after, matches, unclaimed);
    WS_EACH (const WsMember, member, before->members)
        if (g_hash_table_contains(unclaimed, member))
            g_array_append_vals(matches, &(WsMatch){.before = member}, 1);
    return matches;
}
