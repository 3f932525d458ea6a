/* The file system that `repair` takes libraries from: the host's, or a --sysroot. Paths are the
 * host's throughout; links below a --sysroot are followed as if it were "/". */
#pragma once

#include "platform/loader/object.h"
#include "platform/tag.h"

typedef struct WsSysroot WsSysroot;

/* `folder` may be NULL, for the host's. */
WsSysroot *ws_sysroot_new(const char *folder, GError **error);
void ws_sysroot_free(WsSysroot *sysroot);

/* Lends the path as a process in the sysroot would spell it; NULL if it lies outside. */
const char *ws_sysroot_within(const WsSysroot *sysroot, const char *path);

/* Where a path that a file of the sysroot holds leads, such as an RPATH entry. */
char *ws_sysroot_path(const WsSysroot *sysroot, const char *path);

/* The same for a path that the user typed, which is the host's if the sysroot has no such file. */
char *ws_sysroot_typed_path(const WsSysroot *sysroot, const char *path);

/* With $LIB and $PLATFORM spelled out, as its glibc would. */
char *ws_sysroot_expand(const WsSysroot *sysroot, const WsArch *arch, const char *path);

/* Without links; NULL if it leads nowhere. */
char *ws_sysroot_resolve(const WsSysroot *sysroot, const char *path);

/* Lends the same, and remembers it: every module asks for the same files. */
const char *ws_sysroot_find(WsSysroot *sysroot, const char *path);

/* The names in a folder that match a pattern, shortest first. */
GPtrArray *ws_sysroot_list(const WsSysroot *sysroot, const char *folder, const char *pattern);

/* Lends the file through `library` if it is a shared library for the platform. If it is another
 * kind of file, `fault` says which; if there is none, neither is set. Each file is read once. */
bool ws_sysroot_open(WsSysroot *sysroot, const char *path, WsPlatform platform, WsObject **library,
                     char **fault, GError **error);

/* Those of ld.so.conf and the defaults for glibc, and those of ld-musl-ARCH.path for musl. */
GPtrArray *ws_sysroot_system_folders(const WsSysroot *sysroot, WsPlatform platform);
