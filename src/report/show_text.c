/* The facts of `wheelseal show`, as text. */
#include "binary/gpu/vendor.h"
#include "report/facts.h"

#define MOST_LINES 10
#define MOST_NAMES 12
#define REASON_COLUMN 58
#define NAMES_COLUMN 23
#define VALUE_COLUMN 10
#define MOST_PLACES 2
#define MOST_BARS 4
#define MOST_GPU_TARGETS 24
#define BAR_COLUMNS 20
#define LEAST_TOLD_SPAN (WS_REACH_BYTES / 8) /* below it, nobody asks how far 2 GiB is */

/* Where a dependency that is not in the wheel comes from. */
static const struct {
    const char *source, *phrase;
    WsColor color;
} outside[] = {
    {"missing", "missing", WS_COLOR_RED},
    {"companion", "from --with", WS_COLOR_CYAN},
    {"requirement", "from a requirement", WS_COLOR_CYAN},
    {"excluded", "excluded", WS_COLOR_CYAN},
    {"driver", "from the GPU driver", WS_COLOR_CYAN},
    {"system", "from the system", WS_COLOR_CYAN},
};

typedef struct {
    WsPrinter *printer;
    const json_t
        *children;     /* a member's name to an array of the binaries that it is first to load */
    GString *branches; /* what is drawn in front of the present line's own branch */
    guint lines_left;
} Tree;

static bool is_from(const json_t *dependency, const char *source)
{
    return g_str_equal(ws_fact_text(dependency, source), source);
}

static GPtrArray *list_dependencies(const json_t *binaries, const char *source)
{
    GPtrArray *names = ws_strings_new();
    WS_EACH_IN_JSON (binary, binaries)
        WS_EACH_IN_JSON (dependency, ws_fact(binary, needs))
            if (is_from(dependency, source))
                g_ptr_array_add(names, g_strdup(ws_fact_text(dependency, name)));
    ws_strings_remove_repeats(names);
    ws_strings_sort(names);
    return names;
}

static void write_dependency(WsPrinter *printer, const json_t *dependency, const char *branches)
{
    const char *member = ws_fact_text_or_null(dependency, member);
    const char *how = ws_fact_text_or_null(dependency, how);
    ws_print(printer, WS_COLOR_FAINT, "%s%s ", branches,
             json_is_true(ws_fact(dependency, dlopen)) ? "dlopen" : "needs");
    ws_print(printer, WS_COLOR_PLAIN, "%s:", ws_fact_text(dependency, name));
    if (member)
        ws_print(printer, WS_COLOR_PLAIN, " %s", member);
    for (gsize i = 0; i < G_N_ELEMENTS(outside); i++)
        if (is_from(dependency, outside[i].source))
            ws_print(printer, outside[i].color, " %s", outside[i].phrase);
    if (how)
        ws_print(printer, WS_COLOR_FAINT, " (%s)", how);
    if (ws_fact_or_null(dependency, machine))
        ws_print(printer, WS_COLOR_FAINT, " on %s", ws_fact_text(dependency, machine));
    ws_print_end_line(printer);
}

/* The depth is bounded by the loader's limit. */
static void write_binary(Tree *tree, const json_t *binary, const char *branch, const char *below)
{
    WsPrinter *printer = tree->printer;
    if (tree->lines_left == 0)
        return;
    tree->lines_left--;
    const char *member = ws_fact_text(binary, member);
    const char *how = ws_fact_text_or_null(binary, how);
    ws_print(printer, WS_COLOR_FAINT, "%s%s", tree->branches->str, branch);
    ws_print(printer, WS_COLOR_PLAIN, "%s ", member);
    ws_print_tab(printer, REASON_COLUMN);
    ws_print_remark(printer, how ? how : ws_fact_text(binary, kind));
    const json_t *machines = ws_fact_or_null(binary, machines);
    WS_EACH_IN_JSON (machine, json_array_size(machines) > 1 ? machines : NULL)
        ws_print(printer, WS_COLOR_FAINT, "%s%s", machine_index ? "+" : ", ",
                 json_string_value(machine));
    ws_print_end_line(printer);

    const json_t *children = json_object_get(tree->children, member);
    gsize length = tree->branches->len;
    g_string_append(tree->branches, below);
    g_autofree char *stem = g_strconcat(tree->branches->str, children ? "│  " : "   ", NULL);
    WS_EACH_IN_JSON (dependency, printer->style.verbose ? ws_fact(binary, needs) : NULL)
        write_dependency(printer, dependency, stem);
    WS_EACH_IN_JSON (child, children) {
        bool is_last = child_index + 1 == json_array_size(children);
        write_binary(tree, child, is_last ? "└─ " : "├─ ", is_last ? "   " : "│  ");
    }
    g_string_truncate(tree->branches, length);
}

