/* Findings as a compiler would print them, or as GitHub annotations. */
#include "report/formats.h"

#define INDENT 4
#define MOST_GROUPS 5 /* of one rule */
#define MOST_DETAILS 12
#define MOST_REPEATS 3

/* The findings that say the same, of whichever members and files. */
typedef struct {
    const WsFinding *first, *last;
    guint count;
    GPtrArray *members; /* strings */
    GPtrArray *files;   /* WsResult */
} Group;

/* The findings of one rule at one severity. */
typedef struct {
    const WsFinding *first;
    guint count;
    GPtrArray *groups;
    GHashTable *by_key;
} Run;

static void free_group(void *pointer)
{
    Group *group = pointer;
    g_ptr_array_unref(group->members);
    g_ptr_array_unref(group->files);
    g_free(group);
}

static void clear_run(void *pointer)
{
    Run *run = pointer;
    g_ptr_array_unref(run->groups);
    g_hash_table_unref(run->by_key);
}

static Run *find_run(GArray *runs, const WsFinding *finding)
{
    WS_EACH_IN_ARRAY (Run, run, runs)
        if (run->first->rule == finding->rule && run->first->severity == finding->severity)
            return run;
    Run run = {finding, 0, g_ptr_array_new_with_free_func(free_group), ws_table_new(NULL)};
    g_array_append_val(runs, run);
    return &g_array_index(runs, Run, runs->len - 1);
}

/* Only the first of a group shows its details, so those of other members are lost unless -v. */
static char *key_of(const WsFinding *finding, bool verbose)
{
    if (finding->member && !verbose)
        return g_strdup(finding->message);
    g_autofree char *details = ws_strings_join(finding->details, "\n");
    return g_strjoin("\n", finding->message, details, finding->member, NULL);
}

static bool is_last_file(const Group *group, const WsResult *file)
{
    return group->files->len > 0 && group->files->pdata[group->files->len - 1] == file;
}

static void add_finding(Run *run, const WsFinding *finding, WsResult *file, bool verbose)
{
    g_autofree char *key = key_of(finding, verbose);
    Group *group = g_hash_table_lookup(run->by_key, key);
    /* The same again of one member is another fact, which its details tell apart. */
    if (group && is_last_file(group, file) &&
        g_strcmp0(group->last->member, finding->member) == 0) {
        g_free(key);
        key = key_of(finding, true);
        group = g_hash_table_lookup(run->by_key, key);
    }
    if (!group) {
        group = g_memdup2(&(Group){finding, NULL, 0, ws_strings_new(), g_ptr_array_new()},
                          sizeof *group);
        g_ptr_array_add(run->groups, group);
        g_hash_table_insert(run->by_key, g_steal_pointer(&key), group);
    }
    run->count++;
    group->count++;
    group->last = finding;
    if (finding->member)
        g_ptr_array_add(group->members, g_strdup(finding->member));
    ws_strings_add_all(group->members, finding->likewise);
    if (!is_last_file(group, file))
        g_ptr_array_add(group->files, file);
}

/* Most severe first. */
static GArray *gather_runs(const WsPrinter *printer, const GPtrArray *files)
{
    GArray *runs = ws_array_new(sizeof(Run), clear_run);
    WsSeverity least = printer->style.quiet ? WS_SEVERITY_ERROR : WS_SEVERITY_NOTE;
    for (guint severity = WS_SEVERITY_ERROR + 1; severity-- > least;)
        WS_EACH (WsResult, file, files)
            WS_EACH (const WsFinding, finding, file->findings)
                if (finding->severity == severity)
                    add_finding(find_run(runs, finding), finding, file, printer->style.verbose);
    WS_EACH_IN_ARRAY (Run, run, runs)
        WS_EACH (Group, group, run->groups)
            ws_strings_remove_repeats(group->members);
    return runs;
}

static void write_label(WsPrinter *printer, const WsFinding *finding)
{
    ws_print(printer, ws_severity_color(finding->severity), "%s[%s]",
             ws_severity_name(finding->severity), finding->rule->id);
    ws_print(printer, WS_COLOR_PLAIN, ": ");
}

/* Such as "(and 7 more)", which stays on one line. */
static void write_count(WsPrinter *printer, const char *text)
{
    if (printer->column + 1 + strlen(text) > printer->width)
        ws_print_end_line(printer);
    ws_print_tab(printer, 2 * INDENT);
    ws_print(printer, WS_COLOR_FAINT, "%s", text);
}

