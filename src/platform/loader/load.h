/* The loader on a user's machine. That has the install tree, what the tag's policy allows, and what
 * the user vouches for; the libraries of the machine that wheelseal runs on never count. */
#pragma once

#include "platform/loader/search.h"

typedef struct {
    const WsTree *tree;
    const GPtrArray *excluded; /* LIB patterns */
    const GPtrArray *preloads; /* member patterns */
    const GPtrArray *imported; /* WsLinkMap: what the process has loaded already; may be NULL */
} WsLoader;

/* For ws_link_map_new(). `preloaded` is from ws_tree_list_preloaded(). */
WsWalk ws_loader_walk(const WsLoader *loader, const GPtrArray *preloaded);

/* Returns a WsLinkMap for each extension module and program, for each library that nothing needs,
 * and then for whatever has still not been loaded. */
GPtrArray *ws_load_all(const WsLoader *loader, GError **error);

/* Who outside the tree has this library: WS_DEPENDENCY_SYSTEM if the policy allows it at `level`,
 * _EXCLUDED, _HOST, or else _MISSING. */
WsDependencyKind ws_loader_classify(const WsLoader *loader, const char *name, guint level);
