/* Where glibc's and musl's ld.so look for a library. The answer depends on the files alone. */
#pragma once

#include "platform/loader/map.h"
#include "platform/loader/sysroot.h"
#include "platform/loader/tree.h"

/* All that the loader can see. Of the user's machine, only the tree is known. */
typedef struct {
    const WsTree *tree;
    WsSysroot *sysroot;              /* may be NULL, and then the next two are */
    const GPtrArray *library_path;   /* folders, in the place of LD_LIBRARY_PATH */
    const GPtrArray *system_folders; /* where it looks last */
} WsMachine;

#define WS_BY_LIBRARY_PATH "the library path" /* the `how` of what is found there */

/* These fill in `dependency` if they find it, and are false only for an error. The first is the
 * loader's search for a library that it has not loaded yet, and the others are its steps. */
bool ws_search(const WsMachine *machine, WsLinkMap *map, const WsMapEntry *dependent,
               WsDependency *dependency, GError **error);
bool ws_search_path_of(const WsMachine *machine, WsLinkMap *map, WsObject *owner,
                       WsDependency *dependency, GError **error);
bool ws_search_folder(const WsMachine *machine, const char *folder, const char *how,
                      WsDependency *dependency, GError **error);

/* The folders below site-packages that the search for a need of `dependent` passes, as they are
 * spelled: they need not exist in the tree. The environment's own lib/ is "../..". */
GPtrArray *ws_search_site_folders(const WsTree *tree, const WsLinkMap *map,
                                  const WsMapEntry *dependent);

/* The entries of a file's RUNPATH or RPATH, as a string list. */
GPtrArray *ws_search_path_entries(const WsBinary *binary, WsLibc libc);

/* If the entry starts with $ORIGIN or ${ORIGIN}, lends the rest; else NULL. */
const char *ws_entry_after_origin(const char *entry);

/* The entry that leads from `origin` to `folder`, and the reverse by its spelling alone; that is
 * NULL unless it starts with $ORIGIN. */
char *ws_entry_to(const char *origin, const char *folder);
char *ws_entry_folder(const char *origin, const char *entry);

/* The folder that an entry of `owner` leads to in the tree, or in the sysroot; or NULL. */
char *ws_entry_in_tree(const WsTree *tree, const WsObject *owner, const char *entry);
char *ws_entry_in_sysroot(const WsMachine *machine, const WsObject *owner, const char *entry);
