/* What one command made of one wheel. It outlives the wheel, and every report is made from it. */
#pragma once

#include "change/plan.h"
#include "check/rule.h"

#include <jansson.h>

typedef enum {
    WS_REPAIR = 1 << 0,
    WS_CHECK = 1 << 1,
    WS_RESEAL = 1 << 2,
    WS_SHOW = 1 << 3,
    WS_DIFF = 1 << 4,
    WS_RULES = 1 << 5,
    WS_SHRINK = 1 << 6,
    WS_WRITERS = WS_REPAIR | WS_RESEAL | WS_SHRINK,
    WS_EVERY_COMMAND = (1 << 7) - 1,
} WsCommand;

typedef enum {
    WS_STATUS_PASSED,
    WS_STATUS_FAILED, /* an error finding, a refusal, or for `diff` a difference */
    WS_STATUS_NOT_RUN,
} WsStatus;

typedef struct {
    char *path;
    char *old_path; /* for `diff`, where `path` is the new wheel; else NULL */
    char *recipe;   /* the file that gave some of the settings; or NULL */
    char *output;   /* NULL unless a wheel was written; so for the next */
    char *sha256;
    char *planned_output; /* in a dry run; else NULL */
    GError *error;        /* why it could not be processed, without `path` in front; or NULL */
    GPtrArray *findings;  /* WsFinding, most severe first */
    guint waived;
    bool has_unexamined_binaries; /* it is for none of Linux, macOS and Windows */
    bool is_passed_over;          /* a signature or an attestation among the files of `check` */
    WsPlan *plan;
    json_t *facts;                   /* an object from `show` or `diff`; else NULL */
    bool differs;                    /* in a member's name, bytes or mode */
    json_t *estimates;               /* an object from `shrink` without a step; else NULL */
    guint64 input_size, output_size; /* from `shrink` with one; else 0 */
} WsResult;

WsResult *ws_result_new(const char *path);
void ws_result_free(WsResult *result);

guint ws_result_count(const WsResult *result, WsSeverity severity);
WsStatus ws_result_status(const WsResult *result);

/* Must the report say that its binaries were not examined? Of a pure wheel, it need not. */
bool ws_result_is_unexamined(const WsResult *result);

/* The highest. */
WsStatus ws_results_status(const GPtrArray *results);

/* "2 errors, 1 note, 3 waived"; empty if there is nothing to count. */
char *ws_result_counts(const WsResult *result);
