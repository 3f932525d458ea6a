/* Decodes A64, by the groups of the "A64 instruction set encoding" in Arm's reference manual. */
#include "binary/cpu/instruction.h"

#define FIELD(low, count) (word >> (low) & ((1U << (count)) - 1))
#define MATCHES(mask, value) ((word & (mask)) == (value))
#define RD FIELD(0, 5)
#define RN FIELD(5, 5)
#define RM FIELD(16, 5)
#define FLAGS WS_BIT(WS_REGISTER_FLAGS)

static guint64 extend_sign(guint64 value, guint bits)
{
    return (value ^ WS_BIT(bits - 1)) - WS_BIT(bits - 1);
}

static WsOperand constant(guint64 value)
{
    return (WsOperand){value, WS_REGISTER_ZERO};
}

static WsOperand register_or_zero(guint number)
{
    return (WsOperand){.base = number == 31 ? WS_REGISTER_ZERO : (guint8)WS_REGISTER(number)};
}

/* The stack is not followed, so its pointer is as good as no register. */
static WsOperand register_or_none(guint number)
{
    return (WsOperand){.base = number == 31 ? WS_REGISTER_NONE : (guint8)WS_REGISTER(number)};
}

static guint64 bit_of(guint number)
{
    return WS_BIT(WS_REGISTER(number));
}

static void compute(WsInstruction *out, WsOperation operation, WsOperand a, WsOperand b)
{
    out->operation = operation;
    out->a = a;
    out->b = b;
}

/* A run of ones, rotated within an element, which is repeated. */
static guint64 decode_bit_mask(guint32 word)
{
    guint size = 1U << (g_bit_storage(FIELD(22, 1) << 6 | (~FIELD(10, 6) & 63) | 1) - 1);
    guint64 ones = G_MAXUINT64 >> (63 - (FIELD(10, 6) & (size - 1)));
    for (guint filled = size; filled < 64; filled *= 2)
        ones |= ones << filled;
    guint rotation = FIELD(16, 6);
    return rotation ? ones >> rotation | ones << (64 - rotation) : ones;
}

static void decode_immediate(guint32 word, guint64 address, WsInstruction *out)
{
    out->result = register_or_none(RD);
    out->a = register_or_zero(RN);
    if (FIELD(24, 2) == 0) { /* ADR, ADRP */
        guint64 offset = extend_sign(FIELD(5, 19) << 2 | FIELD(29, 2), 21);
        out->operation = WS_OPERATION_MOVE;
        out->a = constant(FIELD(31, 1) ? (address >> 12 << 12) + (offset << 12) : address + offset);
        out->width = 8;
    } else if (FIELD(23, 3) == 2) { /* ADD, SUB, CMN, CMP */
        guint64 amount = (guint64)FIELD(10, 12) << 12 * FIELD(22, 1);
        compute(out, WS_OPERATION_SUBTRACT, register_or_none(RN),
                constant(FIELD(30, 1) ? amount : -amount));
        out->sets_flags = FIELD(29, 1);
    } else if (FIELD(23, 3) == 4 && FIELD(29, 1) == FIELD(30, 1)) { /* AND, TST */
        compute(out, WS_OPERATION_AND, out->a, constant(decode_bit_mask(word)));
        out->sets_flags = FIELD(29, 1);
    } else if (FIELD(23, 3) == 5) { /* MOVN, MOVZ, MOVK */
        guint64 value = (guint64)FIELD(5, 16) << 16 * FIELD(21, 2);
        out->operation = FIELD(29, 1) ? WS_OPERATION_OTHER : WS_OPERATION_MOVE;
        out->a = constant(FIELD(30, 1) ? value : ~value);
    }
}

static void decode_registers(guint32 word, WsInstruction *out)
{
    out->result = register_or_none(RD);
    compute(out, WS_OPERATION_OTHER, register_or_zero(RN), register_or_zero(RM));
    out->sets_flags = FIELD(24, 5) == 0x0a ? FIELD(29, 2) == 3 : FIELD(29, 1);
    if (MATCHES(0x7f20ffe0, 0x2a0003e0)) /* MOV */
        compute(out, WS_OPERATION_MOVE, out->b, out->a);
    else if (MATCHES(0x1f20fc00, 0x0a000000) && FIELD(29, 1) == FIELD(30, 1))
        out->operation = WS_OPERATION_AND;
    else if (MATCHES(0x1f20fc00, 0x0b000000))
        out->operation = FIELD(30, 1) ? WS_OPERATION_SUBTRACT : WS_OPERATION_ADD;
    else if (MATCHES(0x1fe00000, 0x1a400000)) /* CCMP */
        out->result = (WsOperand){0};
    if (MATCHES(0x1f000000, 0x1a000000) && FIELD(21, 3) != 6) /* those, CSEL and ADC */
        out->reads = FLAGS;
}

