#include "report/tree.h"

#include "base/hash.h"
#include "base/json.h"
#include "base/list.h"

#define MOST_LINES 10
#define MOST_NAMES 12
#define REASON_COLUMN 58
#define NAMES_COLUMN 23

/* Where a need that is not in the wheel comes from. */
static const struct {
    const char *source, *phrase;
    WsInk ink;
} outside[] = {
    {"missing", "missing", WS_INK_RED},
    {"companion", "from --with", WS_INK_CYAN},
    {"requirement", "from a requirement", WS_INK_CYAN},
    {"excluded", "excluded", WS_INK_CYAN},
    {"driver", "from the GPU driver", WS_INK_CYAN},
    {"system", "from the system", WS_INK_CYAN},
};

typedef struct {
    WsPen *pen;
    GHashTable *children; /* a member's name to an array of the binaries that it is first to load */
    GString *branches;    /* what is drawn in front of the present line's own branch */
    guint lines_left;
} Tree;

static bool is_from(const json_t *need, const char *source)
{
    return g_str_equal(ws_json_get_text(need, "source"), source);
}

bool ws_needs_are_missing(const json_t *binaries)
{
    WS_EACH_IN_JSON (binary, binaries)
        WS_EACH_IN_JSON (need, json_object_get(binary, "needs"))
            if (is_from(need, "missing"))
                return true;
    return false;
}

static void write_need(WsPen *pen, const json_t *need, const char *branches)
{
    const char *member = ws_json_get_text(need, "member");
    const char *how = ws_json_get_text(need, "how");
    ws_pen_write(pen, WS_INK_FAINT, "%s%s ", branches,
                 json_is_true(json_object_get(need, "dlopen")) ? "opens" : "needs");
    ws_pen_write(pen, WS_INK_PLAIN, "%s:", ws_json_get_text(need, "name"));
    if (member)
        ws_pen_write(pen, WS_INK_PLAIN, " %s", member);
    for (gsize i = 0; i < G_N_ELEMENTS(outside); i++)
        if (is_from(need, outside[i].source))
            ws_pen_write(pen, outside[i].ink, " %s", outside[i].phrase);
    if (how)
        ws_pen_write(pen, WS_INK_FAINT, " (%s)", how);
    ws_pen_end_line(pen);
}

/* The depth is bounded by the loader's limit. */
static void write_binary(Tree *tree, const json_t *binary, const char *branch, const char *below)
{
    WsPen *pen = tree->pen;
    if (tree->lines_left == 0)
        return;
    tree->lines_left--;
    const char *member = ws_json_get_text(binary, "member");
    const char *how = ws_json_get_text(binary, "how");
    ws_pen_write(pen, WS_INK_FAINT, "%s%s", tree->branches->str, branch);
    ws_pen_write(pen, WS_INK_PLAIN, "%s ", member);
    ws_pen_tab(pen, REASON_COLUMN);
    ws_pen_line(pen, WS_INK_FAINT, "%s", how ? how : ws_json_get_text(binary, "kind"));

    const json_t *children = g_hash_table_lookup(tree->children, member);
    gsize length = tree->branches->len;
    g_string_append(tree->branches, below);
    g_autofree char *stem = g_strconcat(tree->branches->str, children ? "│  " : "   ", NULL);
    WS_EACH_IN_JSON (need, pen->style.verbose ? json_object_get(binary, "needs") : NULL)
        write_need(pen, need, stem);
    WS_EACH_IN_JSON (child, children) {
        bool is_last = child_index + 1 == json_array_size(children);
        write_binary(tree, child, is_last ? "└─ " : "├─ ", is_last ? "   " : "│  ");
    }
    g_string_truncate(tree->branches, length);
}

static void write_outside_needs(WsPen *pen, const json_t *binaries, gsize kind)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(ws_hash_text, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH_IN_JSON (binary, binaries) {
        WS_EACH_IN_JSON (need, json_object_get(binary, "needs")) {
            char *name = (char *)ws_json_get_text(need, "name");
            if (is_from(need, outside[kind].source) && g_hash_table_add(seen, name))
                g_ptr_array_add(names, name);
        }
    }
    if (names->len == 0)
        return;
    ws_strings_sort(names);
    g_autofree char *list = ws_strings_summarize(names, ws_pen_limit(pen, names->len, MOST_NAMES));
    ws_pen_write(pen, outside[kind].ink, "  %s:", outside[kind].phrase);
    ws_pen_tab(pen, NAMES_COLUMN);
    ws_pen_wrap_list(pen, list);
}

static void release(void *array)
{
    json_decref(array);
}

static GHashTable *find_children(const json_t *binaries)
{
    GHashTable *children = g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, release);
    WS_EACH_IN_JSON (binary, binaries) {
        const char *parent = ws_json_get_text(binary, "loaded_by");
        if (parent && !g_hash_table_contains(children, parent))
            g_hash_table_insert(children, (char *)parent, json_array());
        if (parent)
            json_array_append(g_hash_table_lookup(children, parent), binary);
    }
    return children;
}

void ws_write_library_tree(WsPen *pen, const json_t *binaries)
{
    gsize count = json_array_size(binaries);
    if (count == 0)
        return;
    g_autoptr(GHashTable) children = find_children(binaries);
    g_autoptr(GString) branches = g_string_new("  ");
    guint shown = ws_pen_limit(pen, count, MOST_LINES);
    Tree tree = {pen, children, branches, shown};
    ws_pen_heading(pen, "Libraries");
    /* Those that load nothing of the wheel's come last, and are the first to be cut. */
    for (gboolean is_bare = 0; is_bare < 2; is_bare++)
        WS_EACH_IN_JSON (binary, binaries)
            if (!json_object_get(binary, "loaded_by") &&
                is_bare != g_hash_table_contains(children, ws_json_get_text(binary, "member")))
                write_binary(&tree, binary, "", "");
    ws_pen_rest(pen, 2, count, shown);
    for (gsize kind = 0; kind < G_N_ELEMENTS(outside); kind++)
        write_outside_needs(pen, binaries, kind);
}
