#include "check/audit.h"

#include "base/work.h"
#include "check/table.h"

WsFinding *ws_report_as(WsAudit *audit, WsSeverity severity, const char *member, const char *format,
                        ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ws_findings_add(audit->findings, audit->rule, severity, member, message);
}

bool ws_audit_can_judge_binaries(WsAudit *audit)
{
    if (audit->platform.arch)
        return true;
    bool has_binary = false;
    WS_EACH (const WsMember, member, audit->in.wheel->members)
        has_binary |= member->binary != NULL;
    ws_report_as(audit, has_binary ? WS_SEVERITY_WARNING : WS_SEVERITY_NOTE, NULL,
                 "this was not checked, since the wheel has no tag for Linux, macOS or Windows");
    return false;
}

/* If one library loads all the others, and the package uses ctypes, it is what the wheel is for. */
bool ws_audit_is_essential(const WsAudit *audit, const WsLinkMap *map)
{
    return ws_object_is_entry_point(map->entry_point) ||
           (audit->maps->len == 1 &&
            ws_scripts_find_any(audit->tree->scripts, map->entry_point->wheel, false));
}

static char *identify(const WsFinding *finding, const char *member)
{
    return g_strjoin("\n", finding->rule->id, finding->message, member, NULL);
}

static bool draws_on(const WsBinary *binary, const char *name, WsBinary *library)
{
    if (ws_strings_contain(binary->needed, ws_path_base(name)) ||
        (library->soname && ws_strings_contain(binary->needed, library->soname)))
        return true;
    WS_EACH_IN_ARRAY (const WsSymbol, import, binary->imports)
        if (!import->is_weak && ws_binary_provides(library, import->name, import->version))
            return true;
    return false;
}

/* Then the input may have worked, if its Python code loads that library first. */
static bool has_lost_provider(const WsAudit *audit, const char *member_name)
{
    const WsMember *member = member_name ? ws_wheel_find(audit->in.wheel, member_name) : NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, audit->in.removed);
    for (void *name, *library; g_hash_table_iter_next(&iterator, &name, &library);)
        if (member && member->binary && draws_on(member->binary, name, library))
            return true;
    return false;
}

static void compare_with_input(const WsAudit *audit)
{
    g_autoptr(GHashTable) known = ws_table_new(NULL);
    WS_EACH (WsFinding, finding, audit->in.inherited) {
        g_hash_table_insert(known, identify(finding, finding->member), finding);
        WS_EACH (const char, member, finding->likewise)
            g_hash_table_insert(known, identify(finding, member), finding);
    }
    WS_EACH (WsFinding, finding, audit->findings) {
        g_autofree char *key = identify(finding, finding->member);
        const WsFinding *old = g_hash_table_lookup(known, key);
        /* `check` allows that Python may load a namesake first. The input did not need that. */
        if (!old && g_str_equal(finding->rule->id, "lib-missing"))
            finding->severity = WS_SEVERITY_ERROR;
        if (old && old->severity == WS_SEVERITY_ERROR && finding->severity == WS_SEVERITY_ERROR &&
            !has_lost_provider(audit, finding->member)) {
            finding->severity = WS_SEVERITY_WARNING;
            ws_finding_explain(
                finding, "the input has the same fault, and `wheelseal check` fails both wheels");
        }
    }
}

static void sift_findings(WsAudit *audit)
{
    const WsCheckOptions *options = audit->in.options;
    g_autoptr(GPtrArray) all = audit->findings;
    g_autoptr(GPtrArray) kept = ws_findings_new();
    audit->findings = ws_findings_new();
    WS_EACH (WsFinding, finding, all) {
        if (options->strict && finding->severity == WS_SEVERITY_WARNING)
            finding->severity = WS_SEVERITY_ERROR;
        bool is_caveat = finding->rule->flags & WS_RULE_CAVEAT;
        if (ws_rule_is_waived(finding->rule, options->ignore, finding->member) ||
            (is_caveat &&
             ws_rule_is_waived(&ws_rule_repair_caveat, options->ignore, finding->member)))
            audit->waived++;
        else
            g_ptr_array_add(kept, g_steal_pointer(&all->pdata[finding_index]));
    }
    ws_findings_merge(audit->findings, kept);
}

