/* An instruction of either machine, in the little detail that it takes to follow addresses, flags
 * and calls. */
#pragma once

#include "binary/cpu/features.h"

#define WS_LONGEST_INSTRUCTION_BYTES 15

enum {
    WS_REGISTER_NONE, /* reads as an unknown value, and forgets what is written */
    WS_REGISTER_ZERO,
    WS_REGISTER_FLAGS,
    WS_REGISTER_FIRST, /* the general registers follow, by their numbers */
    WS_REGISTER_COUNT = WS_REGISTER_FIRST + 32,
};

#define WS_REGISTER(number) (WS_REGISTER_FIRST + (number))

/* The sum of a register and a constant, or what is in memory there. */
typedef struct {
    guint64 offset;
    guint8 base;
    guint8 memory_bytes; /* 0 unless it is in memory */
    bool is_indexed;     /* something unknown is added to the address */
} WsOperand;

typedef enum {
    WS_OPERATION_OTHER, /* on `a`, `b` and the registers in `reads` */
    WS_OPERATION_MOVE,
    WS_OPERATION_EXTEND_SIGN,
    WS_OPERATION_ADD,
    WS_OPERATION_SUBTRACT,
    WS_OPERATION_AND,
} WsOperation;

typedef enum {
    WS_FLOW_NEXT,
    WS_FLOW_BRANCH, /* on the flags or, if it has an operation, on the outcome of that */
    WS_FLOW_JUMP,
    WS_FLOW_CALL,
    WS_FLOW_RETURN,
    WS_FLOW_SYSTEM, /* the target is the number of the system call */
    WS_FLOW_TRAP,
    WS_FLOW_INVALID,
} WsFlow;

/* The outcome of a comparison. */
typedef enum {
    WS_FLAG_ZERO = 1 << 0,
    WS_FLAG_NEGATIVE = 1 << 1,
    WS_FLAG_BELOW = 1 << 2,
    WS_FLAG_LESS = 1 << 3,
    WS_FLAG_PRESUMED = 1 << 4, /* the others are only likely */
} WsFlag;

typedef struct {
    WsCpuFeatures features; /* that it needs */
    guint8 length;
    bool asks; /* it tells what the processor can do */

    WsOperation operation;
    guint8 width; /* of the operation, in bytes */
    bool sets_flags;
    WsOperand result, a, b;
    guint64 reads, clobbers; /* a bit for each register, besides those of the operands */

    WsFlow flow;
    WsOperand target;
    guint8 condition; /* WsFlag: it branches if any of them is set; 0 if that cannot be told */
    bool is_negated;
} WsInstruction;

/* `bytes` has WS_LONGEST_INSTRUCTION_BYTES, and was at `address`. */
typedef void WsDecodeFunc(const guint8 *bytes, guint64 address, WsInstruction *instruction);

typedef struct {
    WsDecodeFunc *decode;
    WsDecodeFunc *skim; /* need only find the features, the length and the flow */
    guint8 arguments[4], returned;
    guint64 preserved; /* the registers that a call leaves alone */
    guint exit_group;  /* the number of that system call */
} WsInstructionSet;

extern const WsInstructionSet ws_aarch64_instructions, ws_x86_64_instructions;

static inline const WsInstructionSet *ws_instruction_set(const WsCpuFamily *family)
{
    return family == &ws_cpu_aarch64 ? &ws_aarch64_instructions : &ws_x86_64_instructions;
}

/* aarch64_features.c. What it says of an unallocated encoding has no meaning. */
WsCpuFeatures ws_aarch64_features(guint32 word);
