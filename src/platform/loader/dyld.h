/* Where macOS's dyld looks for a library. Each dependency is a path. */
#pragma once

#include "platform/loader/tree.h"

/* Makes `dependency` FOUND or SYSTEM, if it can. */
void ws_dyld_search(const WsTree *tree, WsLinkMap *map, const WsMapEntry *dependent,
                    WsDependency *dependency);

/* The folders below site-packages where it would look for `name`, which need not exist. */
GPtrArray *ws_dyld_site_folders(const WsTree *tree, const WsMapEntry *dependent, const char *name);
