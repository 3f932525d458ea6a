/* One run of the rules over one wheel's facts. No rule reads a file. */
#pragma once

#include "check/options.h"
#include "check/release.h"
#include "check/rule.h"
#include "platform/loader/load.h"
#include "platform/loader/startup.h"
#include "platform/minimum.h"
#include "platform/target.h"

typedef enum {
    WS_AUDIT_CHECK,
    WS_AUDIT_REPAIR,
    WS_AUDIT_RESEAL,
    WS_AUDIT_RETAG,
} WsAuditMode;

typedef struct {
    const WsWheel *wheel;
    const WsCheckOptions *options;
    WsAuditMode mode;
    bool was_pure;                    /* it came tagged "any" */
    const GPtrArray *excluded;        /* LIB patterns; stands in for options->exclude */
    const GPtrArray *companions;      /* WsWheel */
    const GPtrArray *added_libraries; /* the files of --add-lib */
    const WsWheel *baseline;          /* may be NULL; so for the rest */
    GHashTable *hot_symbols;
    const GPtrArray *planned;   /* WsFinding, from the planners */
    const GPtrArray *inherited; /* WsFinding, of the input: the same again is at most a warning */
    GHashTable *removed; /* with that: the name of each library that has gone, to its WsBinary */
    bool is_shrunk;      /* then --cuda-arch is for pruning, and no demand */

    /* For the rules that have WS_RULE_COMPARES, which run if this is set instead of `wheel`. */
    const WsReleaseFile *file;
    const WsRelease *release;
    guint jobs; /* 0 for one */
} WsAuditInput;

struct WsAudit {
    WsAuditInput in;
    WsPlatform platform; /* for linux_*, the best that it earns; no `arch` if it is for none that is
                            known */
    GPtrArray *others;   /* WsAudit: for its other machines, whose findings this one has too */
    GArray *natives;     /* WsMember; see ws_wheel_natives() */
    GArray *minimums;    /* WsMinimum */
    WsTree *tree;
    GPtrArray *maps;     /* WsLinkMap */
    WsStartup *startup;  /* for WS_RULE_AFTER_WALK; NULL but on Linux for aarch64 or x86-64 */
    GPtrArray *findings; /* WsFinding, most severe first */
    guint waived;
    const WsRule *rule; /* that is running */
};

/* `rules` ends with NULL. */
WsAudit *ws_audit_run(const WsRule *const *rules, const WsAuditInput *input, GError **error);
void ws_audit_free(WsAudit *audit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsAudit, ws_audit_free)

/* The same in steps. The wheel may be sealed between the first and the last, and the walk through
 * its code may run beside that. Left out, the walk runs beside the rules. */
WsAudit *ws_audit_begin(const WsAuditInput *input, GError **error);
bool ws_audit_walk(WsAudit *audit, GError **error);
bool ws_audit_finish(WsAudit *audit, const WsRule *const *rules, GError **error);

/* --max-size, else PyPI's under --pypi, else WS_UNSET. */
guint64 ws_size_limit(const WsCheckOptions *options);

/* For rules. The first reports at the rule's own severity. */
#define ws_report(audit, member, ...) \
    ws_report_as(audit, (audit)->rule->severity, member, __VA_ARGS__)
WsFinding *ws_report_as(WsAudit *audit, WsSeverity severity, const char *member, const char *format,
                        ...) G_GNUC_PRINTF(4, 5);
#define ws_finding_explain(finding, ...) ws_strings_add((finding)->details, __VA_ARGS__)

/* For a rule that the user asked for: can the binaries be judged? If not, this reports that. */
bool ws_audit_can_judge_binaries(WsAudit *audit);

/* Does the wheel fail its users if this does not load? Other libraries may be optional. */
bool ws_audit_is_essential(const WsAudit *audit, const WsLinkMap *map);

static inline WsOs ws_audit_os(const WsAudit *audit)
{
    return ws_platform_os(audit->platform);
}

/* Visits the members that are libraries or programs for the wheel's platform. */
#define WS_EACH_NATIVE(member, audit) WS_EACH_IN_ARRAY (const WsMember, member, (audit)->natives)

/* macos.c: what rpath-unsafe and loader-feature mean there. */
void ws_check_dyld_search_paths(WsAudit *audit);
void ws_check_dyld_repeats(WsAudit *audit);

typedef enum {
    WS_READER_PYPI,
    WS_READER_INSTALLERS,
} WsEntryPointsReader;

/* Reports the first line of entry_points.txt that this reader rejects. */
void ws_check_entry_points(WsAudit *audit, WsEntryPointsReader who);
