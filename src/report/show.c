#include "report/show.h"

#include "base/json.h"
#include "base/list.h"
#include "base/size.h"
#include "base/text.h"
#include "binary/gpu/vendor.h"
#include "report/tree.h"

#define VALUE_COLUMN 10
#define MOST_PLACES 2
#define MOST_BARS 4
#define MOST_GPU_TARGETS 24
#define BAR_COLUMNS 20

/* A label is written once, before the first of its lines. */
static void write_label(WsPen *pen, const char *label, bool is_first)
{
    ws_pen_write(pen, WS_INK_CYAN, "%s", is_first ? label : "");
    ws_pen_tab(pen, VALUE_COLUMN);
}

static void write_size(WsPen *pen, const json_t *facts)
{
    gsize count = json_array_size(json_object_get(facts, "members"));
    write_label(pen, "Size", true);
    ws_pen_line(pen, WS_INK_PLAIN, "%s, which unpacks to %s in %s file%s",
                ws_size_brief(ws_json_get_count(facts, "size")).text,
                ws_size_brief(ws_json_get_count(facts, "unpacked_size")).text,
                ws_count_text(count).text, ws_plural(count));
}

static void write_tag(WsPen *pen, const json_t *facts)
{
    const char *best = ws_json_get_text(facts, "earned_tag");
    g_autofree char *claimed = ws_json_join(json_object_get(facts, "platform_tags"), ", ");
    write_label(pen, "Tag", true);
    if (best) {
        ws_pen_write(pen, WS_INK_PLAIN, "earns ");
        ws_pen_write(pen, WS_INK_BOLD, "%s", best);
        ws_pen_write(pen, WS_INK_PLAIN, "%s; ",
                     ws_needs_are_missing(json_object_get(facts, "binaries"))
                         ? " once nothing is missing"
                         : "");
    }
    ws_pen_line(pen, WS_INK_PLAIN, "claims %s", claimed);
    WS_EACH_IN_JSON (minimum, json_object_get(facts, "floors")) {
        if (minimum_index > 0 && !pen->style.verbose)
            break;
        ws_pen_tab(pen, VALUE_COLUMN);
        ws_pen_write(pen, WS_INK_PLAIN, "%s %s", ws_json_get_text(minimum, "member"),
                     ws_json_get_text(minimum, "reason"));
        if (pen->style.verbose)
            ws_pen_write(pen, WS_INK_FAINT, " (%s)", ws_json_get_text(minimum, "tag"));
        ws_pen_end_line(pen);
    }
}

static void write_linkage(WsPen *pen, const json_t *use)
{
    static const struct {
        const char *linkage, *phrase;
        WsInk ink;
    } kinds[] = {
        {"dynamic", "dynamic in", WS_INK_GREEN},
        {"static", "static in", WS_INK_RED},
        {"both", "static and dynamic in", WS_INK_RED},
        {"dlopen", "through dlopen in", WS_INK_GREEN},
        {"unknown", "cannot tell in", WS_INK_YELLOW},
        {"itself", "shipped as", WS_INK_PLAIN},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_equal(kinds[i].linkage, ws_json_get_text(use, "linkage")))
            ws_pen_write(pen, kinds[i].ink, "%s", kinds[i].phrase);
    ws_pen_write(pen, WS_INK_PLAIN, " %s", ws_json_get_text(use, "member"));
    const json_t *evidence = json_object_get(use, "evidence");
    guint shown = ws_pen_limit(pen, json_array_size(evidence), 1);
    for (guint i = 0; i < shown; i++)
        ws_pen_write(pen, WS_INK_FAINT, "%s %s", i ? ";" : ":",
                     json_string_value(json_array_get(evidence, i)));
    if (shown < json_array_size(evidence))
        ws_pen_write(pen, WS_INK_FAINT, " and %zu more signs", json_array_size(evidence) - shown);
    ws_pen_end_line(pen);
}

static void write_cuda_linkage(WsPen *pen, const json_t *facts, const char *library)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    WS_EACH_IN_JSON (use, json_object_get(facts, "cuda_linkage"))
        if (g_str_equal(ws_json_get_text(use, "library"), library))
            g_ptr_array_add(uses, use);
    guint shown = ws_pen_limit(pen, uses->len, MOST_PLACES);
    for (guint i = 0; i < shown; i++) {
        write_label(pen, library, i == 0);
        write_linkage(pen, uses->pdata[i]);
    }
    ws_pen_rest(pen, VALUE_COLUMN, uses->len, shown);
}

static void write_runtimes(WsPen *pen, const char *label, const json_t *runtimes)
{
    guint shown = ws_pen_limit(pen, json_array_size(runtimes), MOST_PLACES);
    for (guint i = 0; i < shown; i++) {
        const json_t *runtime = json_array_get(runtimes, i);
        const char *member = ws_json_get_text(runtime, "member");
        write_label(pen, label, i == 0);
        ws_pen_line(pen, WS_INK_PLAIN, "%s, %s %s", ws_json_get_text(runtime, "name"),
                    member ? "in" : "from outside the wheel as",
                    member ? member : ws_json_get_text(runtime, "needed"));
    }
    ws_pen_rest(pen, VALUE_COLUMN, json_array_size(runtimes), shown);
}

