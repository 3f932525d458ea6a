/* Which extension an A64 instruction belongs to. In each group of encodings, the first row that
 * matches decides. Hints, such as BTI and PACIASP, run everywhere and have no row. */
#include "binary/cpu/instruction.h"

typedef struct {
    guint32 mask, value;
    WsCpuFeatures features;
} Row; /* a group ends with a row that matches anything */

static const Row immediates[] = {
    {0xbfc00000, 0x91800000, WS_ARM(MTE)},      /* ADDG, SUBG */
    {0x7ff00000, 0x11c00000, WS_ARM(CSSC)},     /* SMAX, UMIN */
    {0xffc0001f, 0xf380001f, WS_ARM(PAUTH_LR)}, /* AUTIASPPC */
    {0},
};

static const Row controls[] = {
    {0x40000000, 0x00000000, 0},                /* most branches */
    {0xff000010, 0x54000010, WS_ARM(HBC)},      /* BC.cond */
    {0xffc0001f, 0x5500001f, WS_ARM(PAUTH_LR)}, /* RETAASPPC */
    {0xfffffbff, 0xd65f0bff, WS_ARM(PAUTH)},    /* RETAA */
    {0xfffffbe0, 0xd65f0be0, WS_ARM(PAUTH_LR)}, /* RETAASPPCR */
    {0xfe1ff800, 0xd61f0800, WS_ARM(PAUTH)},    /* BRAA, BLRAA */
    {0xffffffff, 0xd50330ff, WS_ARM(SB)},
    {0xffffffff, 0xd500401f, WS_ARM(FLAGM)},  /* CFINV */
    {0xffffffff, 0xd500403f, WS_ARM(FLAGM2)}, /* XAFLAG */
    {0xffffffff, 0xd500405f, WS_ARM(FLAGM2)}, /* AXFLAG */
    {0xfffff8ff, 0xd503407f, WS_ARM(SME)},    /* SMSTART, SMSTOP */
    {0xffdfffe0, 0xd51b4240, WS_ARM(SME)},    /* SVCR */
    {0xffdfffe0, 0xd51bd0a0, WS_ARM(SME)},    /* TPIDR2_EL0 */
    {0xffdfffe0, 0xd51b4440, WS_ARM(FP8)},    /* FPMR */
    {0xfffffeff, 0xd503405f, WS_ARM(DIT)},
    {0xffdfffe0, 0xd51b42a0, WS_ARM(DIT)},
    {0xfffffeff, 0xd503403f, WS_ARM(SSBS)},
    {0xffdfffe0, 0xd51b42c0, WS_ARM(SSBS)},
    {0xfffffee0, 0xd50b7c20, WS_ARM(CCPP)}, /* DC CVAP */
    {0xffffffc0, 0xd53b2400, WS_ARM(RNG)},  /* RNDR, RNDRRS */
    {0xffffffc0, 0xd5031000, WS_ARM(WFXT)},
    {0xfffffee0, 0xd5233060, WS_ARM(TME)},  /* TSTART, TTEST */
    {0xffffffff, 0xd503307f, WS_ARM(TME)},  /* TCOMMIT */
    {0xffe0001f, 0xd4600000, WS_ARM(TME)},  /* TCANCEL */
    {0xffc00000, 0xd5400000, WS_ARM(D128)}, /* MRRS, SYSP */
    {0},
};

static const Row transfers[] = {
    {0x39000000, 0x39000000, 0},              /* with an unsigned offset */
    {0xfe400000, 0x68000000, WS_ARM(MTE)},    /* STGP */
    {0x38000000, 0x28000000, 0},              /* the other pairs */
    {0x3fa07c00, 0x08a07c00, WS_ARM(LSE)},    /* CAS */
    {0xbfa07c00, 0x08207c00, WS_ARM(LSE)},    /* CASP */
    {0x3fa08000, 0x08800000, WS_ARM(LOR)},    /* LDLAR, STLLR */
    {0x3f208c00, 0x38200000, WS_ARM(LSE)},    /* LDADD and its like */
    {0x3f20fc00, 0x38208000, WS_ARM(LSE)},    /* SWP */
    {0x3fe0fc00, 0x38a0c000, WS_ARM(RCPC)},   /* LDAPR */
    {0xffe08c00, 0xf8208000, WS_ARM(LS64)},   /* LD64B, ST64B */
    {0xbf208c00, 0x38208000, WS_ARM(THE)},    /* RCWSWP */
    {0xff200400, 0xf8200400, WS_ARM(PAUTH)},  /* LDRAA */
    {0xffffec00, 0xd91f0c00, WS_ARM(GCS)},    /* GCSSTR */
    {0x3f200c00, 0x19000000, WS_ARM(RCPC2)},  /* LDAPUR, STLUR */
    {0x3b200c00, 0x19000800, WS_ARM(RCPC3)},  /* LDIAPP, and LDAPUR of a vector */
    {0xbfbffc00, 0x0d018400, WS_ARM(RCPC3)},  /* LDAP1, STL1 */
    {0x3b200c00, 0x19000400, WS_ARM(MOPS)},   /* CPYP, SETP */
    {0xff200000, 0xd9200000, WS_ARM(MTE)},    /* LDG, STG */
    {0xff20dc00, 0x19201000, WS_ARM(LSE128)}, /* LDCLRP, LDSETP */
    {0xff20fc00, 0x19208000, WS_ARM(LSE128)}, /* SWPP */
    {0xbf200000, 0x19200000, WS_ARM(THE)},    /* RCWCAS */
    {0},
};

