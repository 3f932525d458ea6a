/* Which package of a root's distribution a file belongs to, according to dpkg, apk or rpm. */
#pragma once

#include "platform/loader/sysroot.h"

typedef struct WsPackages WsPackages;

typedef struct {
    char *version; /* NULL if no package is known; so for the next */
    char *url;     /* "pkg:deb/debian/libyaml-0-2@0.2.5-1" */
} WsPackage;

/* Reads nothing until it is asked. */
WsPackages *ws_packages_new(const WsSysroot *root);
void ws_packages_free(WsPackages *packages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsPackages, ws_packages_free)

/* `path` is the host's, without links. */
WsPackage ws_packages_find_owner(WsPackages *packages, const char *path);

void ws_package_clear(WsPackage *package);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsPackage, ws_package_clear)
