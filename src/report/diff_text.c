/* The facts of `wheelseal diff`, as text. */
#include "report/facts.h"

#define MOST_REQUIREMENTS 8
#define VALUE_COLUMN 17
#define NAME_COLUMN 23
#define PARTS_COLUMN 6
#define MOST_VALUES 4
#define MOST_MEMBERS 8
#define MOST_PARTS 3
#define MOST_TARGETS 24
#define MOST_LINK_CHANGES 6

/* Where the versions stand in "name[extras] >=1.0; marker". */
typedef struct {
    int start, end;
} Span;

static Span find_versions(const char *requirement)
{
    return (Span){(int)strcspn(requirement, "(<>=!~@;"), (int)strcspn(requirement, ";")};
}

static char *without_versions(const char *requirement)
{
    Span span = find_versions(requirement);
    return g_strdup_printf("%.*s%s", span.start, requirement, requirement + span.end);
}

static char *phrase_new_versions(const char *before, const char *after)
{
    Span was = find_versions(before);
    Span is = find_versions(after);
    if (is.start == is.end)
        return g_strdup_printf("%.*s -> any version", was.end, before);
    return g_strdup_printf("%.*s -> %.*s", was.end, before, is.end - is.start, after + is.start);
}

/* One that differs only in its versions takes one line, and the others come before it. */
static GPtrArray *list_changes(const json_t *change)
{
    g_autoptr(GHashTable) gone = ws_table_new(NULL);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    WS_EACH_IN_JSON (removed, ws_fact(change, removed))
        g_hash_table_insert(gone, without_versions(json_string_value(removed)), removed);

    GPtrArray *lines = ws_strings_new();
    GPtrArray *updates = ws_strings_new();
    WS_EACH_IN_JSON (added, ws_fact(change, added)) {
        const char *text = json_string_value(added);
        g_autofree char *key = without_versions(text);
        json_t *earlier = g_hash_table_lookup(gone, key);
        if (earlier && g_hash_table_add(paired, earlier))
            g_ptr_array_add(updates, phrase_new_versions(json_string_value(earlier), text));
        else
            g_ptr_array_add(lines, g_strconcat("+", text, NULL));
    }
    WS_EACH_IN_JSON (removed, ws_fact(change, removed))
        if (!g_hash_table_contains(paired, removed))
            g_ptr_array_add(lines, g_strconcat("-", json_string_value(removed), NULL));
    g_ptr_array_extend_and_steal(lines, updates);
    return lines;
}

static void write_requirements(WsPrinter *printer, const json_t *change)
{
    ws_print(printer, WS_COLOR_CYAN, "Requirements");
    g_autoptr(GPtrArray) lines = list_changes(change);
    guint shown = ws_printer_limit(printer, lines->len, MOST_REQUIREMENTS);
    for (guint i = 0; i < shown; i++) {
        const char *line = lines->pdata[i];
        WsColor color = *line == '+'   ? WS_COLOR_GREEN
                        : *line == '-' ? WS_COLOR_RED
                                       : WS_COLOR_PLAIN;
        ws_print_tab(printer, VALUE_COLUMN);
        ws_print_line(printer, color, "%s", line);
    }
    ws_print_rest(printer, VALUE_COLUMN, lines->len, shown);
}

typedef struct {
    const char *key, *label;
} Aspect;

static const Aspect wheel_aspects[] = {
    {WS_KEY(project), "Project"},
    {WS_KEY(version), "Version"},
    {WS_KEY(tags), "Tags"},
    {WS_KEY(earned_tag), "Best tag"},
    {WS_KEY(symbol_versions), "Symbol versions"},
    {WS_KEY(requires_python), "Python"},
};