static const Row registers[] = {
    {0x10000000, 0x00000000, 0}, /* logic and sums */
    {0x7fe0e000, 0x1ac04000, WS_ARM(CRC)},
    {0xffe0fc00, 0x9ac03000, WS_ARM(PAUTH)},    /* PACGA */
    {0xffff8000, 0xdac10000, WS_ARM(PAUTH)},    /* PACIA, AUTIA, XPACI */
    {0xffff8000, 0xdac18000, WS_ARM(PAUTH_LR)}, /* PACIASPPC */
    {0xffe0f800, 0x9ac01000, WS_ARM(MTE)},      /* IRG, GMI */
    {0xdfe0fc00, 0x9ac00000, WS_ARM(MTE)},      /* SUBP */
    {0x7fe0f000, 0x1ac06000, WS_ARM(CSSC)},     /* SMAX, UMIN */
    {0x7ffff800, 0x5ac01800, WS_ARM(CSSC)},     /* CTZ, CNT */
    {0x7ffffc00, 0x5ac02000, WS_ARM(CSSC)},     /* ABS */
    {0xffe07c10, 0xba000400, WS_ARM(FLAGM)},    /* RMIF */
    {0xffffbc1f, 0x3a00080d, WS_ARM(FLAGM)},    /* SETF8 */
    {0xbfe0e000, 0x9a002000, WS_ARM(CPA)},      /* ADDPT */
    {0xffe00000, 0x9b600000, WS_ARM(CPA)},      /* MADDPT */
    {0},
};

