/* The rule about text in .dist-info that stops an installer. PyPI's demands are in pypi.c. */
#include "base/text.h"
#include "rules/audit.h"
#include "wheel/requirement.h"

#include <string.h>

static void check_metadata(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autofree char *member = g_strconcat(wheel->dist_info, "/METADATA", NULL);
    if (!wheel->metadata->is_utf8)
        ws_report(audit, member, "it is not in UTF-8");
    g_autoptr(GPtrArray) values = ws_headers_get_all(wheel->metadata, "Requires-Dist");
    WS_EACH (const char, value, values) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(value);
        if (!requirement)
            ws_finding_explain(
                ws_report(audit, member, "Requires-Dist is not a requirement (PEP 508)"), "%.200s",
                value);
    }
}

static void check_scripts(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autofree char *member = g_strconcat(wheel->dist_info, "/entry_points.txt", NULL);
    g_autoptr(GPtrArray) lines = ws_strings_split(ws_text_skip_bom(wheel->entry_points), "\n");
    bool is_script = false;
    WS_EACH (char, line, lines) {
        const char *value = strchr(g_strstrip(line), '=');
        if (*line == '[')
            is_script =
                g_str_equal(line, "[console_scripts]") || g_str_equal(line, "[gui_scripts]");
        else if (is_script && value && value[1] && !strchr("#;", *line) && !strchr(value, ':'))
            ws_finding_explain(
                ws_report(audit, member, "a script names no function, as in module:main"), "%.200s",
                line);
    }
}

static void check_texts(WsAudit *audit)
{
    /* pypi-upload says the same and more. */
    if (audit->in.wheel->metadata && !audit->in.settings->pypi)
        check_metadata(audit);
    if (audit->in.wheel->entry_points)
        check_scripts(audit);
}

const WsRule ws_rule_metadata_format = {
    "metadata-format",
    WS_SEVERITY_ERROR,
    "An installer cannot read the metadata",
    "METADATA is not in UTF-8, a requirement does not parse, or a console script names a module "
    "and no function. pip or uv then refuses the wheel.",
    "correct the field in pyproject.toml, and build the wheel again",
    check_texts,
};