static const Aspect link_aspects[] = {
    {WS_KEY(machines), "machines"},
    {WS_KEY(minimum_system), "minimum macOS"},
    {WS_KEY(soname), "SONAME"},
    {WS_KEY(needs), "needs"},
    {WS_KEY(rpath), "RPATH"},
    {WS_KEY(runpath), "RUNPATH"},
    {WS_KEY(symbol_versions), "symbol versions"},
    {WS_KEY(cpu), "processor"},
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

static bool is_change(const json_t *item, const char *change)
{
    return g_str_equal(ws_fact_text(item, change), change);
}

/* "a -> b" for a value, and "-a +b" for a set. */
static char *phrase_change(const WsPrinter *printer, const json_t *change)
{
    if (ws_fact_or_null(change, old)) {
        const char *before = ws_fact_text_or_null(change, old);
        const char *after = ws_fact_text(change, new);
        return g_strdup_printf("%s -> %s", before ? before : "(none)", after ? after : "(none)");
    }
    g_autoptr(GPtrArray) words = ws_strings_new();
    for (guint is_added = 0; is_added < 2; is_added++) {
        const json_t *values = is_added ? ws_fact(change, added) : ws_fact(change, removed);
        const char *sign = is_added ? "+" : "-";
        guint shown = ws_printer_limit(printer, json_array_size(values), MOST_VALUES);
        for (guint i = 0; i < shown; i++)
            ws_strings_add(words, "%s%s", sign, json_string_value(json_array_get(values, i)));
        if (shown < json_array_size(values))
            ws_strings_add(words, "(%s%zu more)", sign, json_array_size(values) - shown);
    }
    return ws_strings_join(words, " ");
}

/* "sm_90 +1.0 KiB, sm_100 added" */
static void write_parts(WsPrinter *printer, const json_t *parts, guint most)
{
    g_autoptr(GPtrArray) phrases = ws_strings_new();
    WS_EACH_IN_JSON (part, parts) {
        guint64 before = ws_fact_count(part, old_size);
        guint64 after = ws_fact_count(part, new_size);
        bool is_resized = is_change(part, "changed") && before != after;
        ws_strings_add(phrases, "%s %s", ws_fact_text(part, name),
                       is_resized ? signed_size(before, after).text : ws_fact_text(part, change));
    }
    ws_print_list(printer, phrases, ws_printer_limit(printer, phrases->len, most));
}

static void write_label(WsPrinter *printer, const char *label)
{
    ws_print(printer, WS_COLOR_CYAN, "%s", label);
    ws_print_tab(printer, VALUE_COLUMN);
}

static void write_sizes(WsPrinter *printer, const char *label, const json_t *sizes)
{
    guint64 before = ws_fact_count(sizes, old);
    guint64 after = ws_fact_count(sizes, new);
    if (before == after)
        return;
    write_label(printer, label);
    ws_print_line(printer, WS_COLOR_PLAIN, "%s -> %s (%s)", ws_size_brief(before).text,
                  ws_size_brief(after).text, signed_size(before, after).text);
}

static void write_processor(WsPrinter *printer, const json_t *facts)
{
    const json_t *features = ws_fact_or_null(facts, cpu_needed);
    if (!features)
        return;
    const json_t *processor = ws_fact_or_null(facts, cpu);
    g_autofree char *levels = processor ? phrase_change(printer, processor) : NULL;
    g_autofree char *extensions = phrase_change(printer, features);
    bool has_risen = json_array_size(ws_fact(features, added)) > 0;
    write_label(printer, "Processor");
    ws_print(printer, has_risen ? WS_COLOR_RED : WS_COLOR_GREEN,
             "the minimum has %s: ", has_risen ? "risen" : "fallen");
    g_autofree char *phrase = levels ? g_strdup_printf("%s (%s)", levels, extensions) : NULL;
    ws_print_wrap(printer, phrase ? phrase : extensions);
}

static void write_outline(WsPrinter *printer, const json_t *facts)
{
    for (gsize i = 0; i < G_N_ELEMENTS(wheel_aspects); i++) {
        const json_t *change = json_object_get(facts, wheel_aspects[i].key);
        if (!change)
            continue;
        g_autofree char *phrase = phrase_change(printer, change);
        write_label(printer, wheel_aspects[i].label);
        ws_print_wrap(printer, phrase);
    }
    write_processor(printer, facts);
    write_sizes(printer, "Size", ws_fact(facts, size));
    write_sizes(printer, "Unpacked", ws_fact(facts, unpacked_size));
    if (ws_fact_or_null(facts, gpu_targets)) {
        write_label(printer, "GPU targets");
        write_parts(printer, ws_fact_or_null(facts, gpu_targets), MOST_TARGETS);
    }
    if (ws_fact_or_null(facts, requirements))
        write_requirements(printer, ws_fact(facts, requirements));
}

static void write_inside(WsPrinter *printer, const char *label, const json_t *parts)
{
    if (!parts)
        return;
    ws_print_tab(printer, PARTS_COLUMN);
    ws_print(printer, WS_COLOR_FAINT, "%s",
             json_array_size(parts) ? label : "differs only outside the sections");
    write_parts(printer, parts, MOST_PARTS);
}

static void write_member(WsPrinter *printer, const json_t *member)
{
    WsColor color = is_change(member, "added")     ? WS_COLOR_GREEN
                    : is_change(member, "removed") ? WS_COLOR_RED
                                                   : WS_COLOR_PLAIN;
    WsSizeText growth =
        signed_size(ws_fact_count(member, old_size), ws_fact_count(member, new_size));
    ws_print(printer, color, "  %s", ws_fact_text(member, change));
    ws_print_tab(printer, NAME_COLUMN - 2 - (guint)g_utf8_strlen(growth.text, -1));
    ws_print(printer, WS_COLOR_PLAIN, "%s  %s", growth.text, ws_fact_text(member, name));
    if (ws_fact_or_null(member, old_name))
        ws_print(printer, WS_COLOR_FAINT, " (was %s)", ws_fact_text_or_null(member, old_name));
    if (ws_fact_or_null(member, mode)) {
        g_autofree char *phrase = phrase_change(printer, ws_fact_or_null(member, mode));
        ws_print(printer, WS_COLOR_FAINT, " (%s)", phrase);
    }
    ws_print_end_line(printer);
    write_inside(printer, "sections: ", ws_fact_or_null(member, sections));
    write_inside(printer, "GPU code: ", ws_fact_or_null(member, gpu_targets));
}

static void write_link_changes(WsPrinter *printer, const json_t *members)
{
    g_autoptr(GPtrArray) order = ws_strings_new();
    g_autoptr(GHashTable) groups = ws_index_new(); /* each change, to the files that have it */
    for (gsize i = 0; i < G_N_ELEMENTS(link_aspects); i++) {
        WS_EACH_IN_JSON (member, members) {
            const json_t *change = json_object_get(member, link_aspects[i].key);
            if (!change)
                continue;
            g_autofree char *phrase = phrase_change(printer, change);
            g_ptr_array_add(order, g_strdup_printf("%s %s", link_aspects[i].label, phrase));
            ws_index_add(groups, order->pdata[order->len - 1], (char *)ws_fact_text(member, name));
        }
    }
    ws_strings_remove_repeats(order);
    guint shown = ws_printer_limit(printer, order->len, MOST_LINK_CHANGES);
    if (shown > 0)
        ws_print_heading(printer, "Linking");
    for (guint i = 0; i < shown; i++) {
        const GPtrArray *names = g_hash_table_lookup(groups, order->pdata[i]);
        g_autofree char *list =
            ws_strings_summarize(names, printer->style.verbose ? names->len : 1);
        ws_print(printer, WS_COLOR_PLAIN, "  %s", (const char *)order->pdata[i]);
        ws_print_line(printer, WS_COLOR_FAINT, " in %s", list);
    }
    ws_print_rest(printer, 2, order->len, shown);
}

static void write_verdict(WsPrinter *printer, const json_t *facts)
{
    static const char *const changes[] = {"added", "removed", "changed", "renamed"};
    const json_t *members = ws_fact(facts, members);
    bool differs = json_array_size(members) > 0;
    ws_print(printer, differs ? WS_COLOR_YELLOW : WS_COLOR_GREEN, "the contents %s",
             differs ? "differ" : "are the same");
    ws_print(printer, WS_COLOR_PLAIN, ": ");
    for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
        guint count = 0;
        WS_EACH_IN_JSON (member, members)
            count += is_change(member, changes[i]);
        if (count > 0)
            ws_print(printer, WS_COLOR_PLAIN, "%s %s, ", ws_count_text(count).text, changes[i]);
    }
    ws_print_line(printer, WS_COLOR_PLAIN, "%s unchanged",
                  ws_count_text(ws_fact_count(facts, unchanged)).text);
}

void ws_write_diff(WsPrinter *printer, const json_t *facts)
{
    const json_t *members = ws_fact(facts, members);
    guint shown = ws_printer_limit(printer, json_array_size(members), MOST_MEMBERS);
    write_outline(printer, facts);
    if (shown > 0)
        ws_print_heading(printer, "Files, by change of size");
    for (guint i = 0; i < shown; i++)
        write_member(printer, json_array_get(members, i));
    ws_print_rest(printer, 2, json_array_size(members), shown);
    write_link_changes(printer, members);
    ws_print_end_line(printer);
    write_verdict(printer, facts);
}
