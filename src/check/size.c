/* Rules about budgets. A size that equals its limit passes, as it does on PyPI. */
#include "binary/gpu/code.h"
#include "check/audit.h"
#include "platform/lasting.h"

#define MOST_PARTS_SHOWN 5
#define PYPI_LIMIT_BYTES (100 * WS_MIB)
#define SAFE_REACH_PERCENT 80

typedef struct {
    const char *name;
    guint64 bytes;
} Part;

static int compare_parts(const void *a, const void *b)
{
    return WS_COMPARE(((const Part *)b)->bytes, ((const Part *)a)->bytes);
}

static void add_part(GArray *parts, const char *name, guint64 bytes)
{
    if (bytes > 0)
        g_array_append_vals(parts, &(Part){name, bytes}, 1);
}

static void explain_largest(WsFinding *finding, GArray *parts, const char *verb)
{
    g_array_sort(parts, compare_parts);
    g_array_set_size(parts, MIN(parts->len, MOST_PARTS_SHOWN));
    WS_EACH_IN_ARRAY (const Part, part, parts)
        ws_finding_explain(finding, "%s %s %s", part->name, verb, ws_size_exact(part->bytes).text);
}

static void explain_targets(WsFinding *finding, const GArray *targets)
{
    g_autoptr(GPtrArray) shares = ws_strings_new();
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets)
        ws_strings_add(shares, "%s %s", target->name, ws_size_brief(target->bytes).text);
    g_autofree char *listed = ws_strings_join(shares, ", ");
    if (shares->len > 0)
        ws_finding_explain(finding, "GPU code, unpacked: %s", listed);
}

static void explain_debug(WsFinding *finding, guint64 bytes)
{
    if (bytes > 0)
        ws_finding_explain(finding, "debug sections take %s unpacked; see `shrink --split-debug`",
                           ws_size_exact(bytes).text);
}

/* What could be cut: the largest members, debug sections, repeated files and GPU targets. */
static void explain_wheel_size(WsFinding *finding, const WsWheel *wheel, bool packed)
{
    g_autoptr(GArray) parts = ws_array_new(sizeof(Part), NULL);
    g_autoptr(GArray) targets = ws_gpu_targets_new();
    g_autoptr(GHashTable) hashes = ws_table_new(NULL);
    guint64 debug_bytes = 0;
    guint64 repeated_bytes = 0;
    WS_EACH (const WsMember, member, wheel->members) {
        guint64 bytes = packed ? ws_member_packed_size(member) : member->size;
        add_part(parts, member->name, bytes);
        if (member->has_sums && member->size > 0 &&
            !g_hash_table_add(hashes, ws_sha256_hex(&member->sums.sha256)))
            repeated_bytes += bytes;
        if (member->binary) {
            debug_bytes += member->binary->debug_bytes;
            ws_gpu_targets_add(targets, member->binary->gpu_targets);
        }
    }
    explain_largest(finding, parts, wheel->sdist ? "unpacks to" : "takes");
    explain_debug(finding, debug_bytes);
    if (repeated_bytes > 0)
        ws_finding_explain(finding, "duplicate files take %s", ws_size_exact(repeated_bytes).text);
    explain_targets(finding, targets);
}

static void explain_binary_size(WsFinding *finding, const WsBinary *binary, bool only_mapped)
{
    g_autoptr(GArray) parts = ws_array_new(sizeof(Part), NULL);
    WS_EACH_IN_ARRAY (const WsSection, section, binary->sections)
        if (!only_mapped || section->is_mapped)
            add_part(parts, section->name, section->size);
    explain_largest(finding, parts, "takes");
    if (!only_mapped)
        explain_debug(finding, binary->debug_bytes);
    explain_targets(finding, binary->gpu_targets);
}

static void explain_growth(WsFinding *finding, const WsWheel *wheel, const WsWheel *baseline)
{
    g_autoptr(GHashTable) before = ws_table_new(NULL);
    WS_EACH (WsMember, member, baseline->members)
        g_hash_table_insert(before, ws_member_lasting_name(baseline, member->name), member);
    g_autoptr(GArray) parts = ws_array_new(sizeof(Part), NULL);
    WS_EACH (const WsMember, member, wheel->members) {
        g_autofree char *name = ws_member_lasting_name(wheel, member->name);
        const WsMember *old = ws_wheel_find(baseline, member->name);
        old = old ? old : g_hash_table_lookup(before, name);
        guint64 bytes = ws_member_packed_size(member);
        add_part(parts, member->name, bytes - MIN(bytes, old ? ws_member_packed_size(old) : 0));
    }
    explain_largest(finding, parts, "adds");
}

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