static const Row vectors[] = {
    {0xfffffc00, 0x1e7e0000, WS_ARM(JSCVT)},
    {0xfffffc00, 0x1e634000, WS_ARM(BF16)}, /* BFCVT */
    {0xffbe7c00, 0x1e284000, WS_ARM(FRINTTS)},
    {0xffff7c00, 0x1ee24000, 0},            /* FCVT from half precision */
    {0x5ec00000, 0x1ec00000, WS_ARM(FP16)}, /* any other scalar of that type */
    {0x5e000000, 0x1e000000, 0},            /* the other scalars */

    {0xffffcc00, 0x4e284800, WS_ARM(AES)},
    {0xbfe0fc00, 0x0ee0e000, WS_ARM(AES)}, /* PMULL of 64 bits */
    {0xffe08c00, 0x5e000000, WS_ARM(SHA2)},
    {0xffffcc00, 0x5e280800, WS_ARM(SHA2)},
    {0xffc08000, 0xce000000, WS_ARM(SHA3)}, /* EOR3, BCAX */
    {0xffe00000, 0xce800000, WS_ARM(SHA3)}, /* XAR */
    {0xffe0f000, 0xce608000, WS_ARM(SHA3)}, /* SHA512H, RAX1 */
    {0xfffffc00, 0xcec08000, WS_ARM(SHA3)}, /* SHA512SU0 */
    {0xff000000, 0xce000000, WS_ARM(SM4)},

    {0xbfe0fc00, 0x0ec01c00, WS_ARM(FAMINMAX)},
    {0xbfe0fc00, 0x2ec01c00, WS_ARM(FAMINMAX)},
    {0x9fa0fc00, 0x0ea0dc00, WS_ARM(FAMINMAX)},
    {0xffe08c00, 0x4e000000, 0},           /* TBL */
    {0xff208c00, 0x4e000000, WS_ARM(LUT)}, /* LUTI2 */
    {0xbfa0c400, 0x0e00c400, WS_ARM(FP8)}, /* FMLALLBB, FCVTN, FDOT */
    {0xbfe0fc00, 0x0ec0fc00, WS_ARM(FP8)}, /* FMLALB */
    {0xbf80f400, 0x0f000000, WS_ARM(FP8)}, /* FDOT by an element */
    {0xbfc0f400, 0x0fc00000, WS_ARM(FP8)}, /* FMLALB by an element */
    {0xbf80f400, 0x2f008000, WS_ARM(FP8)}, /* FMLALLBB by an element */
    {0xbf3ffc00, 0x2e217800, WS_ARM(FP8)}, /* F1CVTL */
    {0xbfa0fc00, 0x2ea0fc00, WS_ARM(FP8)}, /* FSCALE */
    {0xbfe0fc00, 0x2ec03c00, WS_ARM(FP8)}, /* FSCALE of half precision */

    {0xbff8fc00, 0x0f00fc00, WS_ARM(FP16)}, /* FMOV of an immediate */
    {0x8f60c400, 0x0e400400, WS_ARM(FP16)}, /* of three registers */
    {0x8f7e0c00, 0x0e780800, WS_ARM(FP16)}, /* of two */
    {0xaf7fcc00, 0x0e30c800, WS_ARM(FP16)}, /* across lanes, and pairwise */
    {0xafc0b400, 0x0f001000, WS_ARM(FP16)}, /* FMLA by an element */
    {0x8fc0f400, 0x0f009000, WS_ARM(FP16)}, /* FMUL by an element */
    {0x8ff0fc00, 0x0f10e400, WS_ARM(FP16)}, /* SCVTF of a fixed point */
    {0x8ff0fc00, 0x0f10fc00, WS_ARM(FP16)}, /* FCVTZS to one */
    {0xbf60fc00, 0x0e20ec00, WS_ARM(FHM)},
    {0xbf60fc00, 0x2e20cc00, WS_ARM(FHM)},
    {0xbfc0b400, 0x0f800000, WS_ARM(FHM)},
    {0xbfc0b400, 0x2f808000, WS_ARM(FHM)},
    {0xaf20f400, 0x2e008400, WS_ARM(RDM)},
    {0xaf00d400, 0x2f00d000, WS_ARM(RDM)},
    {0x9fe0fc00, 0x0e809400, WS_ARM(DOTPROD)},
    {0x9fc0f400, 0x0f80e000, WS_ARM(DOTPROD)},
    {0xbfe0fc00, 0x0e809c00, WS_ARM(I8MM)}, /* USDOT */
    {0xdfe0f400, 0x4e80a400, WS_ARM(I8MM)}, /* SMMLA */
    {0xbf40f400, 0x0f00f000, WS_ARM(I8MM)}, /* USDOT by an element */
    {0xbffffc00, 0x0ea16800, WS_ARM(BF16)}, /* BFCVTN */
    {0xbf60fc00, 0x2e40fc00, WS_ARM(BF16)}, /* BFDOT, BFMLALB */
    {0xffe0fc00, 0x6e40ec00, WS_ARM(BF16)}, /* BFMMLA */
    {0xbf40f400, 0x0f40f000, WS_ARM(BF16)}, /* by an element */
    {0x9fbfec00, 0x0e21e800, WS_ARM(FRINTTS)},
    {0xbf20e400, 0x2e00c400, WS_ARM(FCMA)}, /* FCMLA */
    {0xbf20ec00, 0x2e00e400, WS_ARM(FCMA)}, /* FCADD */
    {0xbf009400, 0x2f001000, WS_ARM(FCMA)}, /* by an element */
    {0},
};

#define SVE_BF16 (WS_ARM(SVE) | WS_ARM(BF16))
#define SVE_I8MM (WS_ARM(SVE) | WS_ARM(I8MM))

