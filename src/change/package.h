/* Which package of a root's distribution a file belongs to, according to dpkg, apk or rpm. */
#pragma once

#include "base/json.h"
#include "platform/loader/sysroot.h"

typedef struct {
    const WsSysroot *root;
    GHashTable *texts; /* owns the path and the text of each file that has been read */
} WsPackages;

/* An object with a "version" and a "purl" such as "pkg:deb/debian/libyaml-0-2@0.2.5-1"; or NULL.
 * `path` is the host's, without links. */
json_t *ws_packages_find_owner(WsPackages *packages, const char *path);
