/* A function while it is being followed; shared by function.c, step.c and summary.c. */
#pragma once

#include "binary/cpu/function.h"

/* What holds on all the paths to an address. */
typedef struct {
    WsRegisters registers;
    WsCpuFeatures used;
    bool is_guarded;  /* on any of them */
    bool is_unlikely; /* they are those of a failure, and yield to any other */
} WsState;

/* A function that is being followed. */
typedef struct {
    WsWalker *walker;
    const WsMapped *file;
    guint64 address, end;
    WsSummary summary;
    GHashTable *blocks; /* by address */
    GPtrArray *pending; /* Block, by falling address, so that paths mostly meet before they go on */
    bool has_guessed;
} WsFrame;

#define WS_STEPS_PER_RECORD 32 /* that is allocated */

static inline bool ws_walker_can_go_on(WsWalker *walker)
{
    walker->is_cut_short |= walker->memory->steps > WS_MAX_CODE_STEPS;
    return walker->memory->steps <= WS_MAX_CODE_STEPS;
}

/* step.c */
void ws_step_decode(WsWalker *walker, guint64 address, WsInstruction *instruction);
WsValue ws_step_evaluate(const WsFrame *frame, const WsRegisters *registers,
                         const WsOperand *operand);

/* Carries out the operation. Returns the flags that a branch would go by. */
WsValue ws_step_execute(const WsFrame *frame, WsState *state, const WsInstruction *instruction);

/* A value as an address, or 0 if it is unknown; and an argument of a call, with such bits. */
guint64 ws_step_address(const WsFrame *frame, WsValue value);
WsValue ws_step_argument(const WsFrame *frame, const WsState *state, guint index);

/* Where a call of this address leads: to itself, unless it is a stub. 0 if that is unknown. */
guint64 ws_step_pass_stub(WsWalker *walker, guint64 address);

/* Adds to the walker's mentions, if it collects them and this is an address. */
void ws_step_mention(const WsFrame *frame, WsValue value);

/* summary.c. Each notes one thing on a path: an instruction, a call, or its end. */
void ws_summary_use(WsFrame *frame, WsState *state, guint64 address, WsCpuFeatures features);
void ws_summary_take_witnesses(WsFrame *frame, const WsState *state, const WsSummary *callee);
void ws_summary_return(WsFrame *frame, const WsState *state, WsValue result);
void ws_ending_add(WsEnding *ending, WsCpuFeatures used, bool is_unlikely);

/* After the last path. */
void ws_summary_conclude(WsFrame *frame);
