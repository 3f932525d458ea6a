/* A plan is the list of operations that turn a wheel into another. Planners append to it and change
 * nothing; the executor carries it out; the report and the SBOM are derived from it. */
#pragma once

#include "base/content.h"
#include "binary/gpu/repack.h"
#include "binary/relink.h"
#include "check/table.h"
#include "wheel/wheel.h"

typedef enum {
    WS_OP_ADD,    /* `content` becomes `member`, in the place of any that has that name */
    WS_OP_REMOVE, /* `destination` may name a copy that stays */
    WS_OP_MOVE,   /* to `destination` */
    WS_OP_COPY,   /* the link `member` becomes a copy of the member `destination` */
    WS_OP_EDIT,   /* repack, strip and relink a binary; at most one for a member in a stage */
    WS_OP_SET,    /* `field` of `member`, which is WHEEL or METADATA, gets `value` */
    WS_OP_RENAME, /* the wheel gets `name`; WHEEL, .dist-info and .data follow */
    WS_OP_NOTE,   /* changes nothing: tells what was kept or left out, and why */
} WsOperationKind;

/* Where a bundled library came from, for the SBOM. */
typedef struct {
    char *path; /* the host's, without links; NULL if this is no bundled library */
    WsSha256 sha256;
    const WsWheel *donor;     /* the wheel that `path` leads into; or NULL */
    const WsMember *original; /* in that wheel */
    GPtrArray *aliases;       /* strings: wheelseal:alias */
    GPtrArray *unmatched;     /* strings: wheelseal:unmatched */
} WsProvenance;

/* It owns all that is not const. */
typedef struct {
    WsOperationKind kind;
    const char *verb; /* the action's `kind` in JSON, such as "bundle"; NULL if it is not shown */
    char *member;     /* as it is named when its turn comes; NULL if it concerns the whole wheel */
    char *source;     /* as the report shows it; or NULL */
    char *reason;     /* of an edit: the executor describes the relink here */
    char *brief;      /* those two for a short report; NULL or "" if they cannot be shortened */
    bool is_routine;  /* a short report leaves it out */

    char *destination;
    const char *field;
    char *value;
    WsWheelName *name;
    WsContent *content;
    WsBinary *binary;   /* of `content`, if it is a binary */
    bool is_executable; /* a move can only set the bit */
    bool is_placed;     /* as in WsMember */
    WsRelink *relink;   /* NULL for none. For WS_OP_EDIT, and for WS_OP_ADD of a binary */
    bool strips;        /* likewise; the executor skips a file that has nothing to strip */
    char *debug_path;   /* for WS_OP_EDIT: it is stripped, and its debug file goes here; or NULL */
    WsRepack *repack;   /* likewise, for its GPU code */
    WsProvenance provenance;

    bool has_effect; /* set by the executor */
} WsOperation;

typedef struct {
    GPtrArray *operations; /* WsOperation */
    GPtrArray *findings;   /* WsFinding: subject to --ignore and --strict like any other */
    guint executed;        /* how many of the operations have been carried out */
    GHashTable *reported;  /* private */
} WsPlan;

WsPlan *ws_plan_new(void);
void ws_plan_free(WsPlan *plan);

/* The caller fills in the rest. `verb` must be a literal, and `format` gives the reason or is
 * NULL. */
WsOperation *ws_plan_add(WsPlan *plan, WsOperationKind kind, const char *verb, const char *member,
                         const char *format, ...) G_GNUC_PRINTF(5, 6);
#define ws_plan_note(plan, verb, member, ...) \
    ws_plan_add(plan, WS_OP_NOTE, verb, member, __VA_ARGS__)

/* Takes both, which may be NULL. */
void ws_operation_set_bytes(WsOperation *operation, WsContent *content, WsBinary *binary);

/* Sets a field of WHEEL or METADATA. `field` must be a literal. */
void ws_plan_set_field(WsPlan *plan, const char *member, const char *field, const char *value);

/* The first reports at the rule's own severity. A repeat is left out. */
#define ws_plan_report(plan, rule, member, ...) \
    ws_plan_report_as(plan, rule, (rule)->severity, member, __VA_ARGS__)
void ws_plan_report_as(WsPlan *plan, const WsRule *rule, WsSeverity severity, const char *member,
                       const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Has any operation changed the wheel so far? */
bool ws_plan_has_effect(const WsPlan *plan);

/* Lends the operations that the report shows: notes, and those that had an effect. */
GPtrArray *ws_plan_actions(const WsPlan *plan);

/* What an action is listed under: "move" names the new place, and all other verbs the old. */
static inline const char *ws_action_member(const WsOperation *action)
{
    return action->destination && g_str_equal(action->verb, "move") ? action->destination
                                                                    : action->member;
}
