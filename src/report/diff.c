#include "report/diff.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/list.h"
#include "base/size.h"
#include "report/requirements.h"

#define VALUE_COLUMN 17
#define NAME_COLUMN 23
#define PARTS_COLUMN 6
#define MOST_VALUES 4
#define MOST_MEMBERS 8
#define MOST_PARTS 3
#define MOST_TARGETS 24
#define MOST_LINK_CHANGES 6

typedef struct {
    const char *key, *label;
} Aspect;

static const Aspect wheel_aspects[] = {
    {"project", "Project"},
    {"version", "Version"},
    {"tags", "Tags"},
    {"earned_tag", "Earns"},
    {"symbol_versions", "Symbol versions"},
    {"requires_python", "Python"},
};

static const Aspect link_aspects[] = {
    {"soname", "SONAME"},
    {"needs", "needs"},
    {"rpath", "RPATH"},
    {"runpath", "RUNPATH"},
    {"symbol_versions", "symbol versions"},
};

static WsSizeText signed_size(guint64 before, guint64 after)
{
    WsSizeText text;
    g_snprintf(text.text, sizeof text.text, "%s%s",
               after > before   ? "+"
               : after < before ? "-"
                                : "±",
               ws_size_brief(MAX(before, after) - MIN(before, after)).text);
    return text;
}

static WsSizeText item_growth(const json_t *item)
{
    return signed_size(ws_json_get_count(item, "old_size"), ws_json_get_count(item, "new_size"));
}

static bool is_change(const json_t *item, const char *change)
{
    return g_str_equal(ws_json_get_text(item, "change"), change);
}

/* "a -> b" for a value, and "-a +b" for a set. */
static char *phrase_change(const WsPen *pen, const json_t *change)
{
    if (json_object_get(change, "old")) {
        const char *before = ws_json_get_text(change, "old");
        const char *after = ws_json_get_text(change, "new");
        return g_strdup_printf("%s -> %s", before ? before : "(none)", after ? after : "(none)");
    }
    g_autoptr(GPtrArray) words = ws_strings_new();
    for (guint is_added = 0; is_added < 2; is_added++) {
        const json_t *values = json_object_get(change, is_added ? "added" : "removed");
        const char *sign = is_added ? "+" : "-";
        guint shown = ws_pen_limit(pen, json_array_size(values), MOST_VALUES);
        for (guint i = 0; i < shown; i++)
            g_ptr_array_add(words,
                            g_strconcat(sign, json_string_value(json_array_get(values, i)), NULL));
        if (shown < json_array_size(values))
            g_ptr_array_add(words,
                            g_strdup_printf("(%s%zu more)", sign, json_array_size(values) - shown));
    }
    return ws_strings_join(words, " ");
}

/* "sm_90 +1.0 KiB, sm_100 added" */
static void write_parts(WsPen *pen, const json_t *parts, guint most)
{
    g_autoptr(GPtrArray) phrases = ws_strings_new();
    WS_EACH_IN_JSON (part, parts) {
        bool is_resized = is_change(part, "changed") && ws_json_get_count(part, "old_size") !=
                                                            ws_json_get_count(part, "new_size");
        WsSizeText growth = item_growth(part);
        g_ptr_array_add(
            phrases, g_strdup_printf("%s %s", ws_json_get_text(part, "name"),
                                     is_resized ? growth.text : ws_json_get_text(part, "change")));
    }
    g_autofree char *list = ws_strings_summarize(phrases, ws_pen_limit(pen, phrases->len, most));
    ws_pen_wrap_list(pen, list);
}

static void write_label(WsPen *pen, const char *label)
{
    ws_pen_write(pen, WS_INK_CYAN, "%s", label);
    ws_pen_tab(pen, VALUE_COLUMN);
}

static void write_sizes(WsPen *pen, const char *label, const json_t *sizes)
{
    guint64 before = ws_json_get_count(sizes, "old");
    guint64 after = ws_json_get_count(sizes, "new");
    if (before == after)
        return;
    write_label(pen, label);
    ws_pen_line(pen, WS_INK_PLAIN, "%s -> %s (%s)", ws_size_brief(before).text,
                ws_size_brief(after).text, signed_size(before, after).text);
}

static void write_outline(WsPen *pen, const json_t *facts)
{
    for (gsize i = 0; i < G_N_ELEMENTS(wheel_aspects); i++) {
        const json_t *change = json_object_get(facts, wheel_aspects[i].key);
        if (!change)
            continue;
        g_autofree char *phrase = phrase_change(pen, change);
        write_label(pen, wheel_aspects[i].label);
        ws_pen_wrap(pen, phrase);
    }
    write_sizes(pen, "Size", json_object_get(facts, "size"));
    write_sizes(pen, "Unpacked", json_object_get(facts, "unpacked_size"));
    if (json_object_get(facts, "gpu_targets")) {
        write_label(pen, "GPU targets");
        write_parts(pen, json_object_get(facts, "gpu_targets"), MOST_TARGETS);
    }
    if (json_object_get(facts, "requirements")) {
        ws_pen_write(pen, WS_INK_CYAN, "Requirements");
        ws_write_requirements(pen, json_object_get(facts, "requirements"), VALUE_COLUMN);
    }
}

