/* Findings as a compiler would print them, or as GitHub annotations. */
#include "report/formats.h"

#define INDENT 4
#define MOST_GROUPS 5 /* of one rule */
#define MOST_DETAILS 12
#define MOST_REPEATS 3

/* A run is the findings of one rule at one severity. Within it, a group (an array of WsFinding)
 * has those with the same message. */
typedef struct {
    const WsFinding *first;
    guint count;
    GPtrArray *groups;
} Run;

static Run find_run(const WsPrinter *printer, const GPtrArray *findings, guint start)
{
    Run run = {findings->pdata[start], 0,
               g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    g_autoptr(GHashTable) groups = g_hash_table_new(ws_hash_text, g_str_equal);
    for (; start + run.count < findings->len; run.count++) {
        WsFinding *finding = findings->pdata[start + run.count];
        if (finding->rule != run.first->rule || finding->severity != run.first->severity)
            break;
        bool may_group = finding->member && !printer->style.verbose;
        GPtrArray *group = may_group ? g_hash_table_lookup(groups, finding->message) : NULL;
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(run.groups, group);
        }
        if (may_group)
            g_hash_table_insert(groups, finding->message, group);
        g_ptr_array_add(group, finding);
    }
    return run;
}

static void write_label(WsPrinter *printer, const WsFinding *finding)
{
    ws_print(printer, ws_severity_color(finding->severity), "%s[%s]",
             ws_severity_name(finding->severity), finding->rule->id);
    ws_print(printer, WS_COLOR_PLAIN, ": ");
}

static void write_fact(WsPrinter *printer, const WsFinding *finding)
{
    if (finding->member) {
        ws_print_flow(printer, WS_COLOR_BOLD, finding->member, 2 * INDENT);
        ws_print(printer, WS_COLOR_PLAIN, ": ");
    }
    ws_print_flow(printer, WS_COLOR_PLAIN, finding->message, 2 * INDENT);
}

static void write_detail(WsPrinter *printer, const char *label, const char *text)
{
    ws_print_tab(printer, INDENT);
    ws_print(printer, WS_COLOR_FAINT, "%s", label);
    ws_print_flow(printer, WS_COLOR_PLAIN, text, 2 * INDENT);
    ws_print_end_line(printer);
}

static void write_group(WsPrinter *printer, const GPtrArray *group)
{
    const WsFinding *first = group->pdata[0];
    write_fact(printer, first);
    ws_print_end_line(printer);
    guint shown = ws_printer_limit(printer, first->details->len, MOST_DETAILS);
    for (guint i = 0; i < shown; i++)
        write_detail(printer, "", first->details->pdata[i]);
    ws_print_rest(printer, INDENT, first->details->len, shown);

    g_autoptr(GPtrArray) others = g_ptr_array_new();
    WS_EACH (const WsFinding, finding, group) {
        if (finding != first)
            g_ptr_array_add(others, finding->member);
        if (finding->likewise)
            g_ptr_array_extend(others, finding->likewise, NULL, NULL);
    }
    shown = ws_printer_limit(printer, others->len, MOST_REPEATS);
    for (guint i = 0; i < shown; i++)
        write_detail(printer, "likewise ", others->pdata[i]);
    ws_print_rest(printer, INDENT, others->len, shown);
}

static void write_run(WsPrinter *printer, const Run *run, bool is_labelled)
{
    guint shown = ws_printer_limit(printer, run->groups->len, MOST_GROUPS);
    guint left_out = run->count;
    for (guint i = 0; i < shown; i++) {
        const GPtrArray *group = run->groups->pdata[i];
        if (is_labelled)
            write_label(printer, run->first);
        write_group(printer, group);
        left_out -= group->len;
    }
    if (left_out > 0) {
        ws_print_tab(printer, INDENT);
        ws_print_line(printer, WS_COLOR_FAINT, "and %s more of this rule (-v lists all)",
                      ws_count_text(left_out).text);
    }
    ws_print_tab(printer, INDENT);
    ws_print(printer, WS_COLOR_GREEN, "remedy: ");
    ws_print_wrap(printer, run->first->rule->remedy);
}

static void write_run_briefly(WsPrinter *printer, const Run *run)
{
    write_label(printer, run->first);
    write_fact(printer, run->first);
    g_autofree char *rest = g_strdup_printf(" (and %s more)", ws_count_text(run->count - 1).text);
    if (run->count > 1)
        ws_print_flow(printer, WS_COLOR_FAINT, rest, 2 * INDENT);
    ws_print_end_line(printer);
}

/* A printer without colour, which writes into a string of its own. */
static WsPrinter start_draft(const WsPrinter *printer)
{
    return ws_printer_start(g_string_new(NULL),
                            &(WsReportStyle){.verbose = printer->style.verbose});
}

/* Ends a draft, whose lines become one. No `file` is given, as the repository has no member. */
static void annotate(WsPrinter *printer, WsSeverity severity, const char *title,
                     const WsPrinter *drafting)
{
    g_autoptr(GString) draft = drafting->out;
    static const char *const commands[] = {"notice", "warning", "error"};
    g_string_truncate(draft, draft->len - 1);
    g_string_replace(draft, "%", "%25", 0);
    g_string_replace(draft, "\n", "%0A", 0);
    g_string_append_printf(printer->out, "::%s title=%s::%s\n", commands[severity], title,
                           draft->str);
    *printer = ws_printer_start(printer->out, &printer->style);
}

void ws_write_findings(WsPrinter *printer, const WsResult *result)
{
    guint count =
        printer->style.quiet ? ws_result_count(result, WS_SEVERITY_ERROR) : result->findings->len;
    for (guint start = 0; start < count;) {
        Run run = find_run(printer, result->findings, start);
        if (g_str_equal(printer->style.format, "github")) {
            /* One for each run, since GitHub shows only ten of a severity. */
            WsPrinter drafting = start_draft(printer);
            ws_print(&drafting, WS_COLOR_PLAIN, "%s: ", ws_path_base(result->path));
            write_run(&drafting, &run, false);
            annotate(printer, run.first->severity, run.first->rule->id, &drafting);
        } else if (result->facts && !printer->style.verbose) {
            write_run_briefly(printer, &run);
        } else {
            write_run(printer, &run, true);
        }
        start += run.count;
        g_ptr_array_unref(run.groups);
    }
}

void ws_annotate_error(WsPrinter *printer, const WsResult *result)
{
    WsPrinter drafting = start_draft(printer);
    ws_print_line(&drafting, WS_COLOR_PLAIN, "%s: %s", result->path, result->error->message);
    const WsRule *refusal = ws_rule_of_refusal(result->error);
    annotate(printer, WS_SEVERITY_ERROR, refusal ? refusal->id : "wheelseal", &drafting);
}
