#include "change/remove.h"

#include "base/list.h"
#include "base/path.h"
#include "change/places.h"

typedef struct {
    const char *text;
    const char *below; /* a folder stands for all that it holds */
} Pattern;

static bool spells(const Pattern *pattern, const char *name)
{
    return g_str_equal(pattern->text, name) || ws_path_below(name, pattern->text);
}

static bool matches_name(const Pattern *pattern, const char *name)
{
    return ws_glob_matches(pattern->text, name) || ws_glob_matches(pattern->below, name);
}

static bool matches(const Pattern *pattern, const char *name)
{
    return spells(pattern, name) || matches_name(pattern, name);
}

/* pages/[id].js is the name of one file, and a pattern for others. */
static bool require_one_meaning(const WsWheel *wheel, const Pattern *pattern, GError **error)
{
    const char *spelled = NULL;
    const char *matched = NULL;
    WS_EACH (const WsMember, member, wheel->members)
        if (spells(pattern, member->name) != matches_name(pattern, member->name))
            *(spells(pattern, member->name) ? &spelled : &matched) = member->name;
    return !spelled || !matched ||
           ws_fail(error, WS_ERROR_USAGE,
                   "--remove %s names %s, and as a pattern matches %s; write [[] for a bracket",
                   pattern->text, spelled, matched);
}

/* Maps each program that has a launcher to that launcher. */
static GHashTable *find_launchers(const WsWheel *wheel)
{
    GHashTable *launchers = g_hash_table_new(NULL, NULL);
    WS_EACH (WsMember, member, wheel->members) {
        WsMember *program = ws_find_launched(wheel, member->name);
        if (program)
            g_hash_table_insert(launchers, program, member);
    }
    return launchers;
}

bool ws_edit_remove(WsWheel *wheel, const char *text, const GPtrArray *spared, WsJournal *journal,
                    GError **error)
{
    g_autofree char *below = g_build_path("/", text, "*", NULL);
    Pattern pattern = {text, below};
    if (!require_one_meaning(wheel, &pattern, error))
        return false;
    g_autoptr(GHashTable) launchers = find_launchers(wheel);
    g_autoptr(GHashTable) doomed = g_hash_table_new(NULL, NULL);
    guint earlier_actions = journal->actions->len;
    WS_EACH (WsMember, member, wheel->members) {
        const WsMember *launcher = g_hash_table_lookup(launchers, member);
        bool must_go =
            g_str_equal(text, member->name) || (launcher && matches(&pattern, launcher->name));
        if (!must_go && !matches(&pattern, member->name))
            continue;
        if (!must_go && (launcher || (spared && ws_strings_contain(spared, member->name)))) {
            ws_journal_add(journal, "keep", member->name,
                           "a repair put it there; --remove takes it only by its whole name");
        } else {
            g_hash_table_add(doomed, member);
            ws_journal_add(journal, "remove", member->name, "%s", "");
        }
    }
    if (journal->actions->len == earlier_actions)
        ws_journal_warn(journal, &ws_rule_option_unused, NULL, "--remove %s matches no member",
                        text);
    ws_wheel_remove_all(wheel, doomed);
    return true;
}