guint64 ws_size_limit(const WsCheckOptions *options)
{
    return options->pypi && options->max_size == WS_UNSET ? PYPI_LIMIT_BYTES : options->max_size;
}

static void check_wheel(WsAudit *audit)
{
    const WsCheckOptions *options = audit->in.options;
    WsFinding *finding = report_excess(audit, NULL, "the file has",
                                       ws_wheel_file_size(audit->in.wheel), ws_size_limit(options));
    if (!finding)
        return;
    explain_wheel_size(finding, audit->in.wheel, true);
    if (options->max_size == WS_UNSET)
        ws_finding_explain(finding, "this is PyPI's default; if yours was raised, give --max-size");
}

const WsRule ws_rule_size_wheel = {
    "size-wheel",
    WS_SEVERITY_ERROR,
    "The wheel or sdist is over its budget",
    "The file is larger than --max-size, which under --pypi is 100 MiB unless it is given. The "
    "finding lists the largest members, and what debug sections, duplicate files and each GPU "
    "target take.",
    "cut what is listed; for a wheel, `wheelseal shrink --estimate` with this limit tells what "
    "each step saves, and prints a command that fits",
    check_wheel,
    WS_RULE_ON_SDIST,
};

static void check_unpacked(WsAudit *audit)
{
    WsFinding *finding =
        report_excess(audit, NULL, "the file unpacks to", ws_wheel_unpacked_size(audit->in.wheel),
                      audit->in.options->max_unpacked_size);
    if (finding)
        explain_wheel_size(finding, audit->in.wheel, false);
}

const WsRule ws_rule_size_unpacked = {
    "size-unpacked",
    WS_SEVERITY_ERROR,
    "The installed files are over their budget",
    "The members' sizes add up to more than --max-unpacked-size.",
    "cut what is listed; for a wheel, `wheelseal shrink --estimate` tells what each step saves on "
    "disk",
    check_unpacked,
    WS_RULE_ON_SDIST,
};

static void check_libraries(WsAudit *audit)
{
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        WsFinding *finding = member->binary
                                 ? report_excess(audit, member->name, "the binary has",
                                                 member->size, audit->in.options->max_lib_size)
                                 : NULL;
        if (finding)
            explain_binary_size(finding, member->binary, false);
    }
}

const WsRule ws_rule_size_library = {
    "size-library",
    WS_SEVERITY_ERROR,
    "A binary is over its budget",
    "One file is larger than --max-lib-size, which is 2 GiB unless it is given. The finding lists "
    "its largest sections and its GPU targets.",
    "`wheelseal shrink --strip` takes out its symbols; else split the file, build for fewer GPU "
    "targets, or link large libraries dynamically",
    check_libraries,
};

static void check_growth(WsAudit *audit)
{
    const WsWheel *baseline = audit->in.baseline;
    const char *percent = audit->in.options->max_growth;
    if (percent && !baseline)
        ws_report_as(audit, WS_SEVERITY_NOTE, NULL,
                     "this was not checked, since --baseline has no such file to compare with");
    if (!percent || !baseline)
        return;
    guint64 before = ws_wheel_file_size(baseline);
    guint64 now = ws_wheel_file_size(audit->in.wheel);
    double allowed = (double)before * g_ascii_strtod(percent, NULL) / 100;
    WsFinding *finding =
        report_excess(audit, NULL, "the file has", now, before + (guint64)MIN(allowed, 0x1p62));
    if (!finding)
        return;
    ws_finding_explain(finding, "that is %.1f%% more than the %s of %s",
                       100 * (double)(now - before) / (double)before, ws_size_exact(before).text,
                       baseline->file_name);
    explain_growth(finding, audit->in.wheel, baseline);
}

const WsRule ws_rule_size_growth = {
    "size-growth",
    WS_SEVERITY_ERROR,
    "The wheel has grown too much since the last release",
    "The file is more than --max-growth percent larger than --baseline, or than its closest match "
    "for the same system. The finding lists the members that grew most, paired regardless of the "
    "version and of the hashes in libraries' names.",
    "for a wheel, `wheelseal diff` tells what changed, and `wheelseal shrink` what can be cut; "
    "raise --max-growth if the growth is intended",
    check_growth,
    WS_RULE_ON_SDIST,
};

static void check_reach(WsAudit *audit)
{
    WS_EACH_NATIVE (member, audit) {
        guint64 span = member->binary->mapped_span;
        if (span <= WS_REACH_BYTES / 100 * SAFE_REACH_PERCENT)
            continue;
        WsFinding *finding =
            ws_report(audit, member->name,
                      "the binary maps %s, which is %.0f%% of the 2 GiB that its code can address",
                      ws_size_exact(span).text, 100 * (double)span / WS_REACH_BYTES);
        explain_binary_size(finding, member->binary, true);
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
