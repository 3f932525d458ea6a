/* The extensions of aarch64 and x86-64, and the processors that have them. Names are GCC's. */
#pragma once

#include "binary/arch.h"

/* A bit for each extension of one machine. */
typedef guint64 WsCpuFeatures;

#define WS_BIT(number) (G_GUINT64_CONSTANT(1) << (number))
#define WS_ARM(name) WS_BIT(WS_ARM_##name)
#define WS_X86(name) WS_BIT(WS_X86_##name)

// clang-format off
enum {
    WS_ARM_CRC, WS_ARM_AES, WS_ARM_SHA2, WS_ARM_LSE, WS_ARM_RDM, WS_ARM_LOR, WS_ARM_FP16,
    WS_ARM_DOTPROD, WS_ARM_FHM, WS_ARM_SHA3, WS_ARM_SM4, WS_ARM_RCPC, WS_ARM_PAUTH, WS_ARM_JSCVT,
    WS_ARM_FCMA, WS_ARM_RCPC2, WS_ARM_FLAGM, WS_ARM_FLAGM2, WS_ARM_FRINTTS, WS_ARM_SB, WS_ARM_MTE,
    WS_ARM_RNG, WS_ARM_BF16, WS_ARM_I8MM, WS_ARM_LS64, WS_ARM_WFXT, WS_ARM_MOPS, WS_ARM_HBC,
    WS_ARM_CSSC, WS_ARM_RCPC3, WS_ARM_THE, WS_ARM_SVE, WS_ARM_SVE2, WS_ARM_TME, WS_ARM_SME,
    WS_ARM_LSE128, WS_ARM_D128, WS_ARM_GCS, WS_ARM_FP8, WS_ARM_LUT, WS_ARM_FAMINMAX, WS_ARM_CPA,
    WS_ARM_PAUTH_LR, WS_ARM_CCPP, WS_ARM_DIT, WS_ARM_SSBS, WS_ARM_COUNT,
};

enum {
    WS_X86_SSE3, WS_X86_SSSE3, WS_X86_SSE41, WS_X86_SSE42, WS_X86_POPCNT, WS_X86_CX16, WS_X86_AES,
    WS_X86_PCLMUL, WS_X86_AVX, WS_X86_AVX2, WS_X86_FMA, WS_X86_F16C, WS_X86_BMI, WS_X86_BMI2,
    WS_X86_LZCNT, WS_X86_MOVBE, WS_X86_XSAVE, WS_X86_RDRND, WS_X86_RDSEED, WS_X86_ADX, WS_X86_SHA,
    WS_X86_RTM, WS_X86_SSE4A, WS_X86_FMA4, WS_X86_XOP, WS_X86_TBM, WS_X86_GFNI, WS_X86_VAES,
    WS_X86_VPCLMUL, WS_X86_AVXVNNI, WS_X86_AVX512F, WS_X86_AVX512BW, WS_X86_AVX512CD,
    WS_X86_AVX512DQ, WS_X86_AVX512VL, WS_X86_AVX512VNNI, WS_X86_AVX512IFMA, WS_X86_AVX512VBMI,
    WS_X86_AVX512VBMI2, WS_X86_AVX512BITALG, WS_X86_AVX512POPCNT, WS_X86_AVX512BF16,
    WS_X86_AVX512FP16, WS_X86_AMX, WS_X86_FSGSBASE, WS_X86_CLFLUSHOPT, WS_X86_CLWB, WS_X86_RDPID,
    WS_X86_MOVDIRI, WS_X86_SERIALIZE, WS_X86_COUNT,
};
// clang-format on

typedef struct {
    const char *name;  /* "lse" */
    const char *title; /* "LSE atomics" */
    const char *level; /* the level of the architecture that it belongs to: "armv8.1-a" */
    WsCpuFeatures implies;
} WsCpuExtension;

typedef struct {
    const char *name;
    const char *definition; /* "armv8.1-a+fp16"; NULL for the first, which has no extension */
    const char *product;    /* if it is one that people know */
} WsCpuModel;

typedef struct {
    const char *arch;
    const WsCpuExtension *extensions;
    guint extension_count;
    const WsCpuModel *models; /* the levels, rising, and then the processors; ends with no name */
    WsCpuFeatures floor;      /* what a wheel may always count on */
    WsCpuFeatures doubtful;   /* whose lack is rare, or does not end the process */
    WsCpuFeatures deliberate; /* that no -march brings, so that its users test for it somehow */
} WsCpuFamily;

extern const WsCpuFamily ws_cpu_aarch64, ws_cpu_x86_64;

/* NULL for any other machine, and any system but Linux; `arch` may be NULL. */
const WsCpuFamily *ws_cpu_family(const WsArch *arch);

/* `text` names processors, such as "armv8.2-a+fp16, x86-64-v3". Sets *features to those of the last
 * that is of this family, if one is. */
bool ws_cpu_parse(const char *text, const WsCpuFamily *family, WsCpuFeatures *features,
                  GError **error);

/* The floor, and what the last of these valid texts for the family declares. */
WsCpuFeatures ws_cpu_baseline(const WsCpuFamily *family, const GPtrArray *texts);

/* 2 to 4 if those texts declare x86-64-v2 to v4; else less. */
guint ws_cpu_x86_level(const GPtrArray *texts);

/* The least processor that has these, in a form that ws_cpu_parse() reads. */
char *ws_cpu_describe(const WsCpuFamily *family, WsCpuFeatures features);

/* Each returns a list of lent strings. */
GPtrArray *ws_cpu_feature_names(const WsCpuFamily *family, WsCpuFeatures features);
GPtrArray *ws_cpu_products_lacking(const WsCpuFamily *family, WsCpuFeatures features);