/* The gravest stays. This comes after the waivers, which may name single members. */
static void merge_findings(WsAudit *audit)
{
    g_autoptr(GPtrArray) all = audit->findings;
    g_autoptr(GHashTable) firsts = g_hash_table_new(ws_hash_text, g_str_equal);
    audit->findings = ws_findings_new();
    WS_EACH (WsFinding, finding, all) {
        bool merges = finding->member && (finding->rule->flags & WS_RULE_MERGES);
        WsFinding *first = merges ? g_hash_table_lookup(firsts, finding->message) : NULL;
        if (first && first->rule == finding->rule) {
            first->likewise = first->likewise ? first->likewise : ws_strings_new();
            g_ptr_array_add(first->likewise, g_steal_pointer(&finding->member));
            continue;
        }
        if (merges)
            g_hash_table_insert(firsts, finding->message, finding);
        g_ptr_array_add(audit->findings, g_steal_pointer(&all->pdata[finding_index]));
    }
}

static bool applies(const WsRule *rule, const WsAuditInput *input)
{
    if (!input->wheel)
        return rule->flags & WS_RULE_COMPARES;
    if (rule->flags & WS_RULE_COMPARES)
        return false;
    if (rule->flags & WS_RULE_GATE_ONLY)
        return input->mode == WS_AUDIT_CHECK && !input->wheel->sdist;
    if (input->wheel->sdist)
        return rule->flags & WS_RULE_ON_SDIST;
    if (input->mode == WS_AUDIT_RESEAL)
        return rule->flags & WS_RULE_ON_RESEAL;
    return input->mode != WS_AUDIT_RETAG || (rule->flags & (WS_RULE_ON_RESEAL | WS_RULE_ON_RETAG));
}

static bool is_of_wheel(const WsAuditInput *input)
{
    return input->wheel && !input->wheel->sdist;
}

static bool has_yet_to_walk(const WsAudit *audit)
{
    return audit->startup && !audit->startup->walk;
}

static bool gather_facts(WsAudit *audit, GError **error)
{
    const WsCheckOptions *options = audit->in.options;
    audit->minimums =
        ws_wheel_minimums(audit->in.wheel, audit->platform, ws_allowed_isa_level(options));
    if (audit->platform.arch && audit->platform.level == WS_LEVEL_NONE)
        audit->platform = ws_platform_best(audit->platform, audit->minimums);
    bool models_loader = audit->in.mode <= WS_AUDIT_REPAIR;
    audit->tree = ws_tree_new(audit->in.wheel, audit->in.companions,
                              models_loader ? audit->platform : (WsPlatform){0});
    audit->maps =
        ws_load_all(&(WsLoader){audit->tree, audit->in.excluded, options->preload}, error);
    if (audit->maps && ws_cpu_family(audit->tree->platform.arch))
        audit->startup = ws_startup_new(audit->tree, audit->maps);
    return audit->maps != NULL;
}

static WsAudit *begin_for(WsPlatform platform, const WsAuditInput *input, GError **error)
{
    g_autoptr(WsAudit) audit = g_new0(WsAudit, 1);
    audit->in = *input;
    audit->platform = platform;
    audit->others = g_ptr_array_new_with_free_func((GDestroyNotify)ws_audit_free);
    audit->findings = ws_findings_new();
    return !is_of_wheel(input) || gather_facts(audit, error) ? g_steal_pointer(&audit) : NULL;
}

WsAudit *ws_audit_begin(const WsAuditInput *input, GError **error)
{
    if (!is_of_wheel(input))
        return begin_for((WsPlatform){0}, input, error);
    g_autoptr(GArray) platforms = ws_wheel_platforms(input->wheel);
    g_autoptr(WsAudit) audit = begin_for(g_array_index(platforms, WsPlatform, 0), input, error);
    for (guint i = 1; audit && i < platforms->len; i++) {
        WsAudit *other = begin_for(g_array_index(platforms, WsPlatform, i), input, error);
        if (!other)
            return NULL;
        g_ptr_array_add(audit->others, other);
    }
    return g_steal_pointer(&audit);
}

bool ws_audit_walk(WsAudit *audit, GError **error)
{
    return !has_yet_to_walk(audit) || ws_startup_walk(audit->startup, error);
}

