/* A virtual environment with one wheel and its companions installed, and nothing else. */
#pragma once

#include "platform/loader/object.h"
#include "platform/loader/scripts.h"
#include "platform/supply.h"
#include "platform/tag.h"

typedef struct {
    const WsWheel *wheel;
    WsPlatform platform;
    guint python_minor;
    GPtrArray *objects; /* WsObject: the wheel's dynamic libraries and programs, in its order */
    GPtrArray *foreign; /* WsObject: its companions' */
    WsSupply *supply;
    WsScripts *scripts;

    /* private */
    GHashTable *by_path;
    GHashTable *by_name;
    GPtrArray *files; /* strings, sorted: the path of everything that is installed */
} WsTree;

/* The wheels must be scanned, and outlive it. */
WsTree *ws_tree_new(const WsWheel *wheel, const GPtrArray *companions, WsPlatform platform);
void ws_tree_free(WsTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsTree, ws_tree_free)

/* Follows a path as the kernel would, where "a/../b" needs a. NULL if it leads to no folder. */
char *ws_tree_resolve_folder(const WsTree *tree, const char *path);

/* If a normalised `path` lies below site-packages, adds the rest of it to a string list. It need
 * not exist, and may be NULL. */
void ws_tree_add_site_folder(const WsTree *tree, const char *path, GPtrArray *folders);

/* Is this folder, relative to site-packages, in none of the installed packages? */
bool ws_tree_is_outside(const WsTree *tree, const char *folder);

/* `name` may be a pattern, which the shortest name then answers. */
WsObject *ws_tree_find(const WsTree *tree, const char *folder, const char *name, bool is_pattern);

/* Lends the libraries that have this SONAME or file name, wherever they are; the wheel's own first.
 */
GPtrArray *ws_tree_find_anywhere(const WsTree *tree, const char *name, bool is_pattern);

/* Lends the files that --preload patterns match, those of the companions first. */
GPtrArray *ws_tree_list_preloaded(const WsTree *tree, const GPtrArray *patterns);

/* Lends the wheel's files: the extension modules and programs, the libraries that no file names,
 * with `follows_names` those that are only opened by name, and then the rest. */
GPtrArray *ws_tree_list_top_down(const WsTree *tree, bool follows_names);
