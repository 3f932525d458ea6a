/* Decodes x86-64, with Zydis. */
#include "binary/cpu/instruction.h"

#include <Zydis/Zydis.h>
#include <pthread.h>

/* By Zydis's names for the sets of instructions. The first pattern that matches decides. */
static const struct {
    const char *pattern;
    WsCpuFeatures features;
} sets[] = {
    {"SSE3*", WS_X86(SSE3)},
    {"SSSE3*", WS_X86(SSSE3)},
    {"SSE4", WS_X86(SSE41)},
    {"SSE42", WS_X86(SSE42)},
    {"POPCNT", WS_X86(POPCNT)},
    {"CMPXCHG16B", WS_X86(CX16)},
    {"AES", WS_X86(AES)},
    {"PCLMULQDQ", WS_X86(PCLMUL)},
    {"AVX2*", WS_X86(AVX2)},
    {"FMA", WS_X86(FMA)},
    {"F16C", WS_X86(F16C)},
    {"BMI1", WS_X86(BMI)},
    {"BMI2", WS_X86(BMI2)},
    {"LZCNT", WS_X86(LZCNT)},
    {"MOVBE", WS_X86(MOVBE)},
    {"XSAVE*", WS_X86(XSAVE)},
    {"RDRAND", WS_X86(RDRND)},
    {"RDSEED", WS_X86(RDSEED)},
    {"ADOX_ADCX", WS_X86(ADX)},
    {"SHA", WS_X86(SHA)},
    {"RDWRFSGS", WS_X86(FSGSBASE)},
    {"CLFLUSHOPT", WS_X86(CLFLUSHOPT)},
    {"CLWB", WS_X86(CLWB)},
    {"RDPID", WS_X86(RDPID)},
    {"MOVDIR*", WS_X86(MOVDIRI)},
    {"SERIALIZE", WS_X86(SERIALIZE)},
    {"RTM", WS_X86(RTM)},
    {"SSE4A", WS_X86(SSE4A)},
    {"FMA4", WS_X86(FMA4)},
    {"XOP", WS_X86(XOP)},
    {"TBM", WS_X86(TBM)},
    {"*GFNI*", WS_X86(GFNI)},
    {"*VAES*", WS_X86(VAES)},
    {"*VPCLMULQDQ*", WS_X86(VPCLMUL)},
    {"AVX_VNNI", WS_X86(AVXVNNI)},
    {"AVX512BW_*", WS_X86(AVX512BW)},
    {"AVX512CD_*", WS_X86(AVX512CD)},
    {"AVX512DQ_*", WS_X86(AVX512DQ)},
    {"AVX512_VNNI_*", WS_X86(AVX512VNNI)},
    {"AVX512_IFMA_*", WS_X86(AVX512IFMA)},
    {"AVX512_VBMI_*", WS_X86(AVX512VBMI)},
    {"AVX512_VBMI2_*", WS_X86(AVX512VBMI2)},
    {"AVX512_BITALG_*", WS_X86(AVX512BITALG)},
    {"AVX512_VPOPCNTDQ_*", WS_X86(AVX512POPCNT)},
    {"AVX512_BF16_*", WS_X86(AVX512BF16)},
    {"AVX512_FP16_*", WS_X86(AVX512FP16)},
    {"AVX512*", WS_X86(AVX512F)},
    {"AVX*", WS_X86(AVX)},
    {"AMX_*", WS_X86(AMX)},
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static WsCpuFeatures features_of_set[ZYDIS_ISA_SET_MAX_VALUE + 1];
static ZydisDecoder decoder, skimmer;

static void prepare(void)
{
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    skimmer = decoder;
    ZydisDecoderEnableMode(&skimmer, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    for (guint set = 0; set <= ZYDIS_ISA_SET_MAX_VALUE; set++) {
        const char *name = ZydisISASetGetString(set);
        for (guint i = 0; i < G_N_ELEMENTS(sets) && !features_of_set[set]; i++)
            features_of_set[set] = ws_glob_matches(sets[i].pattern, name) ? sets[i].features : 0;
        if (g_str_has_prefix(name, "AVX512"))
            features_of_set[set] |= WS_X86(AVX512F);
        if (ws_glob_matches("AVX512*_128", name) || ws_glob_matches("AVX512*_256", name))
            features_of_set[set] |= WS_X86(AVX512VL);
    }
}

static WsFlow flow_of(const ZydisDecodedInstruction *raw)
{
    switch (raw->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return WS_FLOW_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return WS_FLOW_CALL;
    case ZYDIS_MNEMONIC_RET:
        return WS_FLOW_RETURN;
    case ZYDIS_MNEMONIC_SYSCALL:
        return WS_FLOW_SYSTEM;
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return WS_FLOW_TRAP;
    default:
        return raw->meta.category == ZYDIS_CATEGORY_COND_BR ? WS_FLOW_BRANCH : WS_FLOW_NEXT;
    }
}

static bool classify(const ZydisDecoder *with, const guint8 *bytes, ZydisDecoderContext *context,
                     ZydisDecodedInstruction *raw, WsInstruction *out)
{
    pthread_once(&once, prepare);
    *out = (WsInstruction){.length = 1, .width = 8, .flow = WS_FLOW_INVALID};
    if (ZYAN_FAILED(
            ZydisDecoderDecodeInstruction(with, context, bytes, WS_LONGEST_INSTRUCTION_BYTES, raw)))
        return false;
    out->length = raw->length;
    out->flow = flow_of(raw);
    /* Compilers write TZCNT for any processor: an old one runs it as BSF, with the same result. */
    out->features = raw->mnemonic == ZYDIS_MNEMONIC_TZCNT ? 0 : features_of_set[raw->meta.isa_set];
    return true;
}

static void skim(const guint8 *bytes, guint64 address G_GNUC_UNUSED, WsInstruction *out)
{
    ZydisDecoderContext context;
    ZydisDecodedInstruction raw;
    classify(&skimmer, bytes, &context, &raw, out);
}

/* The stack is not followed, so its pointer is as good as no register. */
static guint8 number_of(ZydisRegister name)
{
    ZydisRegister whole = name >= ZYDIS_REGISTER_AL && name <= ZYDIS_REGISTER_R15D
                              ? ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name)
                              : name;
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 && whole != ZYDIS_REGISTER_RSP)
        return (guint8)WS_REGISTER(whole - ZYDIS_REGISTER_RAX);
    return name == ZYDIS_REGISTER_RFLAGS ? WS_REGISTER_FLAGS : WS_REGISTER_NONE;
}

