/* The machines and C libraries that Linux wheels are built for. */
#pragma once

#include "base/base.h"

typedef enum {
    WS_LIBC_UNKNOWN, /* of a file: it works with either */
    WS_LIBC_GLIBC,
    WS_LIBC_MUSL,
} WsLibc;

typedef struct {
    const char *name;      /* as in a platform tag */
    guint64 page_size;     /* the largest in common use */
    const char *triplet;   /* in Debian's folders and Python's suffixes */
    const char *musl_name; /* in ld-musl-NAME.so.1 */
    guint first_manylinux; /* 17 for manylinux_2_17 */
    const char *glibc_interpreter;
} WsArch;

const WsArch *ws_arch_by_name(const char *name);

/* For messages; `arch` may be NULL. */
const char *ws_arch_name(const WsArch *arch);

/* As in the names of cross tools and of their folders. */
const char *ws_arch_cross_triplet(const WsArch *arch);

const char *ws_libc_name(WsLibc libc);