static void transfer(guint32 word, bool is_load, WsOperand memory, WsInstruction *out)
{
    bool is_vector = FIELD(26, 1);
    out->operation = WS_OPERATION_MOVE;
    out->width = 8;
    out->a = is_load ? memory : is_vector ? (WsOperand){0} : register_or_zero(RD);
    out->result = !is_load ? memory : is_vector ? (WsOperand){0} : register_or_none(RD);
}

static void decode_single(guint32 word, WsInstruction *out)
{
    bool is_vector = FIELD(26, 1);
    guint scale = is_vector && FIELD(23, 1) ? 4 : FIELD(30, 2);
    WsOperand memory = register_or_none(RN);
    memory.memory_bytes = (guint8)(1U << scale);
    if (FIELD(24, 1)) {
        memory.offset = FIELD(10, 12) << scale;
    } else if (FIELD(21, 1) && FIELD(10, 2) != 2) { /* atomics, LDAPR, LDRAA */
        out->clobbers = bit_of(RD);
        return;
    } else if (FIELD(21, 1)) {
        memory.is_indexed = true;
    } else {
        memory.offset = FIELD(10, 2) == 1 ? 0 : extend_sign(FIELD(12, 9), 9);
        out->clobbers = FIELD(10, 1) ? bit_of(RN) : 0;
    }
    if (!is_vector && FIELD(30, 2) == 3 && FIELD(23, 1)) /* PRFM */
        return;
    transfer(word, is_vector ? FIELD(22, 1) : FIELD(22, 2), memory, out);
    if (!is_vector && FIELD(23, 1))
        out->operation = WS_OPERATION_EXTEND_SIGN;
}

static void decode_pair(guint32 word, WsInstruction *out)
{
    guint scale = 2 + (FIELD(26, 1) ? FIELD(30, 2) : FIELD(31, 1));
    WsOperand memory = register_or_none(RN);
    memory.offset = FIELD(23, 2) == 1 ? 0 : extend_sign(FIELD(15, 7), 7) << scale;
    memory.memory_bytes = (guint8)((FIELD(22, 1) ? 1U : 2U) << scale);
    transfer(word, FIELD(22, 1), memory, out);
    out->clobbers = FIELD(23, 1) ? bit_of(RN) : 0;
    if (!FIELD(26, 1) && FIELD(22, 1))
        out->clobbers |= bit_of(FIELD(10, 5));
    else if (!FIELD(26, 1))
        out->b = register_or_zero(FIELD(10, 5));
}

static void decode_memory(guint32 word, WsInstruction *out)
{
    if (FIELD(28, 2) == 3) {
        decode_single(word, out);
    } else if (FIELD(28, 2) == 2) {
        decode_pair(word, out);
    } else if (MATCHES(0x3fa00000, 0x08800000)) { /* LDAR, STLR */
        WsOperand memory = register_or_none(RN);
        memory.memory_bytes = (guint8)(1U << FIELD(30, 2));
        transfer(word, FIELD(22, 1), memory, out);
    } else if (!FIELD(26, 1)) { /* literals and exclusives */
        out->clobbers = bit_of(RD) | (FIELD(28, 1) ? 0 : bit_of(RM) | bit_of(FIELD(10, 5)));
    } else if (!FIELD(28, 1) && FIELD(23, 1)) { /* structures, with a write-back */
        out->clobbers = bit_of(RN);
    }
}

static void branch(guint64 target, guint condition, bool is_negated, WsInstruction *out)
{
    out->flow = WS_FLOW_BRANCH;
    out->target = constant(target);
    out->condition = (guint8)condition;
    out->is_negated = is_negated;
}

