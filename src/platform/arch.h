/* The machines and C libraries that Linux wheels are built for. */
#pragma once

#include "binary/elf/facts.h"

typedef enum {
    WS_LIBC_UNKNOWN, /* of a file: it works with either */
    WS_LIBC_GLIBC,
    WS_LIBC_MUSL,
} WsLibc;

typedef struct {
    const char *name; /* as in a platform tag */
    guint16 machine;
    WsElfFormat format;
    guint64 page_size;        /* the largest in common use */
    bool stack_is_executable; /* for a file without PT_GNU_STACK */
    const char *triplet;      /* in Debian's folders and Python's suffixes */
    const char *musl_name;    /* in ld-musl-NAME.so.1 */
    guint first_manylinux;    /* 17 for manylinux_2_17 */
} WsArch;

const WsArch *ws_arch_by_name(const char *name);

/* As in the names of cross tools and of their folders. */
const char *ws_arch_cross_triplet(const WsArch *arch);

/* NULL for GPU code, and for machines and ABIs that wheels are not built for. */
const WsArch *ws_arch_of_elf(const WsElf *elf);

/* "aarch64", or "another machine". */
const char *ws_arch_name_of_elf(const WsElf *elf);

WsLibc ws_libc_of_elf(const WsElf *elf);
const char *ws_libc_name(WsLibc libc);
