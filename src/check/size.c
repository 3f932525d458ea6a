/* Rules about budgets. A size that equals its limit passes, as it does on PyPI. */
#include "base/size.h"
#include "base/limits.h"
#include "check/audit.h"
#include "check/bulk.h"

#define PYPI_LIMIT_BYTES (100 * WS_MIB)
#define SAFE_REACH_PERCENT 80

/* NULL if it is within the limit, as anything is within WS_UNSET. */
static WsFinding *report_excess(WsAudit *audit, const char *member, const char *subject,
                                guint64 bytes, guint64 limit)
{
    if (bytes <= limit)
        return NULL;
    return ws_report(audit, member, "%s %s, which is %s over the limit of %s", subject,
                     ws_size_exact(bytes).text, ws_size_exact(bytes - limit).text,
                     ws_size_exact(limit).text);
}

static guint64 file_size(const WsWheel *wheel)
{
    return ws_content_size(wheel->zip->content);
}

static void check_wheel(WsAudit *audit)
{
    const WsCheckOptions *options = audit->in.options;
    bool is_pypis = options->pypi && options->max_size == WS_UNSET;
    WsFinding *finding = report_excess(audit, NULL, "the wheel has", file_size(audit->in.wheel),
                                       is_pypis ? PYPI_LIMIT_BYTES : options->max_size);
    if (!finding)
        return;
    ws_explain_wheel_bulk(finding, audit->in.wheel, true);
    if (is_pypis)
        ws_finding_explain(finding, "this is PyPI's default; if yours was raised, give --max-size");
}

const WsRule ws_rule_size_wheel = {
    "size-wheel",
    WS_SEVERITY_ERROR,
    "The wheel is over its budget",
    "The file is larger than --max-size, which under --pypi is 100 MiB unless it is given. The "
    "finding lists the largest members, and what debug sections, repeated files and each GPU "
    "target take.",
    "cut what the finding lists; `wheelseal show` tells where all the bytes go",
    check_wheel,
};

static void check_unpacked(WsAudit *audit)
{
    WsFinding *finding =
        report_excess(audit, NULL, "the wheel unpacks to", ws_wheel_unpacked_size(audit->in.wheel),
                      audit->in.options->max_unpacked_size);
    if (finding)
        ws_explain_wheel_bulk(finding, audit->in.wheel, false);
}

const WsRule ws_rule_size_unpacked = {
    "size-unpacked",
    WS_SEVERITY_ERROR,
    "The installed files are over their budget",
    "The members' sizes add up to more than --max-unpacked-size.",
    "cut what the finding lists; `wheelseal show` tells where all the bytes go",
    check_unpacked,
};

static void check_libraries(WsAudit *audit)
{
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        WsFinding *finding = member->binary
                                 ? report_excess(audit, member->name, "it has", member->size,
                                                 audit->in.options->max_lib_size)
                                 : NULL;
        if (finding)
            ws_explain_binary_bulk(finding, member->binary, false);
    }
}

const WsRule ws_rule_size_library = {
    "size-library",
    WS_SEVERITY_ERROR,
    "An ELF file is over its budget",
    "One file is larger than --max-lib-size, which is 2 GiB unless it is given. The finding lists "
    "its largest sections and its GPU targets.",
    "strip it, build for fewer GPU targets, link large libraries dynamically, or split it",
    check_libraries,
};

static void check_growth(WsAudit *audit)
{
    const WsWheel *baseline = audit->in.baseline;
    const char *percent = audit->in.options->max_growth;
    if (!baseline || !percent)
        return;
    guint64 before = file_size(baseline);
    guint64 now = file_size(audit->in.wheel);
    double allowed = (double)before * g_ascii_strtod(percent, NULL) / 100;
    WsFinding *finding =
        report_excess(audit, NULL, "the wheel has", now, before + (guint64)MIN(allowed, 0x1p62));
    if (!finding)
        return;
    ws_finding_explain(finding, "that is %.1f%% more than the %s of %s",
                       100 * (double)(now - before) / (double)before, ws_size_exact(before).text,
                       baseline->file_name);
    ws_explain_growth(finding, audit->in.wheel, baseline);
}

const WsRule ws_rule_size_growth = {
    "size-growth",
    WS_SEVERITY_ERROR,
    "The wheel has grown too much since the last release",
    "The file is more than --max-growth percent larger than --baseline. The finding lists the "
    "members that grew most, paired regardless of the version and of the hashes in libraries' "
    "names.",
    "`wheelseal diff` tells what changed; raise --max-growth if it was meant",
    check_growth,
};

static void check_reach(WsAudit *audit)
{
    WS_EACH_NATIVE (member, audit) {
        guint64 span = member->binary->mapped_span;
        if (span <= WS_REACH_BYTES / 100 * SAFE_REACH_PERCENT)
            continue;
        WsFinding *finding =
            ws_report(audit, member->name, "it maps %s, which is %.0f%% of what its code can reach",
                      ws_size_exact(span).text, 100 * (double)span / WS_REACH_BYTES);
        ws_explain_binary_bulk(finding, member->binary, true);
    }
}

const WsRule ws_rule_size_reach = {
    "size-reach",
    WS_SEVERITY_WARNING,
    "A binary is close to the size at which it no longer links",
    "Code reaches its data through 32-bit offsets, so the link fails with a relocation overflow "
    "once they lie 2 GiB apart. This warns when the mapped span passes 80% of that. It is an "
    "estimate: debug sections are not mapped, and GPU code that lies last does no harm.",
    "build for fewer GPU targets, compress the fatbins (-Xfatbin -compress-all), or split the "
    "library",
    check_reach,
};
