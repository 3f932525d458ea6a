/* The steps that `shrink` can suggest for a wheel, and what each costs. */
#pragma once

#include "wheel/wheel.h"

typedef enum {
    WS_STEP_DEFLATE,
    WS_STEP_DEDUPE,
    WS_STEP_STRIP,
    WS_STEP_REMOVE,
    WS_STEP_COMPRESS,
    WS_STEP_PRUNE,
} WsStep;

typedef struct {
    WsStep step; /* of two offers for one step, the later goes further and replaces the other */
    GPtrArray *options; /* strings: "name=value", or a flag's name */
    char *cost;
    const char *safeguard; /* an option that lessens the cost, at the same size; or NULL */
} WsOffer;

#define WS_MOST_OFFERS 16

/* For a scanned wheel; the least harmful first. Without `cuda_arch`, the offers to prune give up
 * the minor versions, and then one generation of GPUs after another, from the oldest. */
GPtrArray *ws_shrink_offers(const WsWheel *wheel, const char *cuda_arch);
