/* Did the linker put the hot functions together? The section table is the same either way, so only
 * their addresses can tell. Their order among themselves is the linker's choice. */
#include "check/audit.h"

#define FEWEST_VISIBLE 5
#define LEAST_VISIBLE_PERCENT 10
#define LEAST_INSIDE_PERCENT 80
#define FUNCTION_ALIGNMENT 16
#define SLACK 1.25
#define HUGE_PAGE_BYTES (2 * WS_MIB)

/* The room that all the listed functions would take, if the hidden ones are like the visible. */
static guint64 estimate_room(const GArray *functions, guint listed)
{
    double bytes = 0;
    WS_EACH_IN_ARRAY (const WsFunction, function, functions)
        bytes += (double)(((MAX(function->size, 1) - 1) | (FUNCTION_ALIGNMENT - 1))) + 1;
    return (guint64)MIN(bytes * MAX(listed, functions->len) / functions->len * SLACK, 0x1p62);
}

/* The most functions that start within any stretch of this size. They are sorted by address. */
static guint count_densest(const GArray *functions, guint64 room)
{
    const WsFunction *all = (const WsFunction *)functions->data;
    guint most = 0;
    for (guint first = 0, last = 0; last < functions->len; last++) {
        while (all[last].address - all[first].address >= room)
            first++;
        most = MAX(most, last - first + 1);
    }
    return most;
}

static guint count_huge_pages(const GArray *functions)
{
    guint count = 0;
    WS_EACH_IN_ARRAY (const WsFunction, function, functions)
        count += function_index == 0 ||
                 function->address / HUGE_PAGE_BYTES != function[-1].address / HUGE_PAGE_BYTES;
    return count;
}

static void judge(WsAudit *audit, const WsMember *member, guint listed)
{
    const GArray *functions = member->binary->hot_functions;
    guint64 room = estimate_room(functions, listed);
    guint inside = count_densest(functions, room);
    if (member->binary->code_bytes > 0 && room >= member->binary->code_bytes) {
        ws_report_as(audit, WS_SEVERITY_NOTE, member->name,
                     "the hot functions would fill .text, so their order cannot be judged");
    } else if ((guint64)inside * 100 < (guint64)functions->len * LEAST_INSIDE_PERCENT) {
        WsFinding *finding = ws_report(audit, member->name, "the hot functions are scattered");
        ws_finding_explain(finding,
                           "the %u names have %u visible definitions; all should fit in %s", listed,
                           functions->len, ws_size_brief(room).text);
        ws_finding_explain(finding, "at best %u of them lie that close together, and %d%% must",
                           inside, LEAST_INSIDE_PERCENT);
        ws_finding_explain(finding, "2 MiB regions that they occupy: %u",
                           count_huge_pages(functions));
    }
}

static guint count_visible(const WsMember *member)
{
    return member && member->binary->hot_functions ? member->binary->hot_functions->len : 0;
}

/* The list is for one library. Others have stray copies of its inline functions. */
static void check_order(WsAudit *audit)
{
    if (!audit->in.hot_symbols || !ws_audit_can_judge_binaries(audit))
        return;
    if (ws_audit_os(audit) != WS_OS_LINUX) {
        ws_report_as(audit, WS_SEVERITY_NOTE, NULL, "this is checked only in wheels for Linux");
        return;
    }
    const WsMember *best = NULL;
    WS_EACH_NATIVE (member, audit)
        if (count_visible(member) > count_visible(best))
            best = member;
    guint listed = g_hash_table_size(audit->in.hot_symbols);
    guint64 visible = count_visible(best);
    if (best && visible >= FEWEST_VISIBLE &&
        visible * 100 >= (guint64)listed * LEAST_VISIBLE_PERCENT)
        judge(audit, best, listed);
    else
        ws_report_as(
            audit, WS_SEVERITY_NOTE, best ? best->name : NULL,
            "%u of the %u hot functions are in the symbol table, too few to judge their order",
            count_visible(best), listed);
}

const WsRule ws_rule_text_order = {
    "text-order",
    WS_SEVERITY_ERROR,
    "The hot functions are not clustered",
    "The functions of --hot-symbols are looked up in the file that defines most of them. 80% of "
    "those found must lie within one address range that is 1.25 times the room that the whole list "
    "needs. A linker script that was not used, or was used without -ffunction-sections, fails "
    "this. It is a note if fewer than 5, or than 10%, can be seen.",
    "compile with -ffunction-sections, and make sure that the linker gets the ordering script",
    check_order,
};