/* What came after SVE2 counts as that. */
static const Row scalables[] = {
    {0xffe0fc00, 0x64604000, SVE_BF16},     /* BFDOT by an element */
    {0xffe0fc00, 0x64608000, SVE_BF16},     /* BFDOT */
    {0xffe0f000, 0x64e04000, SVE_BF16},     /* BFMLALB by an element */
    {0xffe0f800, 0x64e08000, SVE_BF16},     /* BFMLALB */
    {0xffe0fc00, 0x6460e400, SVE_BF16},     /* BFMMLA */
    {0xfeffe000, 0x648aa000, SVE_BF16},     /* BFCVT */
    {0xff20fc00, 0x44007800, SVE_I8MM},     /* USDOT */
    {0xff20f800, 0x44201800, SVE_I8MM},     /* by an element */
    {0xff20fc00, 0x45009800, SVE_I8MM},     /* SMMLA */
    {0xff80f800, 0x44800000, WS_ARM(SVE)},  /* SDOT */
    {0xffa0fc00, 0x64a0e400, WS_ARM(SVE)},  /* FMMLA */
    {0xff20f800, 0x04205800, WS_ARM(SME)},  /* ADDSVL */
    {0xfe000000, 0x44000000, WS_ARM(SVE2)}, /* most of its arithmetic */
    {0xff24e000, 0x04042000, WS_ARM(SVE2)}, /* SMAXQV */
    {0xff364000, 0x04060000, WS_ARM(SVE2)}, /* SQSHL */
    {0xff38c000, 0x04088000, WS_ARM(SVE2)}, /* SRSHR */
    {0xff20a800, 0x04202800, WS_ARM(SVE2)}, /* SMULH, EOR3 */
    {0xff20e000, 0x04206000, WS_ARM(SVE2)}, /* MUL, SQDMULH */
    {0xff20a400, 0x04202400, WS_ARM(SVE2)}, /* XAR */
    {0xff3cc000, 0x04040000, WS_ARM(SVE2)}, /* ADDPT */
    {0xff20d800, 0x04200800, WS_ARM(SVE2)}, /* ADDPT, unpredicated */
    {0xff20f800, 0x05202800, WS_ARM(SVE2)}, /* TBL of two, TBX */
    {0xff20e400, 0x05202400, WS_ARM(SVE2)}, /* DUPQ */
    {0xff38f800, 0x05283800, WS_ARM(SVE2)}, /* PMOV */
    {0xff3fe000, 0x052d8000, WS_ARM(SVE2)}, /* SPLICE of two */
    {0xff3fe000, 0x052e8000, WS_ARM(SVE2)}, /* REVD */
    {0xffe0e000, 0x05600000, WS_ARM(SVE2)}, /* EXT of two */
    {0xff20e400, 0x25200000, WS_ARM(SVE2)}, /* WHILEGE */
    {0xff20f000, 0x25203000, WS_ARM(SVE2)}, /* WHILEWR */
    {0xff20c000, 0x25204000, WS_ARM(SVE2)}, /* PSEL, and predicates as counters */
    {0xff3ffa00, 0x25208200, WS_ARM(SVE2)}, /* CNTP of a counter */
    {0xff20a000, 0x6400a000, WS_ARM(SVE2)}, /* FADDQV, FCVTNT */
    {0xff201800, 0x64200800, WS_ARM(SVE2)}, /* BFMLA */
    {0xff20a400, 0x64202400, WS_ARM(SVE2)}, /* FCLAMP */
    {0xff20c000, 0x64204000, WS_ARM(SVE2)}, /* FMLALB by an element */
    {0xff208000, 0x64208000, WS_ARM(SVE2)}, /* FMLALB, FDOT */
    {0xff308000, 0x64108000, WS_ARM(SVE2)}, /* FADDP */
    {0xffc00000, 0x65000000, WS_ARM(SVE2)}, /* BFADD, FLOGB, FCVTX */
    {0xff3ee000, 0x650e8000, WS_ARM(SVE2)}, /* FAMAX */
    {0xfe60c000, 0x84008000, WS_ARM(SVE2)}, /* LDNT1, gathering */
    {0xfe10e000, 0xa410e000, WS_ARM(SVE2)}, /* LD2Q */
    {0xfe00e000, 0xa4008000, WS_ARM(SVE2)}, /* LD2Q, LD1W into quadwords */
    {0xff10e000, 0xa5102000, WS_ARM(SVE2)}, /* LD1W into quadwords */
    {0xfe60e000, 0xc400e000, WS_ARM(SVE)},  /* PRFB, gathering */
    {0xfe608000, 0xc4008000, WS_ARM(SVE2)}, /* LDNT1, gathering */
    {0xff00c000, 0xe4000000, WS_ARM(SVE2)}, /* ST2Q, STNT1 */
    {0xff00e000, 0xe5002000, WS_ARM(SVE2)}, /* STNT1, scattering */
    {0xffe0e000, 0xe5004000, WS_ARM(SVE2)}, /* ST1W from quadwords */
    {0xfff0e000, 0xe500e000, WS_ARM(SVE2)}, /* ST1W from quadwords */
    {0xffe0e000, 0xe5c04000, WS_ARM(SVE2)}, /* ST1D from quadwords */
    {0xfff0e000, 0xe5c0e000, WS_ARM(SVE2)}, /* ST1D from quadwords */
    {0, 0, WS_ARM(SVE)},
};

static const Row matrices[] = {
    {0x80000000, 0x80000000, WS_ARM(SME)},
    {0},
};

static const Row unallocated[] = {{0}};

WsCpuFeatures ws_aarch64_features(guint32 word)
{
    static const Row *const groups[16] = {
        matrices,   unallocated, scalables, unallocated, transfers, registers, transfers, vectors,
        immediates, immediates,  controls,  controls,    transfers, registers, transfers, vectors,
    };
    const Row *row = groups[word >> 25 & 15];
    while ((word & row->mask) != row->value)
        row++;
    return row->features;
}
