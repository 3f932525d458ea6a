#include "binary/cpu/frame.h"

#define ASKING_LEVELS 3
#define ANSWER_BYTES 64 /* of a structure of flags */

typedef struct {
    guint64 address;
    bool is_pending;
    WsState state;
} Block;

static const WsSummary unknown_function = {.returns.exists = true};

static void ask(WsFrame *frame, WsState *state, guint levels)
{
    state->is_guarded |= levels > 0;
    frame->summary.asks = MAX(frame->summary.asks, levels);
}

static bool asks_processor(WsWalker *walker, WsImportRole role, WsValue argument)
{
    /* AT_HWCAP and its three successors. */
    const guint64 keys = WS_BIT(16) | WS_BIT(26) | WS_BIT(29) | WS_BIT(30);
    if (role == WS_IMPORT_READS_AUXV)
        return !ws_value_has_bits(argument) || (argument.bits < 64 && keys & WS_BIT(argument.bits));
    const char *path = (const char *)ws_memory_peek(walker->memory, argument.bits);
    return role == WS_IMPORT_ASKS ||
           strncmp(path, "/proc/cpuinfo", WS_LONGEST_INSTRUCTION_BYTES) == 0 ||
           strncmp(path, "/proc/self/auxv", WS_LONGEST_INSTRUCTION_BYTES) == 0;
}

/* A callee that asks, or runs behind a test, may leave an answer where its arguments point. */
static void store_answers(const WsFrame *frame, const WsState *state)
{
    for (guint i = 0; i < G_N_ELEMENTS(frame->walker->set->arguments); i++)
        ws_memory_store(frame->walker->memory, ws_step_argument(frame, state, i).bits, ANSWER_BYTES,
                        (WsValue){WS_VALUE_ANSWER});
}

/* Returns a summary of the call. */
static WsSummary call_import(WsFrame *frame, const WsState *state, WsImportRole role)
{
    WsWalker *walker = frame->walker;
    WsSummary summary = unknown_function;
    switch (role) {
    case WS_IMPORT_SUCCEEDS:
        summary.uses_python = true;
        break;
    case WS_IMPORT_FINDS_NOTHING:
        summary.result = (WsValue){WS_VALUE_KNOWN, 0};
        break;
    case WS_IMPORT_RAISES: /* after a test of the processor, that is a way out */
        summary.returns.is_unlikely = !state->is_guarded;
        break;
    case WS_IMPORT_FAILS: /* likewise, since what is thrown may be caught */
        return (WsSummary){.exits.exists = frame->summary.asks > 0 && state->is_guarded};
    case WS_IMPORT_EXITS:
        return (WsSummary){.exits.exists = true};
    case WS_IMPORT_OPENS:
    case WS_IMPORT_READS_AUXV:
    case WS_IMPORT_ASKS:
        if (asks_processor(walker, role, ws_step_argument(frame, state, 0)))
            summary.asks = ASKING_LEVELS + 1;
        break;
    case WS_IMPORT_CALLS_BACK:
        summary = *ws_walker_follow(walker, ws_step_argument(frame, state, 1).bits, false);
        summary.result = (WsValue){WS_VALUE_KNOWN, 0};
        break;
    default:
        walker->defines_module |= role == WS_IMPORT_DEFINES_MODULE;
    }
    return summary;
}