static void write_external(WsPrinter *printer, const json_t *binaries, gsize kind)
{
    g_autoptr(GPtrArray) names = list_dependencies(binaries, outside[kind].source);
    if (names->len == 0)
        return;
    ws_print(printer, outside[kind].color, "  %s:", outside[kind].phrase);
    ws_print_tab(printer, NAMES_COLUMN);
    ws_print_list(printer, names, ws_printer_limit(printer, names->len, MOST_NAMES));
}

static void write_library_tree(WsPrinter *printer, const json_t *binaries)
{
    gsize count = json_array_size(binaries);
    if (count == 0)
        return;
    json_auto_t *children = json_object();
    WS_EACH_IN_JSON (binary, binaries) {
        const char *parent = ws_fact_text_or_null(binary, loaded_by);
        if (parent && !json_object_get(children, parent))
            json_object_set_new(children, parent, json_array());
        if (parent)
            json_array_append(json_object_get(children, parent), binary);
    }
    g_autoptr(GString) branches = g_string_new("  ");
    guint shown = ws_printer_limit(printer, count, MOST_LINES);
    Tree tree = {printer, children, branches, shown};
    ws_print_heading(printer, "Libraries");
    /* Those that load nothing of the wheel's come last, and are the first to be cut. */
    for (gboolean is_bare = 0; is_bare < 2; is_bare++)
        WS_EACH_IN_JSON (binary, binaries)
            if (!ws_fact_or_null(binary, loaded_by) &&
                is_bare == !json_object_get(children, ws_fact_text(binary, member)))
                write_binary(&tree, binary, "", "");
    ws_print_rest(printer, 2, count, shown);
    for (gsize kind = 0; kind < G_N_ELEMENTS(outside); kind++)
        write_external(printer, binaries, kind);
}

/* A label is written once, before the first of its lines. */
static void write_label(WsPrinter *printer, const char *label, bool is_first)
{
    ws_print(printer, WS_COLOR_CYAN, "%s", is_first ? label : "");
    ws_print_tab(printer, VALUE_COLUMN);
}

static void write_size(WsPrinter *printer, const json_t *facts)
{
    gsize count = json_array_size(ws_fact(facts, members));
    write_label(printer, "Size", true);
    ws_print_line(printer, WS_COLOR_PLAIN, "%s, which unpacks to %s in %s file%s",
                  ws_size_brief(ws_fact_count(facts, size)).text,
                  ws_size_brief(ws_fact_count(facts, unpacked_size)).text,
                  ws_count_text(count).text, ws_plural(count));
}

static GPtrArray *list_texts(const json_t *texts)
{
    GPtrArray *list = g_ptr_array_new();
    WS_EACH_IN_JSON (text, texts)
        g_ptr_array_add(list, (char *)json_string_value(text));
    return list;
}

static void write_tag(WsPrinter *printer, const json_t *facts)
{
    g_autoptr(GPtrArray) tags = list_texts(ws_fact(facts, platform_tags));
    write_label(printer, "Tag", true);
    ws_print_list(printer, tags, tags->len);
    const char *best = ws_fact_text_or_null(facts, earned_tag);
    if (best) {
        g_autoptr(GPtrArray) missing = list_dependencies(ws_fact(facts, binaries), "missing");
        write_label(printer, "Best tag", true);
        ws_print(printer, WS_COLOR_BOLD, "%s", best);
        ws_print_line(printer, WS_COLOR_PLAIN, "%s",
                      missing->len ? " once no dependency is missing" : "");
    }
    WS_EACH_IN_JSON (minimum, ws_fact(facts, floors)) {
        if (minimum_index > 0 && !printer->style.verbose)
            break;
        g_autofree char *tag = g_strdup_printf(" (%s)", ws_fact_text(minimum, tag));
        g_autofree char *line =
            g_strconcat(ws_fact_text(minimum, member), " ", ws_fact_text(minimum, reason),
                        printer->style.verbose ? tag : NULL, NULL);
        ws_print_tab(printer, VALUE_COLUMN);
        ws_print_wrap(printer, line);
    }
}

static void write_linkage(WsPrinter *printer, const json_t *use)
{
    static const struct {
        const char *linkage, *phrase;
        WsColor color;
    } kinds[] = {
        {"dynamic", "dynamic in", WS_COLOR_GREEN},
        {"static", "static in", WS_COLOR_RED},
        {"both", "static and dynamic in", WS_COLOR_RED},
        {"dlopen", "through dlopen in", WS_COLOR_GREEN},
        {"unknown", "linkage unknown in", WS_COLOR_YELLOW},
        {"itself", "shipped as", WS_COLOR_PLAIN},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].linkage, ws_fact_text(use, linkage)))
            ws_print(printer, kinds[i].color, "%s", kinds[i].phrase);
    ws_print(printer, WS_COLOR_PLAIN, " %s", ws_fact_text(use, member));
    const json_t *evidence = ws_fact(use, evidence);
    guint shown = ws_printer_limit(printer, json_array_size(evidence), 1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < shown; i++)
        g_string_append_printf(text, "%s %s", i ? ";" : ":",
                               json_string_value(json_array_get(evidence, i)));
    if (shown < json_array_size(evidence))
        g_string_append_printf(text, " and %zu more", json_array_size(evidence) - shown);
    ws_print_flow(printer, WS_COLOR_FAINT, text->str, VALUE_COLUMN + 2);
    ws_print_end_line(printer);
}