static void write_fact(WsPrinter *printer, const WsFinding *finding)
{
    if (finding->member) {
        ws_print_flow(printer, WS_COLOR_BOLD, finding->member, 2 * INDENT);
        ws_print(printer, WS_COLOR_PLAIN, ": ");
    }
    ws_print_flow(printer, WS_COLOR_PLAIN, finding->message, 2 * INDENT);
}

static void write_details(WsPrinter *printer, const char *label, const GPtrArray *lines,
                          guint skipped, guint most)
{
    guint count = lines->len - MIN(skipped, lines->len);
    guint shown = ws_printer_limit(printer, count, most);
    for (guint i = 0; i < shown; i++) {
        ws_print_tab(printer, INDENT);
        ws_print(printer, WS_COLOR_FAINT, "%s", label);
        ws_print_flow(printer, WS_COLOR_PLAIN, lines->pdata[skipped + i], 2 * INDENT);
        ws_print_end_line(printer);
    }
    ws_print_rest(printer, INDENT, count, shown);
}

/* Notes must not push the table of a sound release off the screen. */
static bool is_aside(const WsPrinter *printer, const WsFinding *finding)
{
    return printer->names_files && !printer->style.verbose && finding->severity == WS_SEVERITY_NOTE;
}

static void write_group(WsPrinter *printer, const Group *group, const GPtrArray *all_files)
{
    write_fact(printer, group->first);
    guint count = group->files->len;
    bool is_everywhere = count == all_files->len;
    bool is_counted = count > MOST_REPEATS && (is_everywhere || is_aside(printer, group->first));
    g_autofree char *where = g_strdup_printf("(in %s%u files)", is_everywhere ? "all " : "", count);
    if (is_counted)
        write_count(printer, where);
    ws_print_end_line(printer);
    if (!is_aside(printer, group->first)) {
        write_details(printer, "", group->first->details, 0, MOST_DETAILS);
        write_details(printer, "likewise ", group->members, 1, MOST_REPEATS);
    }
    if (printer->names_files && !is_counted)
        ws_write_file_list(printer, group->files, INDENT);
}

static void write_run(WsPrinter *printer, const Run *run, const GPtrArray *files, bool is_labelled)
{
    guint shown = ws_printer_limit(printer, run->groups->len, MOST_GROUPS);
    guint left_out = run->count;
    for (guint i = 0; i < shown; i++) {
        const Group *group = run->groups->pdata[i];
        if (is_labelled)
            write_label(printer, run->first);
        write_group(printer, group, files);
        left_out -= group->count;
    }
    if (left_out > 0) {
        ws_print_tab(printer, INDENT);
        ws_print_line(printer, WS_COLOR_FAINT, "and %s more of this rule (-v lists all)",
                      ws_count_text(left_out).text);
    }
    if (is_aside(printer, run->first))
        return;
    ws_print_tab(printer, INDENT);
    ws_print(printer, WS_COLOR_GREEN, "remedy: ");
    ws_print_wrap(printer, run->first->rule->remedy);
}

static void write_run_briefly(WsPrinter *printer, const Run *run)
{
    write_label(printer, run->first);
    write_fact(printer, run->first);
    g_autofree char *rest = g_strdup_printf("(and %s more)", ws_count_text(run->count - 1).text);
    if (run->count > 1)
        write_count(printer, rest);
    ws_print_end_line(printer);
}

/* No `file` is given to GitHub, as the repository has no member. */
static bool annotate_run(WsPrinter *printer, const Run *run, const GPtrArray *files)
{
    g_autoptr(GString) draft = g_string_new(NULL);
    WsPrinter drafting = ws_printer_draft(printer, draft);
    if (!printer->names_files)
        ws_print(&drafting, WS_COLOR_PLAIN,
                 "%s: ", ws_path_base(((const WsResult *)files->pdata[0])->path));
    write_run(&drafting, run, files, false);
    return ws_annotate(printer, run->first->severity, run->first->rule->id, draft);
}

void ws_write_findings(WsPrinter *printer, const GPtrArray *files)
{
    bool annotates = g_str_equal(printer->style.format, "github");
    bool is_brief = printer->style.command == WS_SHOW && !printer->style.verbose;
    g_autoptr(GArray) runs = gather_runs(printer, files);
    WS_EACH_IN_ARRAY (const Run, run, runs) {
        if (annotates && annotate_run(printer, run, files))
            continue;
        if (is_brief)
            write_run_briefly(printer, run);
        else
            write_run(printer, run, files, true);
    }
}