static void write_headroom(WsPen *pen, const json_t *binaries)
{
    const json_t *widest = json_array_get(binaries, 0);
    WS_EACH_IN_JSON (binary, binaries)
        if (ws_json_get_count(binary, "mapped_span") > ws_json_get_count(widest, "mapped_span"))
            widest = binary;
    if (!widest)
        return;
    guint64 span = ws_json_get_count(widest, "mapped_span");
    json_int_t headroom = json_integer_value(json_object_get(widest, "headroom"));
    write_label(pen, "Headroom", true);
    ws_pen_line(pen, WS_INK_PLAIN, "%s maps %s, which is %.0f%% of 2 GiB",
                ws_json_get_text(widest, "member"), ws_size_brief(span).text,
                100.0 * (double)span / (double)((json_int_t)span + headroom));
}

static void write_bar(WsPen *pen, guint64 size, guint64 largest)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    guint length = (guint)((double)size / (double)MAX(largest, 1) * BAR_COLUMNS * 8);
    length = MAX(length, size > 0);
    g_autoptr(GString) bar = g_string_new(NULL);
    for (; length > 0; length -= MIN(length, 8))
        g_string_append(bar, eighths[MIN(length, 8)]);
    ws_pen_write(pen, WS_INK_PLAIN, "%11s ", ws_size_brief(size).text);
    guint end = pen->column + BAR_COLUMNS + 1;
    ws_pen_write(pen, WS_INK_CYAN, "%s", bar->str);
    ws_pen_tab(pen, end);
}

static guint64 largest_size(const json_t *items)
{
    guint64 largest = 0;
    WS_EACH_IN_JSON (item, items)
        largest = MAX(largest, ws_json_get_count(item, "size"));
    return largest;
}

/* Each item has a "name" and a "size", and perhaps a "member" that it is part of. */
static void write_bars(WsPen *pen, const char *title, const json_t *items, guint most)
{
    guint shown = ws_pen_limit(pen, json_array_size(items), most);
    guint64 largest = largest_size(items);
    if (shown > 0)
        ws_pen_heading(pen, title);
    for (guint i = 0; i < shown; i++) {
        const json_t *item = json_array_get(items, i);
        const char *member = ws_json_get_text(item, "member");
        write_bar(pen, ws_json_get_count(item, "size"), largest);
        ws_pen_write(pen, WS_INK_PLAIN, "%s", ws_json_get_text(item, "name"));
        if (member)
            ws_pen_write(pen, WS_INK_FAINT, " of %s", member);
        ws_pen_end_line(pen);
    }
}

/* A target whose bar would be too short to see is only listed. */
static void write_gpu_targets(WsPen *pen, const json_t *targets)
{
    json_auto_t *large = json_array();
    g_autoptr(GPtrArray) others = ws_strings_new();
    guint64 least = largest_size(targets) / BAR_COLUMNS;
    WS_EACH_IN_JSON (target, targets) {
        guint64 size = ws_json_get_count(target, "size");
        if (pen->style.verbose || (size >= least && json_array_size(large) < MOST_GPU_TARGETS))
            json_array_append(large, target);
        else
            ws_strings_add(others, "%s (%s)", ws_json_get_text(target, "name"),
                           ws_size_brief(size).text);
    }
    write_bars(pen, "GPU targets", large, MOST_GPU_TARGETS);
    if (others->len == 0)
        return;
    g_autofree char *list = ws_strings_summarize(others, MOST_GPU_TARGETS);
    ws_pen_write(pen, WS_INK_FAINT, "%11s ", "also");
    ws_pen_wrap_list(pen, list);
}

static int compare_sizes(const void *a, const void *b)
{
    return WS_COMPARE(ws_json_get_count(*(const json_t *const *)b, "size"),
                      ws_json_get_count(*(const json_t *const *)a, "size"));
}

static json_t *rank_sections(const json_t *binaries)
{
    json_auto_t *all = json_array();
    WS_EACH_IN_JSON (binary, binaries) {
        WS_EACH_IN_JSON (section, json_object_get(binary, "sections")) {
            json_t *placed = json_copy(section);
            json_object_set(placed, "member", json_object_get(binary, "member"));
            json_array_append_new(all, placed);
        }
    }
    return ws_json_sorted(all, compare_sizes);
}

void ws_write_show(WsPen *pen, const json_t *facts)
{
    const json_t *binaries = json_object_get(facts, "binaries");
    write_size(pen, facts);
    write_tag(pen, facts);
    for (WsVendor vendor = 0; vendor < WS_VENDOR_COUNT; vendor++)
        write_cuda_linkage(pen, facts, ws_vendor_name(vendor));
    write_runtimes(pen, "OpenMP", json_object_get(facts, "openmp"));
    write_runtimes(pen, "BLAS", json_object_get(facts, "blas"));
    write_headroom(pen, binaries);
    ws_write_library_tree(pen, binaries);
    write_gpu_targets(pen, json_object_get(facts, "gpu_targets"));
    write_bars(pen, "Largest files", json_object_get(facts, "members"), MOST_BARS);
    json_auto_t *sections = rank_sections(binaries);
    write_bars(pen, "Largest sections", sections, MOST_BARS);
}
