/* The systems, machines and C libraries that wheels are built for. */
#pragma once

#include "base/base.h"

/* A version such as macOS 10.13, as one number. */
#define WS_VERSION_LEVEL(major, minor) (100 * (major) + (minor))

#define WS_SMALLEST_PAGE_BYTES 4096

/* Each has one format of binaries: ELF, Mach-O and PE. */
typedef enum {
    WS_OS_LINUX,
    WS_OS_MACOS,
    WS_OS_WINDOWS,
    WS_OS_NONE,
} WsOs;

typedef enum {
    WS_LIBC_UNKNOWN, /* of a file: it works with either */
    WS_LIBC_GLIBC,
    WS_LIBC_MUSL,
} WsLibc;

/* A machine under one system. Only Linux's have more than `name` and `os`. */
typedef struct {
    const char *name;      /* as in a platform tag */
    guint64 page_size;     /* the largest in common use */
    const char *triplet;   /* in Debian's folders and Python's suffixes */
    const char *musl_name; /* in ld-musl-NAME.so.1 */
    guint first_manylinux; /* 17 for manylinux_2_17 */
    const char *glibc_interpreter;
    WsOs os;
} WsArch;

extern const WsArch ws_macos_x86_64, ws_macos_arm64;
extern const WsArch ws_windows_x86, ws_windows_amd64, ws_windows_arm64;

/* Among those of Linux. */
const WsArch *ws_arch_by_name(const char *name);

/* For messages; `arch` may be NULL. */
const char *ws_arch_name(const WsArch *arch);

/* `arch` may be NULL here too. */
guint64 ws_arch_page_size(const WsArch *arch);

/* As in the names of cross tools and of their folders. */
const char *ws_arch_cross_triplet(const WsArch *arch);

const char *ws_libc_name(WsLibc libc);
const char *ws_os_name(WsOs os);
const char *ws_os_format(WsOs os); /* "Mach-O" */
