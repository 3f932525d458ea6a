#include "binary/cpu/value.h"

WsValue ws_values_join(WsValue a, WsValue b)
{
    WsValueKind kind = MAX(a.kind, b.kind);
    bool agree = ws_value_has_bits(a) && ws_value_has_bits(b) && a.bits == b.bits;
    return agree ? (WsValue){kind, a.bits}
                 : (WsValue){kind >= WS_VALUE_INITIAL ? WS_VALUE_ANSWER : WS_VALUE_UNKNOWN};
}

bool ws_registers_join(WsRegisters *into, const WsRegisters *from)
{
    guint64 known = into->known & from->known;
    for (guint64 rest = known; rest; rest &= rest - 1)
        if (into->bits[__builtin_ctzll(rest)] != from->bits[__builtin_ctzll(rest)])
            known ^= rest & -rest;
    guint64 answers = into->answers | from->answers;
    bool changes = known != into->known || answers != into->answers;
    into->known = known;
    into->initial = (into->initial | from->initial) & known;
    into->answers = answers;
    return changes;
}

/* A variable may be a flag for an extension, and its initial value then says no. Where that value
 * is lost in a computation, the result must still count as a test of the processor. */
static WsValue blur(const WsInstruction *instruction, const WsRegisters *registers, WsValue a,
                    WsValue b)
{
    bool is_sum = instruction->operation == WS_OPERATION_ADD ||
                  instruction->operation == WS_OPERATION_SUBTRACT;
    bool tells = MAX(a.kind, b.kind) >= (is_sum ? WS_VALUE_ANSWER : WS_VALUE_INITIAL) ||
                 instruction->reads & (registers->initial | registers->answers);
    return (WsValue){tells ? WS_VALUE_ANSWER : WS_VALUE_UNKNOWN};
}

static guint64 flags_of(WsOperation operation, guint64 x, guint64 y, guint64 sign)
{
    bool subtracts = operation == WS_OPERATION_SUBTRACT;
    guint64 bits = subtracts ? x - y : x & y;
    bool is_less = subtracts ? (x ^ sign) < (y ^ sign) : bits & sign;
    return (bits == 0 ? WS_FLAG_ZERO : 0U) | (bits & sign ? WS_FLAG_NEGATIVE : 0U) |
           (subtracts && x < y ? WS_FLAG_BELOW : 0U) | (is_less ? WS_FLAG_LESS : 0U);
}

/* A success is only known not to be NULL, negative or -1. */
static WsValue presume(WsOperation operation, guint64 x, guint64 y, guint64 mask)
{
    bool tests = operation == WS_OPERATION_SUBTRACT ? y == 0 || y == mask
                                                    : operation == WS_OPERATION_AND && y == x;
    bool is_zero = x == 0 && y == 0;
    return tests ? (WsValue){WS_VALUE_KNOWN, WS_FLAG_PRESUMED | (is_zero ? WS_FLAG_ZERO : 0U)}
                 : (WsValue){0};
}

WsValue ws_value_compute(const WsInstruction *instruction, const WsRegisters *registers, WsValue a,
                         WsValue b, WsValue *flags)
{
    WsOperation operation = instruction->operation;
    guint bytes = operation == WS_OPERATION_EXTEND_SIGN && instruction->a.memory_bytes
                      ? instruction->a.memory_bytes
                      : instruction->width;
    guint64 sign = WS_BIT(8 * CLAMP(bytes, 1, 8) - 1);
    guint64 mask = sign | (sign - 1);
    guint64 x = a.bits & mask;
    guint64 y = b.bits & mask;
    bool are_known = ws_value_has_bits(a) && ws_value_has_bits(b);
    *flags = (WsValue){0};
    if (operation == WS_OPERATION_MOVE || (operation == WS_OPERATION_EXTEND_SIGN && x < sign))
        return ws_value_is_success(a) ? a : (WsValue){a.kind, x};
    if (are_known && (ws_value_is_success(a) || ws_value_is_success(b))) {
        *flags = ws_value_is_success(a) ? presume(operation, x, y, mask) : *flags;
        return (WsValue){0};
    }
    if (operation < WS_OPERATION_ADD || !are_known)
        return *flags = blur(instruction, registers, a, b);

    WsValueKind kind = MAX(a.kind, b.kind);
    if (operation != WS_OPERATION_ADD)
        *flags = (WsValue){kind, flags_of(operation, x, y, sign)};
    guint64 bits = operation == WS_OPERATION_SUBTRACT ? x - y
                   : operation == WS_OPERATION_ADD    ? x + y
                                                      : x & y;
    return (WsValue){kind, bits & mask};
}
