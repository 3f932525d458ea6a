#include "check/audit.h"

#include "check/table.h"

#include <string.h>

static void free_finding(void *pointer)
{
    WsFinding *finding = pointer;
    if (!finding)
        return;
    g_free(finding->member);
    g_free(finding->message);
    g_ptr_array_unref(finding->details);
    g_free(finding);
}

WsFinding *ws_report_as(WsAudit *audit, WsSeverity severity, const char *member, const char *format,
                        ...)
{
    if (audit->in.occasion == WS_OCCASION_REPAIR && (audit->rule->flags & WS_RULE_INHERITED))
        severity = MIN(severity, WS_SEVERITY_WARNING);
    if (audit->in.options->strict && severity == WS_SEVERITY_WARNING)
        severity = WS_SEVERITY_ERROR;
    va_list arguments;
    va_start(arguments, format);
    WsFinding *finding = g_new(WsFinding, 1);
    *finding = (WsFinding){audit->rule, severity, g_strdup(member),
                           g_strdup_vprintf(format, arguments), ws_strings_new()};
    va_end(arguments);
    g_ptr_array_add(audit->findings, finding);
    return finding;
}

bool ws_audit_can_judge_binaries(WsAudit *audit)
{
    if (audit->platform.arch)
        return true;
    bool has_elf = false;
    WS_EACH (const WsMember, member, audit->in.wheel->members)
        has_elf |= member->binary != NULL;
    ws_report_as(audit, has_elf ? WS_SEVERITY_WARNING : WS_SEVERITY_NOTE, NULL,
                 "this was not checked, since the wheel has no Linux platform tag");
    return false;
}

static bool is_waived(const WsCheckOptions *options, const WsFinding *finding)
{
    WS_EACH (const char, waiver, options->ignore) {
        const char *rest =
            g_str_has_prefix(waiver, finding->rule->id) ? waiver + strlen(finding->rule->id) : NULL;
        if (rest && (!*rest || (*rest == ':' &&
                                ws_glob_matches(rest + 1, finding->member ? finding->member : ""))))
            return true;
    }
    return false;
}

static int compare_severities(const void *a, const void *b)
{
    return WS_COMPARE((*(const WsFinding *const *)b)->severity,
                      (*(const WsFinding *const *)a)->severity);
}

static void sift_findings(WsAudit *audit)
{
    g_autoptr(GPtrArray) all = audit->findings;
    audit->findings = g_ptr_array_new_with_free_func(free_finding);
    WS_EACH (const WsFinding, finding, all) {
        if (is_waived(audit->in.options, finding))
            audit->waived++;
        else
            g_ptr_array_add(audit->findings, g_steal_pointer(&all->pdata[finding_index]));
    }
    g_ptr_array_sort(audit->findings, compare_severities);
}

static bool applies(const WsRule *rule, const WsAuditInput *input)
{
    if (input->is_dry_run && (rule->flags & WS_RULE_OF_ARCHIVE))
        return false;
    if (input->occasion == WS_OCCASION_RESEAL)
        return rule->flags & WS_RULE_ON_RESEAL;
    return input->occasion != WS_OCCASION_RETAG ||
           (rule->flags & (WS_RULE_ON_RESEAL | WS_RULE_ON_RETAG));
}

static bool gather_facts(WsAudit *audit, GError **error)
{
    const WsCheckOptions *options = audit->in.options;
    audit->platform = ws_wheel_platform(audit->in.wheel);
    audit->floors =
        ws_wheel_floors(audit->in.wheel, audit->platform, !options->disable_isa_ext_check);
    if (audit->platform.arch && audit->platform.level == WS_LEVEL_NONE)
        audit->platform = ws_platform_earned(audit->platform, audit->floors);
    bool models_loader = audit->in.occasion <= WS_OCCASION_REPAIR;
    audit->tree = ws_tree_new(audit->in.wheel, audit->in.companions,
                              models_loader ? audit->platform : (WsPlatform){0});
    audit->maps = ws_load_all(&(WsLoader){audit->tree, options->exclude, options->preload}, error);
    return audit->maps != NULL;
}

WsAudit *ws_audit_run(const WsAuditInput *input, GError **error)
{
    g_autoptr(WsAudit) audit = g_new0(WsAudit, 1);
    audit->in = *input;
    audit->findings = g_ptr_array_new_with_free_func(free_finding);
    if (!gather_facts(audit, error))
        return NULL;
    for (const WsRule *const *rule = ws_rules; *rule; rule++) {
        audit->rule = *rule;
        if (applies(*rule, input))
            (*rule)->run(audit);
    }
    sift_findings(audit);
    return g_steal_pointer(&audit);
}

void ws_audit_free(WsAudit *audit)
{
    if (!audit)
        return;
    g_array_unref(audit->floors);
    g_clear_pointer(&audit->maps, g_ptr_array_unref);
    ws_tree_free(audit->tree);
    g_ptr_array_unref(audit->findings);
    g_free(audit);
}
