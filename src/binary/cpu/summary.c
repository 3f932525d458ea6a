/* Sums a function up: how its paths end, and by which calls it comes to each extension. */
#include "binary/cpu/frame.h"

static void add_witness(WsFrame *frame, WsWitness witness)
{
    GPtrArray **witnesses = &frame->summary.witnesses;
    if (witness.is_guarded && !witness.is_certain)
        return;
    *witnesses = *witnesses ? *witnesses : g_ptr_array_new();
    frame->walker->memory->steps += (*witnesses)->len / 8;
    WS_EACH (const WsWitness, known, *witnesses)
        if (known->extension == witness.extension && known->is_guarded <= witness.is_guarded &&
            known->is_certain >= witness.is_certain &&
            known->instruction >> WS_FILE_SHIFT == witness.instruction >> WS_FILE_SHIFT)
            return;
    frame->walker->memory->steps += WS_STEPS_PER_RECORD;
    WsWitness *kept = g_memdup2(&witness, sizeof witness);
    g_ptr_array_add(frame->walker->witnesses, kept);
    g_ptr_array_add(*witnesses, kept);
}

void ws_summary_use(WsFrame *frame, WsState *state, guint64 address, WsCpuFeatures features)
{
    state->used |= features;
    for (; features; features &= features - 1)
        add_witness(frame, (WsWitness){(guint)__builtin_ctzll(features), frame->address, address,
                                       NULL, state->is_guarded, true});
}

void ws_ending_add(WsEnding *ending, WsCpuFeatures used, bool is_unlikely)
{
    if (!ending->exists || is_unlikely < ending->is_unlikely)
        *ending = (WsEnding){true, is_unlikely, used};
    else if (is_unlikely == ending->is_unlikely)
        ending->unavoidable &= used;
}

void ws_summary_return(WsFrame *frame, const WsState *state, WsValue result)
{
    WsSummary *summary = &frame->summary;
    if (state->is_guarded && (summary->asks || ws_value_has_bits(result)))
        result = (WsValue){WS_VALUE_ANSWER};
    if (!summary->returns.exists || state->is_unlikely < summary->returns.is_unlikely)
        summary->result = result;
    else if (state->is_unlikely == summary->returns.is_unlikely)
        summary->result = ws_values_join(summary->result, result);
    ws_ending_add(&summary->returns, state->used, state->is_unlikely);
}

/* A variable that is still 0 may be a flag that was set out of sight. */
static bool may_be_answer(WsValue value)
{
    return value.kind == WS_VALUE_ANSWER || (value.kind == WS_VALUE_INITIAL && value.bits == 0);
}

void ws_summary_take_witnesses(WsFrame *frame, const WsState *state, const WsSummary *callee)
{
    bool is_guarded = state->is_guarded;
    for (guint i = 0; i < G_N_ELEMENTS(frame->walker->set->arguments); i++)
        is_guarded |= may_be_answer(ws_step_argument(frame, state, i));
    WS_EACH (const WsWitness, inner, callee->witnesses)
        add_witness(frame, (WsWitness){inner->extension, frame->address, inner->instruction, inner,
                                       is_guarded || inner->is_guarded, inner->is_certain});
}

void ws_summary_conclude(WsFrame *frame)
{
    WsSummary *summary = &frame->summary;
    summary->only_fails = !summary->returns.exists && !summary->exits.exists;
    /* Then a guess may be wrong, or there are paths that were not followed. */
    if ((frame->has_guessed && summary->only_fails) || !ws_walker_can_go_on(frame->walker)) {
        ws_ending_add(&summary->returns, 0, false);
        summary->result = (WsValue){0};
    }
    WsEnding either = summary->exits;
    if (summary->returns.exists)
        ws_ending_add(&either, summary->returns.unavoidable, summary->returns.is_unlikely);
    WS_EACH (WsWitness, witness, summary->witnesses)
        witness->is_certain &=
            !either.is_unlikely && either.unavoidable & WS_BIT(witness->extension);
}