typedef struct {
    WsAudit *audit;
    const WsRule *const *rules;
} Run;

static void run_some_rules(const Run *run, bool after_walk)
{
    WsAudit *audit = run->audit;
    for (const WsRule *const *rule = run->rules; *rule; rule++) {
        audit->rule = *rule;
        if ((*rule)->run && applies(*rule, &audit->in) &&
            after_walk == (bool)((*rule)->flags & WS_RULE_AFTER_WALK))
            (*rule)->run(audit);
    }
}

/* The walk through the code takes about as long as the rules, and so runs beside them. */
static bool run_task(guint index, void *data, GError **error)
{
    const Run *run = data;
    if (index == 1)
        return ws_audit_walk(run->audit, error);
    run_some_rules(run, false);
    return true;
}

static bool run_rules(WsAudit *audit, const WsRule *const *rules, GError **error)
{
    if (is_of_wheel(&audit->in))
        audit->natives = ws_wheel_natives(audit->in.wheel, audit->platform);
    Run run = {audit, rules};
    if (!ws_work_run(audit->in.jobs, 1 + has_yet_to_walk(audit), run_task, &run, error))
        return false;
    run_some_rules(&run, true);
    return true;
}

/* Moves the findings of all the machines to the first. One that several have is kept once, and
 * another about a fat file says which slice it is in. */
static void join_findings(WsAudit *audit)
{
    g_autoptr(GHashTable) firsts = ws_table_new(NULL);
    g_autoptr(GHashTable) finders = g_hash_table_new(NULL, NULL); /* of those that only one has */
    for (guint i = 0; i <= audit->others->len; i++) {
        WsAudit *each = i ? audit->others->pdata[i - 1] : audit;
        WS_EACH (WsFinding, finding, each->findings) {
            g_autofree char *key = identify(finding, finding->member);
            WsFinding *first = g_hash_table_lookup(firsts, key);
            if (first && each != audit && g_hash_table_lookup(finders, first) != each) {
                first->severity = MAX(first->severity, finding->severity);
                g_hash_table_remove(finders, first);
                continue;
            }
            g_hash_table_insert(firsts, g_steal_pointer(&key), finding);
            g_hash_table_insert(finders, finding, each);
            if (each != audit)
                g_ptr_array_add(audit->findings,
                                g_steal_pointer(&each->findings->pdata[finding_index]));
        }
    }
    WS_EACH (WsFinding, finding, audit->findings) {
        const WsAudit *finder = g_hash_table_lookup(finders, finding);
        const WsMember *member =
            finding->member ? ws_wheel_find(audit->in.wheel, finding->member) : NULL;
        if (finder && member && member->binary && member->binary->next_slice)
            ws_finding_explain(finding, "this is in the %s slice", finder->platform.arch->name);
    }
}

bool ws_audit_finish(WsAudit *audit, const WsRule *const *rules, GError **error)
{
    if (!run_rules(audit, rules, error))
        return false;
    WS_EACH (WsAudit, other, audit->others)
        if (!run_rules(other, rules, error))
            return false;
    if (audit->others->len > 0)
        join_findings(audit);
    WS_EACH (const WsFinding, finding, audit->in.planned)
        ws_findings_add(audit->findings, finding->rule, finding->severity, finding->member,
                        finding->message);
    if (audit->in.inherited)
        compare_with_input(audit);
    sift_findings(audit);
    merge_findings(audit);
    return true;
}

WsAudit *ws_audit_run(const WsRule *const *rules, const WsAuditInput *input, GError **error)
{
    g_autoptr(WsAudit) audit = ws_audit_begin(input, error);
    return audit && ws_audit_finish(audit, rules, error) ? g_steal_pointer(&audit) : NULL;
}

void ws_audit_free(WsAudit *audit)
{
    if (!audit)
        return;
    g_ptr_array_unref(audit->others);
    g_clear_pointer(&audit->natives, g_array_unref);
    g_clear_pointer(&audit->minimums, g_array_unref);
    ws_startup_free(audit->startup);
    g_clear_pointer(&audit->maps, g_ptr_array_unref);
    ws_tree_free(audit->tree);
    g_ptr_array_unref(audit->findings);
    g_free(audit);
}
