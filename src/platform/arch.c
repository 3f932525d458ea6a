#include "platform/arch.h"

#include "base/limits.h"
#include "base/list.h"
#include "base/path.h"

#define MACHINE_LOONGARCH 258 /* older <elf.h> lacks it */

static const WsArch arches[] = {
    {"x86_64", EM_X86_64, {true, false}, 4 * WS_KIB, true, "x86_64-linux-gnu", "x86_64", 5},
    {"i686", EM_386, {false, false}, 4 * WS_KIB, true, "i386-linux-gnu", "i386", 5},
    {"aarch64", EM_AARCH64, {true, false}, 64 * WS_KIB, false, "aarch64-linux-gnu", "aarch64", 17},
    {"armv7l", EM_ARM, {false, false}, 4 * WS_KIB, true, "arm-linux-gnueabihf", "armhf", 17},
    {"ppc64le",
     EM_PPC64,
     {true, false},
     64 * WS_KIB,
     false,
     "powerpc64le-linux-gnu",
     "powerpc64le",
     17},
    {"ppc64", EM_PPC64, {true, true}, 64 * WS_KIB, false, "powerpc64-linux-gnu", "powerpc64", 17},
    {"s390x", EM_S390, {true, true}, 4 * WS_KIB, true, "s390x-linux-gnu", "s390x", 17},
    {"riscv64", EM_RISCV, {true, false}, 4 * WS_KIB, false, "riscv64-linux-gnu", "riscv64", 31},
    {"loongarch64",
     MACHINE_LOONGARCH,
     {true, false},
     16 * WS_KIB,
     false,
     "loongarch64-linux-gnu",
     "loongarch64",
     36},
};

const WsArch *ws_arch_by_name(const char *name)
{
    if (g_str_equal(name, "armv6l") || g_str_equal(name, "armv8l"))
        name = "armv7l";
    for (guint i = 0; i < G_N_ELEMENTS(arches); i++)
        if (g_str_equal(arches[i].name, name))
            return &arches[i];
    return NULL;
}

const char *ws_arch_cross_triplet(const WsArch *arch)
{
    return arch->machine == EM_386 ? "i686-linux-gnu" : arch->triplet;
}

/* As glibc's loader decides it. A file that names no ABI passes: mold and Go do not mark theirs as
 * hard-float on ARM, and mold sets no flag on LoongArch. */
static bool has_usual_abi(const WsElf *elf)
{
    guint32 flags = elf->machine_flags;
    switch (elf->machine) {
    case EM_ARM:
        return EF_ARM_EABI_VERSION(flags) == EF_ARM_EABI_VER5 && !(flags & EF_ARM_ABI_FLOAT_SOFT);
    case EM_PPC64: {
        bool is_elf_v1 = elf->format.big_endian && ws_libc_of_elf(elf) != WS_LIBC_MUSL;
        return (flags & EF_PPC64_ABI) != (is_elf_v1 ? 2U : 1U);
    }
    case EM_RISCV:
        return (flags & EF_RISCV_FLOAT_ABI) == EF_RISCV_FLOAT_ABI_DOUBLE;
    default:
        return true;
    }
}

const WsArch *ws_arch_of_elf(const WsElf *elf)
{
    if ((elf->os_abi != ELFOSABI_NONE && elf->os_abi != ELFOSABI_GNU) || !has_usual_abi(elf))
        return NULL;
    for (guint i = 0; i < G_N_ELEMENTS(arches); i++)
        if (arches[i].machine == elf->machine && arches[i].format.is_64 == elf->format.is_64 &&
            arches[i].format.big_endian == elf->format.big_endian)
            return &arches[i];
    return NULL;
}

const char *ws_arch_name_of_elf(const WsElf *elf)
{
    const WsArch *arch = ws_arch_of_elf(elf);
    return arch ? arch->name : "another machine or system";
}

WsLibc ws_libc_of_elf(const WsElf *elf)
{
    if (elf->interpreter)
        return g_str_has_prefix(ws_path_base(elf->interpreter), "ld-musl-") ? WS_LIBC_MUSL
                                                                            : WS_LIBC_GLIBC;
    WS_EACH_IN_ARRAY (const WsElfVersionNeed, need, elf->version_needs)
        if (g_str_has_prefix(need->version, "GLIBC_2.") &&
            !g_str_has_prefix(need->file, "libgcc_s"))
            return WS_LIBC_GLIBC;
    WS_EACH (const char, name, elf->needed) {
        if (g_str_equal(name, "libc.so.6"))
            return WS_LIBC_GLIBC;
        if (g_str_equal(name, "libc.so") || g_str_has_prefix(name, "libc.musl-"))
            return WS_LIBC_MUSL;
    }
    return WS_LIBC_UNKNOWN;
}

const char *ws_libc_name(WsLibc libc)
{
    return libc == WS_LIBC_MUSL ? "musl" : "glibc";
}
