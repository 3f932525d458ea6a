/* The folders where a sysroot's own loader looks last. */
#pragma once

#include "platform/loader/sysroot.h"

/* Those of ld.so.conf and the defaults for glibc, and those of ld-musl-ARCH.path for musl. */
GPtrArray *ws_sysroot_system_folders(const WsSysroot *sysroot, WsPlatform platform);