static void decode_control(guint32 word, guint64 address, WsInstruction *out)
{
    /* EQ, LO, MI, VS, LS, LT and LE. Of all but the first two kinds, the odd code is the test. */
    static const guint8 conditions[] = {WS_FLAG_ZERO,
                                        WS_FLAG_BELOW,
                                        WS_FLAG_NEGATIVE,
                                        0,
                                        WS_FLAG_BELOW | WS_FLAG_ZERO,
                                        WS_FLAG_LESS,
                                        WS_FLAG_LESS | WS_FLAG_ZERO,
                                        0};
    guint64 near = address + (extend_sign(FIELD(5, 19), 19) << 2);
    if (FIELD(26, 5) == 0x05) { /* B, BL */
        out->flow = FIELD(31, 1) ? WS_FLOW_CALL : WS_FLOW_JUMP;
        out->target = constant(address + (extend_sign(FIELD(0, 26), 26) << 2));
    } else if (FIELD(25, 6) == 0x1a) { /* CBZ, CBNZ */
        compute(out, WS_OPERATION_SUBTRACT, register_or_zero(RD), constant(0));
        branch(near, WS_FLAG_ZERO, FIELD(24, 1), out);
    } else if (FIELD(25, 6) == 0x1b) { /* TBZ, TBNZ */
        bool is_sign = FIELD(19, 5) == 31;
        compute(out, is_sign ? WS_OPERATION_SUBTRACT : WS_OPERATION_AND, register_or_zero(RD),
                constant(is_sign ? 0 : WS_BIT(FIELD(31, 1) << 5 | FIELD(19, 5))));
        branch(address + (extend_sign(FIELD(5, 14), 14) << 2),
               is_sign ? WS_FLAG_NEGATIVE : WS_FLAG_ZERO, FIELD(24, 1) != is_sign, out);
    } else if (FIELD(24, 8) == 0x54) {
        bool even_is_test = FIELD(1, 3) == 0 || FIELD(1, 3) == 2;
        branch(near, conditions[FIELD(1, 3)], FIELD(0, 1) == even_is_test, out);
    } else if (FIELD(25, 7) == 0x6b) { /* BR, BLR, RET */
        out->flow = FIELD(22, 1) ? WS_FLOW_RETURN : FIELD(21, 1) ? WS_FLOW_CALL : WS_FLOW_JUMP;
        out->target = register_or_none(RN);
    } else if (FIELD(24, 8) == 0x55) { /* RETAASPPC */
        out->flow = WS_FLOW_RETURN;
    } else if (FIELD(24, 8) == 0xd4) { /* SVC, or BRK and its like */
        out->flow = FIELD(21, 3) == 0 ? WS_FLOW_SYSTEM : WS_FLOW_TRAP;
        out->target = register_or_none(8);
    } else if (MATCHES(0xffe00000, 0xd5200000)) { /* MRS */
        out->clobbers = bit_of(RD);
        out->asks = MATCHES(0xfffff000, 0xd5380000); /* of an ID register */
    } else if (word == 0xd503251f) {                 /* CHKFEAT */
        out->clobbers = bit_of(16);
        out->asks = true;
    }
}

/* Few of these touch a general register or the flags. */
static void decode_vector(guint32 word, WsInstruction *out)
{
    bool is_scalar = MATCHES(0x5f000000, 0x1e000000);
    bool converts = is_scalar && (!FIELD(21, 1) || FIELD(10, 6) == 0);
    bool is_from_general = FIELD(17, 2) == 1 || FIELD(16, 3) == 7;
    if ((converts && !is_from_general) || MATCHES(0xbfe0ec00, 0x0e002c00)) /* or UMOV, SMOV */
        out->clobbers = bit_of(RD);
    else if (is_scalar && (FIELD(10, 4) == 8 || FIELD(10, 2) == 1)) /* FCMP, FCCMP */
        out->clobbers = FLAGS;
}

static guint32 read_word(const guint8 *bytes)
{
    guint32 word;
    memcpy(&word, bytes, sizeof word);
    return GUINT32_FROM_LE(word);
}

static void skim(const guint8 *bytes, guint64 address, WsInstruction *out)
{
    guint32 word = read_word(bytes);
    out->features = ws_aarch64_features(word);
    out->length = sizeof word;
    out->flow = FIELD(27, 2) == 0 && !out->features ? WS_FLOW_INVALID : WS_FLOW_NEXT;
    if (FIELD(26, 3) == 5)
        decode_control(word, address, out);
}

static void decode(const guint8 *bytes, guint64 address, WsInstruction *out)
{
    guint32 word = read_word(bytes);
    *out = (WsInstruction){ws_aarch64_features(word), sizeof word, .width = FIELD(31, 1) ? 8 : 4};
    if (FIELD(26, 3) == 4)
        decode_immediate(word, address, out);
    else if (FIELD(26, 3) == 5)
        decode_control(word, address, out);
    else if (FIELD(27, 1) && !FIELD(25, 1))
        decode_memory(word, out);
    else if (FIELD(25, 3) == 5)
        decode_registers(word, out);
    else if (FIELD(25, 3) == 7)
        decode_vector(word, out);
    else if (out->features) /* SVE and SME */
        out->clobbers = bit_of(RD) | FLAGS;
    else
        out->flow = WS_FLOW_INVALID;
}

const WsInstructionSet ws_aarch64_instructions = {
    decode,
    skim,
    {WS_REGISTER(0), WS_REGISTER(1), WS_REGISTER(2), WS_REGISTER(3)},
    WS_REGISTER(0),
    WS_BIT(WS_REGISTER(30)) - WS_BIT(WS_REGISTER(19)),
    94,
};
