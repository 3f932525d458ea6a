/* The file system that `repair` takes libraries from: the host's, or a --sysroot. Paths are the
 * host's throughout; links below a sysroot are followed as if it were "/". Files are read once and
 * remembered. */
#pragma once

#include "platform/loader/object.h"
#include "platform/tag.h"

typedef struct WsRoot WsRoot;

/* `sysroot` may be NULL. */
WsRoot *ws_root_new(const char *sysroot, GError **error);
void ws_root_free(WsRoot *root);

/* "" for the host's. */
const char *ws_root_prefix(const WsRoot *root);

/* Where a path that a file of the root holds leads, such as an RPATH entry. */
char *ws_root_path(const WsRoot *root, const char *path);

/* The same for a path that the user typed, which is the host's if the sysroot has no such file. */
char *ws_root_typed_path(const WsRoot *root, const char *path);

/* Without links; NULL if it leads nowhere. */
char *ws_root_resolve(const WsRoot *root, const char *path);

/* The names in a folder that match a pattern, shortest first. */
GPtrArray *ws_root_list(const WsRoot *root, const char *folder, const char *pattern);

/* Lends the file, if it is a shared library for the platform. If there is no file at all, the error
 * is WS_ERROR_USAGE; if it is another kind of file, WS_ERROR_CORRUPT. */
WsObject *ws_root_open_library(WsRoot *root, const char *path, WsPlatform platform, GError **error);
