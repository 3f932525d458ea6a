/* The folders where a root's own loader looks last. */
#pragma once

#include "platform/loader/root.h"

/* Those of ld.so.conf and the defaults for glibc, and those of ld-musl-ARCH.path for musl. */
GPtrArray *ws_root_system_folders(const WsRoot *root, WsPlatform platform);