static void write_cuda_linkage(WsPrinter *printer, const json_t *facts, const char *library)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    WS_EACH_IN_JSON (use, ws_fact(facts, cuda_linkage))
        if (g_str_equal(ws_fact_text(use, library), library))
            g_ptr_array_add(uses, use);
    guint shown = ws_printer_limit(printer, uses->len, MOST_PLACES);
    for (guint i = 0; i < shown; i++) {
        write_label(printer, library, i == 0);
        write_linkage(printer, uses->pdata[i]);
    }
    ws_print_rest(printer, VALUE_COLUMN, uses->len, shown);
}

static void write_runtimes(WsPrinter *printer, const char *label, const json_t *runtimes)
{
    guint shown = ws_printer_limit(printer, json_array_size(runtimes), MOST_PLACES);
    for (guint i = 0; i < shown; i++) {
        const json_t *runtime = json_array_get(runtimes, i);
        const char *member = ws_fact_text_or_null(runtime, member);
        write_label(printer, label, i == 0);
        ws_print_line(printer, WS_COLOR_PLAIN, "%s, %s %s", ws_fact_text(runtime, name),
                      member ? "in" : "from outside the wheel as",
                      member ? member : ws_fact_text(runtime, needed));
    }
    ws_print_rest(printer, VALUE_COLUMN, json_array_size(runtimes), shown);
}

static void write_headroom(WsPrinter *printer, const json_t *binaries)
{
    const json_t *widest = json_array_get(binaries, 0);
    WS_EACH_IN_JSON (binary, binaries)
        if (ws_fact_count(binary, mapped_span) > ws_fact_count(widest, mapped_span))
            widest = binary;
    guint64 span = widest ? ws_fact_count(widest, mapped_span) : 0;
    if (span < LEAST_TOLD_SPAN)
        return;
    write_label(printer, "Headroom", true);
    ws_print_line(printer, WS_COLOR_PLAIN, "%s maps %s, which is %.0f%% of 2 GiB",
                  ws_fact_text(widest, member), ws_size_brief(span).text,
                  100.0 * (double)span / WS_REACH_BYTES);
}

static gsize count_extensions(const json_t *binary)
{
    return json_array_size(ws_fact(binary, cpu_needed)) +
           json_array_size(ws_fact(binary, cpu_dispatched));
}

/* The names of levels sort as the levels do. */
static int compare_processors(const void *a_place, const void *b_place)
{
    const json_t *a = *(const json_t *const *)a_place;
    const json_t *b = *(const json_t *const *)b_place;
    int order = strcmp(ws_fact_text(b, cpu), ws_fact_text(a, cpu));
    return order ? order : WS_COMPARE(count_extensions(b), count_extensions(a));
}

static void write_features(WsPrinter *printer, const char *label, const json_t *features)
{
    g_autoptr(GPtrArray) names = list_texts(features);
    if (names->len == 0)
        return;
    ws_print_tab(printer, VALUE_COLUMN + 2);
    ws_print(printer, WS_COLOR_FAINT, "%s ", label);
    ws_print_list(printer, names, ws_printer_limit(printer, names->len, MOST_NAMES));
}

/* Without -v, a binary that has no extension at all is left out. */
static void write_processors(WsPrinter *printer, const json_t *facts)
{
    if (!ws_fact_or_null(facts, cpu))
        return;
    write_label(printer, "CPU", true);
    ws_print_line(printer, WS_COLOR_PLAIN, "loads on %s", ws_fact_text(facts, cpu));
    json_auto_t *listed = json_array();
    WS_EACH_IN_JSON (binary, ws_fact(facts, binaries))
        if (ws_fact_or_null(binary, cpu) &&
            (printer->style.verbose || count_extensions(binary) > 0))
            json_array_append(listed, binary);
    json_auto_t *ranked = ws_json_sorted(listed, compare_processors);
    gsize count = json_array_size(ranked);
    guint shown = ws_printer_limit(printer, count, MOST_PLACES);
    for (guint i = 0; i < shown; i++) {
        const json_t *binary = json_array_get(ranked, i);
        ws_print_tab(printer, VALUE_COLUMN);
        g_autofree char *line =
            g_strdup_printf("%s needs %s", ws_fact_text(binary, member), ws_fact_text(binary, cpu));
        ws_print_wrap(printer, line);
        write_features(printer, "while it loads:", ws_fact(binary, cpu_needed));
        write_features(printer, "for dispatch:", ws_fact(binary, cpu_dispatched));
    }
    ws_print_rest(printer, VALUE_COLUMN, count, shown);
}

