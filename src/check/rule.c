#include "check/rule.h"

const char *ws_severity_name(WsSeverity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

char *ws_rule_explain(const WsRule *rule)
{
    const char *waiver =
        rule->flags & WS_RULE_REFUSAL  ? "This is a refusal, which --ignore cannot waive."
        : rule->flags & WS_RULE_CAVEAT ? "`--ignore repair-caveat` waives this too."
                                       : NULL;
    return g_strjoin(" ", rule->explanation, waiver, NULL);
}

bool ws_rule_is_waived(const WsRule *rule, const GPtrArray *waivers, const char *member)
{
    WS_EACH (const char, waiver, waivers) {
        const char *rest = g_str_has_prefix(waiver, rule->id) ? waiver + strlen(rule->id) : NULL;
        if (rest && (!*rest || (*rest == ':' && ws_glob_matches(rest + 1, member ? member : ""))))
            return true;
    }
    return false;
}

static void free_finding(void *pointer)
{
    WsFinding *finding = pointer;
    if (!finding)
        return;
    g_free(finding->member);
    g_free(finding->message);
    g_ptr_array_unref(finding->details);
    g_clear_pointer(&finding->likewise, g_ptr_array_unref);
    g_free(finding);
}

GPtrArray *ws_findings_new(void)
{
    return g_ptr_array_new_with_free_func(free_finding);
}

WsFinding *ws_findings_add(GPtrArray *findings, const WsRule *rule, WsSeverity severity,
                           const char *member, const char *message)
{
    WsFinding *finding = g_new(WsFinding, 1);
    *finding = (WsFinding){rule, severity, g_strdup(member), g_strdup(message), ws_strings_new()};
    g_ptr_array_add(findings, finding);
    return finding;
}

static int compare_severities(const void *a, const void *b)
{
    return WS_COMPARE((*(const WsFinding *const *)b)->severity,
                      (*(const WsFinding *const *)a)->severity);
}

void ws_findings_merge(GPtrArray *findings, GPtrArray *more)
{
    WS_EACH (WsFinding, finding, more)
        if (finding)
            g_ptr_array_add(findings, g_steal_pointer(&more->pdata[finding_index]));
    g_ptr_array_sort(findings, compare_severities);
}

bool ws_label_refusal(GError **error, const WsRule *rule)
{
    if (error && g_error_matches(*error, WS_ERROR, WS_ERROR_REFUSED))
        (*error)->domain = g_quark_from_static_string(rule->id);
    return false;
}
