/* Where Windows looks for a DLL, as CPython has asked it to since 3.8: not on PATH. */
#pragma once

#include "platform/loader/tree.h"

/* Makes `dependency` FOUND or SYSTEM, if it can. */
void ws_windows_search(const WsTree *tree, WsLinkMap *map, const WsMapEntry *dependent,
                       WsDependency *dependency);

/* The folder below site-packages where it looks first, as a string list. */
GPtrArray *ws_windows_site_folders(const WsTree *tree, const WsLinkMap *map);