static void write_bar(WsPrinter *printer, guint64 size, guint64 largest)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    guint length = (guint)((double)size / (double)MAX(largest, 1) * BAR_COLUMNS * 8);
    length = MAX(length, size > 0);
    g_autoptr(GString) bar = g_string_new(NULL);
    for (; length > 0; length -= MIN(length, 8))
        g_string_append(bar, eighths[MIN(length, 8)]);
    ws_print(printer, WS_COLOR_PLAIN, "%11s ", ws_size_brief(size).text);
    guint end = printer->column + BAR_COLUMNS + 1;
    ws_print(printer, WS_COLOR_CYAN, "%s", bar->str);
    ws_print_tab(printer, end);
}

static guint64 largest_size(const json_t *items)
{
    guint64 largest = 0;
    WS_EACH_IN_JSON (item, items)
        largest = MAX(largest, ws_fact_count(item, size));
    return largest;
}

/* Each item has a "name" and a "size", and perhaps a "member" that it is part of. */
static void write_bars(WsPrinter *printer, const char *title, const json_t *items, guint most)
{
    guint shown = ws_printer_limit(printer, json_array_size(items), most);
    guint64 largest = largest_size(items);
    if (shown > 0)
        ws_print_heading(printer, title);
    for (guint i = 0; i < shown; i++) {
        const json_t *item = json_array_get(items, i);
        const char *member = ws_fact_text_or_null(item, member);
        write_bar(printer, ws_fact_count(item, size), largest);
        ws_print(printer, WS_COLOR_PLAIN, "%s", ws_fact_text(item, name));
        g_autofree char *whole = member ? g_strconcat(" of ", member, NULL) : g_strdup("");
        ws_print_remark(printer, whole);
        ws_print_end_line(printer);
    }
}

/* A target whose bar would be too short to see is only listed. */
static void write_gpu_targets(WsPrinter *printer, const json_t *targets)
{
    json_auto_t *large = json_array();
    g_autoptr(GPtrArray) others = ws_strings_new();
    guint64 least = largest_size(targets) / BAR_COLUMNS;
    WS_EACH_IN_JSON (target, targets) {
        guint64 size = ws_fact_count(target, size);
        if (printer->style.verbose || (size >= least && json_array_size(large) < MOST_GPU_TARGETS))
            json_array_append(large, target);
        else
            ws_strings_add(others, "%s (%s)", ws_fact_text(target, name), ws_size_brief(size).text);
    }
    write_bars(printer, "GPU targets", large, MOST_GPU_TARGETS);
    if (others->len == 0)
        return;
    ws_print(printer, WS_COLOR_FAINT, "%11s ", "also");
    ws_print_list(printer, others, MOST_GPU_TARGETS);
}

static int compare_sizes(const void *a, const void *b)
{
    return WS_COMPARE(ws_fact_count(*(const json_t *const *)b, size),
                      ws_fact_count(*(const json_t *const *)a, size));
}

static json_t *rank_sections(const json_t *binaries)
{
    json_auto_t *all = json_array();
    WS_EACH_IN_JSON (binary, binaries) {
        WS_EACH_IN_JSON (section, ws_fact(binary, sections)) {
            json_t *placed = json_copy(section);
            json_object_set(placed, "member", ws_fact(binary, member));
            json_array_append_new(all, placed);
        }
    }
    return ws_json_sorted(all, compare_sizes);
}

void ws_write_show(WsPrinter *printer, const json_t *facts)
{
    const json_t *binaries = ws_fact(facts, binaries);
    write_size(printer, facts);
    write_tag(printer, facts);
    write_processors(printer, facts);
    for (WsVendor vendor = 0; vendor < WS_VENDOR_COUNT; vendor++)
        write_cuda_linkage(printer, facts, ws_vendor_name(vendor));
    write_runtimes(printer, "OpenMP", ws_fact(facts, openmp));
    write_runtimes(printer, "BLAS", ws_fact(facts, blas));
    write_headroom(printer, binaries);
    write_library_tree(printer, binaries);
    write_gpu_targets(printer, ws_fact(facts, gpu_targets));
    write_bars(printer, "Largest files", ws_fact(facts, members), MOST_BARS);
    json_auto_t *sections = rank_sections(binaries);
    write_bars(printer, "Largest sections", sections, MOST_BARS);
}