static void write_inside(WsPen *pen, const json_t *member)
{
    const json_t *sections = json_object_get(member, "sections");
    const json_t *targets = json_object_get(member, "gpu_targets");
    if (sections) {
        ws_pen_tab(pen, PARTS_COLUMN);
        ws_pen_write(pen, WS_INK_FAINT, "%s",
                     json_array_size(sections) ? "sections: " : "only outside its sections");
        write_parts(pen, sections, MOST_PARTS);
    }
    if (targets) {
        ws_pen_tab(pen, PARTS_COLUMN);
        ws_pen_write(pen, WS_INK_FAINT, "GPU code: ");
        write_parts(pen, targets, MOST_PARTS);
    }
}

static void write_member(WsPen *pen, const json_t *member)
{
    WsInk ink = is_change(member, "added")     ? WS_INK_GREEN
                : is_change(member, "removed") ? WS_INK_RED
                                               : WS_INK_PLAIN;
    WsSizeText growth = item_growth(member);
    ws_pen_write(pen, ink, "  %s", ws_json_get_text(member, "change"));
    ws_pen_tab(pen, NAME_COLUMN - 2 - (guint)g_utf8_strlen(growth.text, -1));
    ws_pen_write(pen, WS_INK_PLAIN, "%s  %s", growth.text, ws_json_get_text(member, "name"));
    if (json_object_get(member, "old_name"))
        ws_pen_write(pen, WS_INK_FAINT, " (was %s)", ws_json_get_text(member, "old_name"));
    if (json_object_get(member, "mode")) {
        g_autofree char *phrase = phrase_change(pen, json_object_get(member, "mode"));
        ws_pen_write(pen, WS_INK_FAINT, " (%s)", phrase);
    }
    ws_pen_end_line(pen);
    write_inside(pen, member);
}

/* Maps each change in how a file is linked to the files that have it, and lists the changes in
 * `order`. */
static GHashTable *group_link_changes(const WsPen *pen, const json_t *members, GPtrArray *order)
{
    GHashTable *groups = ws_index_new();
    for (gsize i = 0; i < G_N_ELEMENTS(link_aspects); i++) {
        WS_EACH_IN_JSON (member, members) {
            const json_t *change = json_object_get(member, link_aspects[i].key);
            if (!change)
                continue;
            g_autofree char *phrase = phrase_change(pen, change);
            g_autofree char *line = g_strdup_printf("%s %s", link_aspects[i].label, phrase);
            GPtrArray *names = g_hash_table_lookup(groups, line);
            if (!names) {
                names = g_ptr_array_new();
                g_ptr_array_add(order, line);
                g_hash_table_insert(groups, g_steal_pointer(&line), names);
            }
            g_ptr_array_add(names, (char *)ws_json_get_text(member, "name"));
        }
    }
    return groups;
}

static void write_link_changes(WsPen *pen, const json_t *members)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GHashTable) groups = group_link_changes(pen, members, order);
    guint shown = ws_pen_limit(pen, order->len, MOST_LINK_CHANGES);
    if (shown > 0)
        ws_pen_heading(pen, "Linking");
    for (guint i = 0; i < shown; i++) {
        const GPtrArray *names = g_hash_table_lookup(groups, order->pdata[i]);
        g_autofree char *list = ws_strings_summarize(names, pen->style.verbose ? names->len : 1);
        ws_pen_write(pen, WS_INK_PLAIN, "  %s", (const char *)order->pdata[i]);
        ws_pen_line(pen, WS_INK_FAINT, " in %s", list);
    }
    ws_pen_rest(pen, 2, order->len, shown);
}

static void write_verdict(WsPen *pen, const json_t *facts)
{
    static const char *const changes[] = {"added", "removed", "changed", "renamed"};
    const json_t *members = json_object_get(facts, "members");
    bool differs = json_array_size(members) > 0;
    ws_pen_write(pen, differs ? WS_INK_YELLOW : WS_INK_GREEN, "the contents %s",
                 differs ? "differ" : "are the same");
    ws_pen_write(pen, WS_INK_PLAIN, ": ");
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        guint count = 0;
        WS_EACH_IN_JSON (member, members)
            count += is_change(member, changes[i]);
        if (count > 0)
            ws_pen_write(pen, WS_INK_PLAIN, "%s %s, ", ws_count_text(count).text, changes[i]);
    }
    ws_pen_line(pen, WS_INK_PLAIN, "%s unchanged",
                ws_count_text(ws_json_get_count(facts, "unchanged")).text);
}

void ws_write_diff(WsPen *pen, const json_t *facts)
{
    const json_t *members = json_object_get(facts, "members");
    guint shown = ws_pen_limit(pen, json_array_size(members), MOST_MEMBERS);
    write_outline(pen, facts);
    if (shown > 0)
        ws_pen_heading(pen, "Files, by change of size");
    for (guint i = 0; i < shown; i++)
        write_member(pen, json_array_get(members, i));
    ws_pen_rest(pen, 2, json_array_size(members), shown);
    write_link_changes(pen, members);
    ws_pen_end_line(pen);
    write_verdict(pen, facts);
}
