/* A rule is one descriptor. `wheelseal rules` and docs/rules.md are made from it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    WS_SEVERITY_NOTE,    /* something could not be verified */
    WS_SEVERITY_WARNING, /* a likely mistake */
    WS_SEVERITY_ERROR,   /* it will fail somewhere that its tags promise, or is over a limit */
} WsSeverity;

typedef enum {
    WS_RULE_ON_RESEAL = 1 << 0,  /* `reseal` runs it too */
    WS_RULE_ON_RETAG = 1 << 1,   /* so does one that changes the tags */
    WS_RULE_OF_ARCHIVE = 1 << 2, /* needs a written wheel, which a dry run lacks */
    WS_RULE_INHERITED = 1 << 3,  /* the fault came with the input, so `repair` only warns */
} WsRuleFlags;

typedef struct WsAudit WsAudit;

typedef struct {
    const char *id;
    WsSeverity severity;
    const char *summary;
    const char *explanation;
    const char *remedy;
    void (*run)(WsAudit *audit);
    guint flags; /* WsRuleFlags */
} WsRule;

typedef struct {
    const WsRule *rule;
    WsSeverity severity;
    char *member;       /* NULL if it concerns the whole wheel */
    char *message;      /* does not name the member, so that repeats can be grouped */
    GPtrArray *details; /* strings */
} WsFinding;

const char *ws_severity_name(WsSeverity severity);