/* False if it does not return. */
static bool call(WsFrame *frame, WsState *state, guint64 target)
{
    WsWalker *walker = frame->walker;
    if (walker->seeks_main &&
        ws_memory_is_code(walker->memory, ws_step_argument(frame, state, 0).bits)) {
        walker->main = ws_step_argument(frame, state, 0).bits;
        walker->seeks_main = false;
        return false;
    }
    target = ws_step_pass_stub(walker, target);
    WsImportRole role;
    bool is_import = ws_address_is_import(target, &role);
    for (guint i = 0; walker->mentions && (!is_import || role == WS_IMPORT_DEFINES_MODULE) && i < 2;
         i++)
        ws_step_mention(frame, ws_step_argument(frame, state, i));
    walker->guarded_calls += state->is_guarded;
    WsSummary callee =
        is_import ? call_import(frame, state, role) : *ws_walker_follow(walker, target, false);
    walker->guarded_calls -= state->is_guarded;
    if (callee.asks > 0 || (frame->summary.asks > 0 && state->is_guarded))
        store_answers(frame, state);
    /* What can only throw or abort does not run in a load that goes well. */
    if (callee.witnesses && !callee.only_fails)
        ws_summary_take_witnesses(frame, state, &callee);
    if (callee.exits.exists)
        ws_ending_add(&frame->summary.exits, state->used | callee.exits.unavoidable,
                      state->is_unlikely || callee.exits.is_unlikely);
    state->used |= callee.returns.unavoidable;
    state->is_unlikely |= callee.returns.is_unlikely;
    ask(frame, state, MAX(callee.asks, 1) - 1);
    frame->summary.uses_python |= callee.uses_python;
    if ((target ? callee : frame->summary).uses_python && callee.result.kind == WS_VALUE_UNKNOWN)
        callee.result = WS_SUCCESS;
    ws_registers_forget(&state->registers, ~walker->set->preserved);
    ws_register_set(&state->registers, walker->set->returned, callee.result);
    return callee.returns.exists;
}

/* Says whether `into` changed. */
static bool join_states(WsState *into, const WsState *from)
{
    if (from->is_unlikely != into->is_unlikely) {
        *into = from->is_unlikely ? *into : *from;
        return !from->is_unlikely;
    }
    bool changes = ws_registers_join(&into->registers, &from->registers) ||
                   into->used & ~from->used || from->is_guarded > into->is_guarded;
    into->used &= from->used;
    into->is_guarded |= from->is_guarded;
    return changes;
}

static void go_to(WsFrame *frame, const WsState *state, guint64 address)
{
    WsWalker *walker = frame->walker;
    Block *block = g_hash_table_lookup(frame->blocks, GSIZE_TO_POINTER(address));
    if (!block && walker->live_blocks >= WS_MAX_CODE_BLOCKS) {
        walker->is_cut_short = true;
        ws_summary_return(frame, state, (WsValue){0});
        return;
    }
    if (block && (!join_states(&block->state, state) || block->is_pending))
        return;
    if (!block) {
        block = g_new(Block, 1);
        block->address = address;
        block->state = *state;
        g_hash_table_insert(frame->blocks, GSIZE_TO_POINTER(address), block);
        walker->live_blocks++;
    }
    guint place = frame->pending->len;
    while (place > 0 && ((const Block *)frame->pending->pdata[place - 1])->address < address)
        place--;
    walker->memory->steps += (frame->pending->len - place) / WS_STEPS_PER_RECORD;
    g_ptr_array_insert(frame->pending, (gint)place, block);
    block->is_pending = true;
}

/* A jump to another function is a call, and one to an unknown place may well return. */
static void jump(WsFrame *frame, WsState *state, guint64 target)
{
    const WsMemory *memory = frame->walker->memory;
    bool is_inside = target >= frame->address && target < frame->end;
    if (is_inside || (ws_memory_file(memory, target) == frame->file &&
                      !ws_memory_starts_function(memory, target) &&
                      ws_step_pass_stub(frame->walker, target) == target))
        go_to(frame, state, target);
    else if (call(frame, state, target))
        ws_summary_return(frame, state,
                          ws_register_get(&state->registers, frame->walker->set->returned));
}

static void branch(WsFrame *frame, WsState *state, const WsInstruction *instruction, WsValue flags,
                   guint64 next)
{
    /* An int of Python's is not negative, but may well be 1. */
    bool is_open =
        flags.bits & WS_FLAG_PRESUMED && flags.bits & instruction->condition & WS_FLAG_ZERO;
    bool is_decided = ws_value_has_bits(flags) && instruction->condition && !is_open;
    bool is_taken = (bool)(flags.bits & instruction->condition) != instruction->is_negated;
    frame->has_guessed |= flags.kind == WS_VALUE_INITIAL;
    state->is_guarded |= flags.kind == WS_VALUE_ANSWER;
    go_to(frame, state, is_taken ? instruction->target.offset : next);
    state->is_unlikely |= is_decided;
    if (!is_decided || flags.bits & WS_FLAG_PRESUMED)
        go_to(frame, state, is_taken ? next : instruction->target.offset);
}

