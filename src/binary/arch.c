#include "binary/arch.h"

static const WsArch arches[] = {
    {"x86_64", 4096, "x86_64-linux-gnu", "x86_64", 5, "/lib64/ld-linux-x86-64.so.2"},
    {"i686", 4096, "i386-linux-gnu", "i386", 5, "/lib/ld-linux.so.2"},
    {"aarch64", 65536, "aarch64-linux-gnu", "aarch64", 17, "/lib/ld-linux-aarch64.so.1"},
    {"armv7l", 4096, "arm-linux-gnueabihf", "armhf", 17, "/lib/ld-linux-armhf.so.3"},
    {"ppc64le", 65536, "powerpc64le-linux-gnu", "powerpc64le", 17, "/lib64/ld64.so.2"},
    {"ppc64", 65536, "powerpc64-linux-gnu", "powerpc64", 17, "/lib64/ld64.so.1"},
    {"s390x", 4096, "s390x-linux-gnu", "s390x", 17, "/lib/ld64.so.1"},
    {"riscv64", 4096, "riscv64-linux-gnu", "riscv64", 31, "/lib/ld-linux-riscv64-lp64d.so.1"},
    {"loongarch64", 16384, "loongarch64-linux-gnu", "loongarch64", 36,
     "/lib64/ld-linux-loongarch-lp64d.so.1"},
};

const WsArch ws_macos_x86_64 = {"x86_64", .os = WS_OS_MACOS};
const WsArch ws_macos_arm64 = {"arm64", .os = WS_OS_MACOS};
const WsArch ws_windows_x86 = {"win32", .os = WS_OS_WINDOWS};
const WsArch ws_windows_amd64 = {"win_amd64", .os = WS_OS_WINDOWS};
const WsArch ws_windows_arm64 = {"win_arm64", .os = WS_OS_WINDOWS};

const WsArch *ws_arch_by_name(const char *name)
{
    if (g_str_equal(name, "armv6l") || g_str_equal(name, "armv8l"))
        name = "armv7l";
    for (guint i = 0; i < G_N_ELEMENTS(arches); i++)
        if (g_str_equal(arches[i].name, name))
            return &arches[i];
    return NULL;
}

const char *ws_arch_name(const WsArch *arch)
{
    return arch ? arch->name : "another machine or system";
}

guint64 ws_arch_page_size(const WsArch *arch)
{
    return arch ? arch->page_size : WS_SMALLEST_PAGE_BYTES;
}

const char *ws_arch_cross_triplet(const WsArch *arch)
{
    return g_str_equal(arch->name, "i686") ? "i686-linux-gnu" : arch->triplet;
}

const char *ws_libc_name(WsLibc libc)
{
    return libc == WS_LIBC_MUSL ? "musl" : "glibc";
}

const char *ws_os_name(WsOs os)
{
    return os == WS_OS_MACOS ? "macOS" : os == WS_OS_WINDOWS ? "Windows" : "Linux";
}

const char *ws_os_format(WsOs os)
{
    return os == WS_OS_MACOS ? "Mach-O" : os == WS_OS_WINDOWS ? "PE" : "ELF";
}