static WsOperand convert(const ZydisDecodedOperand *operand, guint64 next)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return (WsOperand){.base = number_of(operand->reg.value)};
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return (WsOperand){operand->imm.value.u + (operand->imm.is_relative ? next : 0),
                           WS_REGISTER_ZERO};
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || memory->segment == ZYDIS_REGISTER_FS)
        return (WsOperand){0};
    bool is_relative = memory->base == ZYDIS_REGISTER_RIP;
    return (WsOperand){
        (guint64)memory->disp.value + (is_relative ? next : 0),
        is_relative || !memory->base ? WS_REGISTER_ZERO : number_of(memory->base),
        memory->type == ZYDIS_MEMOP_TYPE_AGEN ? 0 : (guint8)MIN(operand->size / 8, 64),
        memory->index != ZYDIS_REGISTER_NONE,
    };
}

/* Only a whole register is known or unknown, so AH and a write to AL are beyond telling. */
static bool is_partial(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size < 32 &&
           ((operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) ||
            (operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH));
}

static WsOperation operation_of(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVZX:
        return WS_OPERATION_MOVE;
    case ZYDIS_MNEMONIC_MOVSX:
    case ZYDIS_MNEMONIC_MOVSXD:
        return WS_OPERATION_EXTEND_SIGN;
    case ZYDIS_MNEMONIC_ADD:
        return WS_OPERATION_ADD;
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_SUB:
        return WS_OPERATION_SUBTRACT;
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_TEST:
        return WS_OPERATION_AND;
    default:
        return WS_OPERATION_OTHER;
    }
}

