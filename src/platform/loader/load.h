/* A model of glibc's and musl's loaders: what loading one file would load, and from where. */
#pragma once

#include "platform/loader/root.h"
#include "platform/loader/tree.h"

typedef enum {
    WS_DEPENDENCY_FOUND,
    WS_DEPENDENCY_SYSTEM,   /* the tag promises it */
    WS_DEPENDENCY_EXCLUDED, /* the user does */
    WS_DEPENDENCY_PROVIDED, /* a requirement is known to have it */
    WS_DEPENDENCY_DRIVER,
    WS_DEPENDENCY_DROPPED, /* by the loader's `redirect` */
    WS_DEPENDENCY_MISSING,
} WsDependencyKind;

typedef struct {
    char *name; /* as needed; a pattern for some dlopen targets */
    bool is_dlopen;
    WsDependencyKind kind;
    WsObject *target; /* if found; also a system library that the root has */
    bool is_off_path; /* found by its name alone: no search path led there */
    char *how;        /* why it was found there, or the provider's name */
    GPtrArray *tried; /* strings: the places where it was not */
} WsDependency;

typedef struct WsMapEntry {
    WsObject *object;
    const struct WsMapEntry *parent; /* NULL for the first */
    bool is_opened;                  /* by its parent's dlopen() */
    guint depth;
    GArray *dependencies; /* WsDependency */
} WsMapEntry;

typedef struct {
    WsObject *entry_point;
    GPtrArray *entries; /* WsMapEntry, in the loader's order */
} WsLinkMap;

typedef struct WsLoader {
    const WsTree *tree;
    const GPtrArray *excluded; /* LIB patterns */
    const GPtrArray *preloads; /* member patterns */

    /* The rest is for `repair`, which also looks wherever a library could be had from. */
    WsRoot *root;
    const GPtrArray *early_folders; /* in the place of LD_LIBRARY_PATH */
    const GPtrArray *late_folders;  /* the system's */

    /* May change what a link leads to before it is followed. */
    void (*redirect)(const WsMapEntry *dependent, WsDependency *dependency, void *data);
    void *redirect_data;
} WsLoader;

/* Whose it is to provide this library: WS_DEPENDENCY_SYSTEM, _EXCLUDED, _DRIVER, or else _MISSING.
 */
WsDependencyKind ws_loader_promise(const WsLoader *loader, const char *name);

WsLinkMap *ws_load(const WsLoader *loader, WsObject *first, GError **error);
void ws_link_map_free(WsLinkMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsLinkMap, ws_link_map_free)

/* An array that owns WsLinkMap. */
GPtrArray *ws_loads_new(void);

/* Loads each of the site's extension modules and programs, each library that nothing needs, and
 * then whatever has still not been loaded. */
GPtrArray *ws_load_all(const WsLoader *loader, GError **error);

/* The set of the WsObject that any of them loads. */
GHashTable *ws_loads_objects(const GPtrArray *maps);

/* "a.so -> libb.so.1" */
char *ws_map_entry_chain(const WsMapEntry *loaded);

void ws_link_set(WsDependency *dependency, WsDependencyKind kind, WsObject *target,
                 const char *how);
bool ws_dependency_is_pattern(const WsDependency *dependency);

/* Visits each link of each file of one load. */
#define WS_EACH_DEPENDENCY(dependent, dependency, map)    \
    WS_EACH (const WsMapEntry, dependent, (map)->entries) \
        WS_EACH_IN_ARRAY (const WsDependency, dependency, dependent->dependencies)
