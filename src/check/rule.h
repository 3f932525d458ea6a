/* A rule is the stable code of a finding, a warning or a refusal, and what explains it.
 * `wheelseal rules` and docs/rules.md are made from these descriptors. */
#pragma once

#include "base/base.h"

typedef enum {
    WS_SEVERITY_NOTE,    /* something could not be verified */
    WS_SEVERITY_WARNING, /* a likely mistake */
    WS_SEVERITY_ERROR,   /* it will fail somewhere that its tags promise, or is over a limit */
} WsSeverity;

typedef enum {
    WS_RULE_ON_RESEAL = 1 << 0,  /* `reseal` runs it too */
    WS_RULE_ON_RETAG = 1 << 1,   /* so does one that changes the tags */
    WS_RULE_CAVEAT = 1 << 2,     /* `--ignore repair-caveat` waives it too */
    WS_RULE_REFUSAL = 1 << 3,    /* only ever given to ws_refuse(), so nothing waives it */
    WS_RULE_MERGES = 1 << 4,     /* its findings with one message have one cause, and become one */
    WS_RULE_ON_SDIST = 1 << 5,   /* an sdist is held to it too */
    WS_RULE_COMPARES = 1 << 6,   /* `check` runs it once all the files are read, on WsReleaseFile */
    WS_RULE_GATE_ONLY = 1 << 7,  /* it is about the project's settings, and stops no edit */
    WS_RULE_AFTER_WALK = 1 << 8, /* it runs last, when the code has been followed */
} WsRuleFlags;

typedef struct WsAudit WsAudit;

typedef struct {
    const char *id;
    WsSeverity severity;
    const char *summary;
    const char *explanation;
    const char *remedy;
    void (*run)(WsAudit *audit); /* NULL if a planner or the executor reports it */
    guint flags;                 /* WsRuleFlags */
} WsRule;

typedef struct {
    const WsRule *rule;
    WsSeverity severity;
    char *member;        /* NULL if it concerns the whole wheel */
    char *message;       /* does not name the member, so that repeats can be grouped */
    GPtrArray *details;  /* strings */
    GPtrArray *likewise; /* strings: the members of those that were merged into it; or NULL */
} WsFinding;

const char *ws_severity_name(WsSeverity severity);

/* The explanation, and what the flags mean for --ignore. */
char *ws_rule_explain(const WsRule *rule);

/* By one of the values of --ignore. `member` may be NULL. */
bool ws_rule_is_waived(const WsRule *rule, const GPtrArray *waivers, const char *member);

/* An array of WsFinding that owns them. */
GPtrArray *ws_findings_new(void);

WsFinding *ws_findings_add(GPtrArray *findings, const WsRule *rule, WsSeverity severity,
                           const char *member, const char *message);

/* Moves `more` into `findings`, and sorts them with the most severe first. */
void ws_findings_merge(GPtrArray *findings, GPtrArray *more);

/* Sets *error to a refusal, and is false. The error's domain is the rule's id. */
#define ws_refuse(error, rule, ...)                                                               \
    (g_set_error((error), g_quark_from_static_string((rule)->id), WS_ERROR_REFUSED, __VA_ARGS__), \
     false)

/* The layers below know no rules. If one of them has refused, this says under which. False. */
bool ws_label_refusal(GError **error, const WsRule *rule);
