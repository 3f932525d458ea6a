/* What `repair` and `reseal` did to a wheel, or would do in a dry run. */
#pragma once

#include "check/table.h"

typedef struct {
    const char *kind; /* a verb, which scripts may depend on: "bundle", "drop", "retag" */
    char *member;     /* NULL if it concerns the whole wheel */
    char *source;     /* the file that the member was taken from, or NULL */
    char *message;    /* follows the kind and the member in a line of text; may be empty */
} WsAction;

typedef struct {
    GPtrArray *actions;  /* WsAction */
    GPtrArray *findings; /* WsFinding */
} WsJournal;

WsJournal *ws_journal_new(void);
void ws_journal_free(WsJournal *journal);

/* `kind` must be a literal. */
WsAction *ws_journal_add(WsJournal *journal, const char *kind, const char *member,
                         const char *format, ...) G_GNUC_PRINTF(4, 5);
void ws_journal_warn(WsJournal *journal, const WsRule *rule, const char *member, const char *format,
                     ...) G_GNUC_PRINTF(4, 5);