static void decode_operation(const ZydisDecodedInstruction *raw,
                             const ZydisDecodedOperand *operands, guint64 next, WsInstruction *out)
{
    WsOperand first = convert(&operands[0], next);
    WsOperand second = raw->operand_count_visible > 1 ? convert(&operands[1], next) : first;
    bool reads_first = operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    bool is_exact =
        raw->operand_count_visible == 2 && !is_partial(&operands[0]) && !is_partial(&operands[1]);
    out->operation = is_exact ? operation_of(raw->mnemonic) : WS_OPERATION_OTHER;
    out->result = operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? first : (WsOperand){0};
    out->a = reads_first ? first : raw->operand_count_visible > 1 ? second : (WsOperand){0};
    out->b = reads_first ? second : (WsOperand){0};
    bool widens = is_exact && !reads_first && raw->mnemonic != ZYDIS_MNEMONIC_LEA &&
                  operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
    out->width = (guint8)CLAMP(operands[widens].size / 8, 1, 8);
    if (raw->mnemonic == ZYDIS_MNEMONIC_INC && !is_partial(&operands[0])) {
        out->operation = WS_OPERATION_SUBTRACT; /* which, unlike a sum, gives known flags */
        out->b = (WsOperand){G_MAXUINT64, WS_REGISTER_ZERO};
    }
    if (raw->mnemonic == ZYDIS_MNEMONIC_XOR && is_exact &&
        operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER && !first.memory_bytes &&
        first.base == second.base) {
        out->operation = WS_OPERATION_AND;
        out->a = out->b = (WsOperand){0, WS_REGISTER_ZERO};
    }
}

static void decode(const guint8 *bytes, guint64 address, WsInstruction *out)
{
    /* O, B, Z, BE, S, P, L and LE, each followed by its negation. */
    static const guint8 conditions[] = {0,
                                        WS_FLAG_BELOW,
                                        WS_FLAG_ZERO,
                                        WS_FLAG_BELOW | WS_FLAG_ZERO,
                                        WS_FLAG_NEGATIVE,
                                        0,
                                        WS_FLAG_LESS,
                                        WS_FLAG_LESS | WS_FLAG_ZERO};
    ZydisDecoderContext context;
    ZydisDecodedInstruction raw;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!classify(&decoder, bytes, &context, &raw, out))
        return;
    /* Of a change of flow, only the target counts. */
    guint8 count = out->flow == WS_FLOW_NEXT ? raw.operand_count : raw.operand_count_visible;
    if (ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &raw, operands, count)))
        return;
    if (out->flow != WS_FLOW_NEXT) {
        out->target = count ? convert(&operands[0], address + raw.length)
                            : (WsOperand){.base = number_of(ZYDIS_REGISTER_RAX)};
        bool is_jcc = (raw.opcode & 0xf0) == 0x70 || (raw.opcode & 0xf0) == 0x80;
        out->condition = is_jcc ? conditions[raw.opcode >> 1 & 7] : 0;
        out->is_negated = raw.opcode & 1;
        return;
    }
    out->asks = raw.mnemonic == ZYDIS_MNEMONIC_CPUID;
    if (raw.operand_count_visible > 0)
        decode_operation(&raw, operands, address + raw.length, out);
    for (guint i = raw.operand_count_visible > 0; i < count; i++) {
        guint8 number =
            operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operands[i].reg.value) : 0;
        if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_READ &&
            i >= MIN(raw.operand_count_visible, 2))
            out->reads |= WS_BIT(number);
        if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            out->clobbers |= WS_BIT(number);
    }
    out->sets_flags = out->clobbers & WS_BIT(WS_REGISTER_FLAGS);
}

#define NUMBER(name) WS_REGISTER(ZYDIS_REGISTER_##name - ZYDIS_REGISTER_RAX)

const WsInstructionSet ws_x86_64_instructions = {
    decode,
    skim,
    {NUMBER(RDI), NUMBER(RSI), NUMBER(RDX), NUMBER(RCX)},
    NUMBER(RAX),
    WS_BIT(NUMBER(RBX)) | WS_BIT(NUMBER(RBP)) | WS_BIT(NUMBER(R12)) | WS_BIT(NUMBER(R13)) |
        WS_BIT(NUMBER(R14)) | WS_BIT(NUMBER(R15)),
    231,
};
