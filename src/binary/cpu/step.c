/* Carries out one instruction on what is known. */
#include "binary/cpu/frame.h"

#define MENTIONING_LEVELS 3
#define LONGEST_STUB 5 /* in instructions; so for the next */
#define LONGEST_PRELUDE 24

void ws_step_decode(WsWalker *walker, guint64 address, WsInstruction *instruction)
{
    walker->memory->steps++;
    walker->set->decode(ws_memory_peek(walker->memory, address), address, instruction);
}

guint64 ws_step_address(const WsFrame *frame, WsValue value)
{
    bool is_known = ws_value_has_bits(value) && !ws_value_is_success(value);
    return is_known ? ws_address_from(frame->file, value.bits) : 0;
}

static WsValue add_offset(const WsRegisters *registers, const WsOperand *operand)
{
    WsValue value = ws_register_get(registers, operand->base);
    if (ws_value_is_success(value) && (operand->offset || operand->memory_bytes))
        return (WsValue){0};
    value.bits += operand->offset;
    return operand->is_indexed && ws_value_has_bits(value) ? (WsValue){0} : value;
}

WsValue ws_step_evaluate(const WsFrame *frame, const WsRegisters *registers,
                         const WsOperand *operand)
{
    if (!operand->memory_bytes && !operand->offset && !operand->is_indexed)
        return ws_register_get(registers, operand->base);
    WsValue value = add_offset(registers, operand);
    if (operand->memory_bytes && ws_value_has_bits(value))
        value = ws_memory_load(frame->walker->memory, ws_address_from(frame->file, value.bits),
                               operand->memory_bytes);
    bool is_object = operand->memory_bytes == 8 && frame->summary.uses_python;
    return is_object && value.kind == WS_VALUE_UNKNOWN ? WS_SUCCESS : value;
}

void ws_step_mention(const WsFrame *frame, WsValue value)
{
    GArray *mentions = frame->walker->mentions;
    if (mentions && frame->walker->depth <= MENTIONING_LEVELS && ws_value_has_bits(value) &&
        ws_memory_file(frame->walker->memory, value.bits) &&
        mentions->len < WS_MAX_BINARY_LIST_ITEMS)
        g_array_append_val(mentions, value.bits);
}

static void store(const WsFrame *frame, WsState *state, const WsOperand *place, WsValue value)
{
    WsValue address = add_offset(&state->registers, place);
    /* A flag of unknown origin may be an answer too. */
    bool is_answer = state->is_guarded || frame->walker->guarded_calls > 0 ||
                     (place->memory_bytes == 1 && !ws_value_has_bits(value));
    if (ws_value_has_bits(address))
        ws_memory_store(frame->walker->memory, ws_address_from(frame->file, address.bits),
                        place->memory_bytes, is_answer ? (WsValue){WS_VALUE_ANSWER} : value);
    else /* it may come back from there */
        state->is_guarded |= value.kind == WS_VALUE_ANSWER;
}

static bool is_empty_string(WsValue value)
{
    WsImportRole role;
    return value.kind == WS_VALUE_KNOWN && ws_address_is_import(value.bits, &role) &&
           role == WS_IMPORT_EMPTY_STRING;
}

WsValue ws_step_execute(const WsFrame *frame, WsState *state, const WsInstruction *instruction)
{
    WsRegisters *registers = &state->registers;
    if (instruction->flow != WS_FLOW_NEXT && instruction->operation == WS_OPERATION_OTHER)
        return ws_register_get(registers, WS_REGISTER_FLAGS);
    WsValue a = ws_step_evaluate(frame, registers, &instruction->a);
    WsValue b = ws_step_evaluate(frame, registers, &instruction->b);
    WsValue flags;
    WsValue result = ws_value_compute(instruction, registers, a, b, &flags);
    if (instruction->operation == WS_OPERATION_SUBTRACT && flags.kind == WS_VALUE_UNKNOWN &&
        (is_empty_string(a) || is_empty_string(b)))
        flags = (WsValue){WS_VALUE_KNOWN, WS_FLAG_PRESUMED};
    if (instruction->result.memory_bytes) {
        ws_step_mention(frame, state->is_guarded ? (WsValue){0} : a);
        ws_step_mention(frame, state->is_guarded ? (WsValue){0} : b);
        store(frame, state, &instruction->result, result);
    }
    ws_registers_forget(registers, instruction->clobbers);
    if (!instruction->result.memory_bytes)
        ws_register_set(registers, instruction->result.base, result);
    if (instruction->sets_flags)
        ws_register_set(registers, WS_REGISTER_FLAGS, flags);
    return flags;
}

/* Runs the instructions from `address` up to the first change of flow, if one comes soon. */
static bool run_prelude(WsWalker *walker, guint64 address, guint most, bool may_store,
                        WsState *state, WsInstruction *last)
{
    WsFrame frame = {walker, ws_memory_file(walker->memory, address)};
    for (guint i = 0; i < most && ws_memory_is_code(walker->memory, address); i++) {
        ws_step_decode(walker, address, last);
        if (last->flow != WS_FLOW_NEXT)
            return true;
        if (last->features || last->asks || (!may_store && last->result.memory_bytes))
            break;
        ws_step_execute(&frame, state, last);
        address += last->length;
    }
    return false;
}

/* A stub of the linker's only jumps on, and leaves the arguments alone. */
static guint64 read_stub(WsWalker *walker, guint64 address)
{
    WsState state = {0};
    WsInstruction last;
    guint64 arguments = WS_BIT(walker->set->arguments[0]) | WS_BIT(walker->set->arguments[1]);
    if (!run_prelude(walker, address, LONGEST_STUB, false, &state, &last) ||
        last.flow != WS_FLOW_JUMP ||
        (last.target.base == WS_REGISTER_ZERO && !last.target.memory_bytes) ||
        state.registers.known & arguments)
        return address;
    WsFrame frame = {walker, ws_memory_file(walker->memory, address)};
    WsValue target = ws_step_evaluate(&frame, &state.registers, &last.target);
    return ws_step_address(&frame, target);
}

guint64 ws_step_pass_stub(WsWalker *walker, guint64 address)
{
    void *target = NULL;
    if (!g_hash_table_lookup_extended(walker->targets, GSIZE_TO_POINTER(address), NULL, &target)) {
        target = GSIZE_TO_POINTER(read_stub(walker, address));
        g_hash_table_insert(walker->targets, GSIZE_TO_POINTER(address), target);
        walker->memory->steps += WS_STEPS_PER_RECORD;
    }
    return GPOINTER_TO_SIZE(target);
}

WsValue ws_step_argument(const WsFrame *frame, const WsState *state, guint index)
{
    WsValue value = ws_register_get(&state->registers, frame->walker->set->arguments[index]);
    return (WsValue){value.kind, ws_step_address(frame, value)};
}

guint64 ws_walker_find_handover(WsWalker *walker, guint64 address)
{
    WsState state = {0};
    WsInstruction last;
    if (!run_prelude(walker, address, LONGEST_PRELUDE, true, &state, &last) ||
        last.flow == WS_FLOW_BRANCH)
        return 0;
    for (guint i = WS_REGISTER_FIRST; i < WS_REGISTER_COUNT; i++)
        if (state.registers.known & WS_BIT(i) &&
            ws_memory_starts_function(walker->memory, state.registers.bits[i]))
            return state.registers.bits[i];
    return 0;
}