/* Says whether the block goes on, at `next`. */
static bool change_flow(WsFrame *frame, WsState *state, const WsInstruction *instruction,
                        WsValue flags, guint64 next)
{
    const WsInstructionSet *set = frame->walker->set;
    guint64 target =
        ws_step_address(frame, ws_step_evaluate(frame, &state->registers, &instruction->target));
    switch (instruction->flow) {
    case WS_FLOW_CALL:
        return call(frame, state, target);
    case WS_FLOW_SYSTEM:
        ws_registers_forget(&state->registers, WS_BIT(set->returned));
        if (target == set->exit_group)
            ws_ending_add(&frame->summary.exits, state->used, state->is_unlikely);
        return target != set->exit_group;
    case WS_FLOW_BRANCH:
        branch(frame, state, instruction, flags, next);
        return false;
    case WS_FLOW_JUMP:
        jump(frame, state, target);
        return false;
    case WS_FLOW_RETURN:
        ws_summary_return(frame, state, ws_register_get(&state->registers, set->returned));
        return false;
    case WS_FLOW_INVALID: /* perhaps only to the decoder */
        ws_summary_return(frame, state, (WsValue){0});
        return false;
    default:
        return false;
    }
}

/* Up to the next branch. To run into the next function means that a call did not return. */
static void run_block(WsFrame *frame, guint64 address, WsState state)
{
    WsWalker *walker = frame->walker;
    bool is_inside = address >= frame->address && address < frame->end;
    guint64 end = is_inside ? frame->end : ws_memory_code_end(walker->memory, address);
    while (address < end && ws_walker_can_go_on(walker)) {
        WsInstruction instruction;
        ws_step_decode(walker, address, &instruction);
        if (instruction.features)
            ws_summary_use(frame, &state, address, instruction.features);
        if (instruction.asks)
            ask(frame, &state, ASKING_LEVELS);
        WsValue flags = ws_step_execute(frame, &state, &instruction);
        address += instruction.length;
        if (instruction.flow != WS_FLOW_NEXT &&
            !change_flow(frame, &state, &instruction, flags, address))
            return;
    }
}

const WsSummary *ws_walker_follow(WsWalker *walker, guint64 address, bool has_asked)
{
    WsSummary *summary = g_hash_table_lookup(walker->summaries, GSIZE_TO_POINTER(address));
    if (summary || !ws_memory_is_code(walker->memory, address) ||
        walker->depth >= walker->deepest || !ws_walker_can_go_on(walker))
        return summary ? summary : &unknown_function;
    summary = g_memdup2(&unknown_function, sizeof *summary); /* for a call of itself */
    g_hash_table_insert(walker->summaries, GSIZE_TO_POINTER(address), summary);
    walker->memory->steps += WS_STEPS_PER_RECORD;

    g_autoptr(GHashTable) blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    WsFrame frame = {walker,           ws_memory_file(walker->memory, address),
                     address,          ws_memory_code_end(walker->memory, address),
                     .blocks = blocks, .pending = pending};
    walker->depth++;
    run_block(&frame, address, (WsState){.is_guarded = has_asked});
    while (pending->len > 0) {
        Block *block = g_ptr_array_steal_index(pending, pending->len - 1);
        block->is_pending = false;
        run_block(&frame, block->address, block->state);
    }
    walker->depth--;
    walker->live_blocks -= g_hash_table_size(blocks);
    ws_summary_conclude(&frame);
    *summary = frame.summary;
    return summary;
}

static void free_summary(void *pointer)
{
    WsSummary *summary = pointer;
    g_clear_pointer(&summary->witnesses, g_ptr_array_unref);
    g_free(summary);
}

WsWalker *ws_walker_new(const WsCpuFamily *family, WsMemory *memory)
{
    WsWalker *walker = g_new(WsWalker, 1);
    *walker = (WsWalker){ws_instruction_set(family), memory,
                         g_hash_table_new_full(NULL, NULL, NULL, free_summary),
                         g_ptr_array_new_with_free_func(g_free), g_hash_table_new(NULL, NULL)};
    return walker;
}

void ws_walker_free(WsWalker *walker)
{
    g_hash_table_unref(walker->summaries);
    g_ptr_array_unref(walker->witnesses);
    g_hash_table_unref(walker->targets);
    g_free(walker);
}
