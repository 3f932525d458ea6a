/* What the walk knows of registers, and how an instruction changes that. */
#pragma once

#include "binary/cpu/instruction.h"

typedef enum {
    WS_VALUE_UNKNOWN,
    WS_VALUE_KNOWN,
    WS_VALUE_INITIAL, /* that of a variable that was not seen to change; or it follows from one */
    WS_VALUE_ANSWER,  /* unknown, and it may tell what the processor can do */
} WsValueKind;

typedef struct {
    WsValueKind kind;
    guint64 bits;
} WsValue;

/* Stands for the result of a call of Python's API that went well: 0 as an int, and not NULL. */
#define WS_SUCCESS ((WsValue){WS_VALUE_KNOWN, WS_BIT(62)})

/* Zeroed, it knows nothing. Each mask has a bit for each register. */
typedef struct {
    guint64 known, initial, answers;
    guint64 bits[WS_REGISTER_COUNT];
} WsRegisters;

static inline bool ws_value_has_bits(WsValue value)
{
    return value.kind == WS_VALUE_KNOWN || value.kind == WS_VALUE_INITIAL;
}

static inline bool ws_value_is_success(WsValue value)
{
    return value.kind == WS_VALUE_KNOWN && value.bits == WS_SUCCESS.bits;
}

static inline WsValue ws_register_get(const WsRegisters *registers, guint number)
{
    if (number == WS_REGISTER_ZERO)
        return (WsValue){WS_VALUE_KNOWN, 0};
    if (!(registers->known & WS_BIT(number)))
        return (WsValue){registers->answers & WS_BIT(number) ? WS_VALUE_ANSWER : WS_VALUE_UNKNOWN};
    return (WsValue){registers->initial & WS_BIT(number) ? WS_VALUE_INITIAL : WS_VALUE_KNOWN,
                     registers->bits[number]};
}

static inline void ws_registers_forget(WsRegisters *registers, guint64 mask)
{
    registers->known &= ~mask;
    registers->initial &= ~mask;
    registers->answers &= ~mask;
}

static inline void ws_register_set(WsRegisters *registers, guint number, WsValue value)
{
    guint64 bit = number > WS_REGISTER_ZERO ? WS_BIT(number) : 0;
    ws_registers_forget(registers, bit);
    registers->known |= ws_value_has_bits(value) ? bit : 0;
    registers->initial |= value.kind == WS_VALUE_INITIAL ? bit : 0;
    registers->answers |= value.kind == WS_VALUE_ANSWER ? bit : 0;
    registers->bits[number] = value.bits;
}

/* Where two paths meet, only what holds on both is kept. The second says whether `into` changed. */
WsValue ws_values_join(WsValue a, WsValue b);
bool ws_registers_join(WsRegisters *into, const WsRegisters *from);

/* The result of the instruction's operation on these values, and its flags. */
WsValue ws_value_compute(const WsInstruction *instruction, const WsRegisters *registers, WsValue a,
                         WsValue b, WsValue *flags);
