/* A link map: what loading one entry point puts into a process, in the loader's order.
 *
 * The order of loading and the binding of symbols are here. Where a dependency comes from is the
 * business of the function that the caller gives. */
#pragma once

#include "platform/loader/object.h"
#include "platform/tag.h"

typedef enum {
    WS_DEPENDENCY_MISSING,
    WS_DEPENDENCY_FOUND,
    WS_DEPENDENCY_SYSTEM,   /* the tag's policy allows it */
    WS_DEPENDENCY_HOST,     /* it must match the user's kernel, drivers or hardware */
    WS_DEPENDENCY_EXCLUDED, /* the user says that the system has it */
    WS_DEPENDENCY_PROVIDED, /* a requirement should have it */
    WS_DEPENDENCY_DROPPED,  /* a repair removes the need for it */
    WS_DEPENDENCY_ABSENT,   /* it is optional, and not loaded */
} WsDependencyKind;

typedef struct {
    char *name; /* the dependent's, as it asks; a pattern for some dlopen targets */
    bool is_dlopen;
    bool is_optional;
    WsDependencyKind kind;
    WsObject *target; /* if it is not FOUND, the file that the sysroot has of it, or NULL */
    char *how;        /* why it was found there, or the provider's name */
    GPtrArray *tried; /* strings: where it was not; kept only if it is MISSING. NULL in a probe,
                         which gets no `how` either */
} WsDependency;

typedef struct WsMapEntry {
    WsObject *object;
    const struct WsMapEntry *parent; /* NULL for the entry point, and for what is preloaded */
    bool is_opened;                  /* by its parent's dlopen() */
    guint depth;
    guint scope_length; /* how much of the map's scope is there when its symbols are bound */
    /* WsDependency: the same names, in the same order, in every map. Maps in which they lead to the
     * same files may share the array, and with it the `how` of the first. */
    GArray *dependencies;
} WsMapEntry;

typedef struct {
    WsObject *entry_point;
    WsLibc libc;
    GPtrArray *entries; /* WsMapEntry */
    GPtrArray *scope;   /* WsObject: theirs, and the system's libraries where they are known */
    guint64 steps;      /* of work not yet counted: about one for each folder tried */

    /* private */
    GHashTable *by_name;
    GHashTable *by_file;
    GHashTable *from_system;
    GHashTable *from_requirement; /* to the project */
} WsLinkMap;

/* Fills in `dependency`, which starts as MISSING. `map` is the process so far. */
typedef bool WsResolveFunc(WsLinkMap *map, const WsMapEntry *dependent, WsDependency *dependency,
                           void *data, GError **error);

typedef struct {
    WsResolveFunc *resolve;
    void *data;
    WsLibc libc;
    const GPtrArray *preloaded; /* WsObject: what Python code loads first */
    bool follows_names;         /* a file that can dlopen() opens each library that it names */
    bool is_pure;  /* `resolve` changes nothing, and takes what is loaded under the name */
    guint64 steps; /* of all its maps: modules, needs and paths multiply */
} WsWalk;

WsLinkMap *ws_link_map_new(WsWalk *walk, WsObject *entry_point, GError **error);
void ws_link_map_free(WsLinkMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsLinkMap, ws_link_map_free)

/* Adds these steps and those of the map to the walk's, and fails if that is over the limit. */
bool ws_walk_count(WsWalk *walk, WsLinkMap *map, guint64 steps, GError **error);

/* The loader's first step: takes the library that was asked for by this name before or, with
 * glibc, has it as its SONAME. Says whether there is one. */
bool ws_link_map_reuse(const WsLinkMap *map, WsDependency *dependency);

/* Is a library missing for one of the entries from `first` on? */
bool ws_link_map_lacks_library(const WsLinkMap *map, guint first);

/* The requirement from which the process has this library already, or NULL. */
const char *ws_link_map_provider(const WsLinkMap *map, const char *name);

/* NULL if the file is not loaded, or if `map` is NULL. */
const WsMapEntry *ws_link_map_entry(const WsLinkMap *map, const WsObject *object);

/* The library that an import of `dependent` is bound to, or NULL. */
const WsObject *ws_link_map_bind(const WsLinkMap *map, const WsMapEntry *dependent,
                                 const WsSymbol *import);

/* `name` and `entry` may be NULL. */
const WsDependency *ws_map_entry_find(const WsMapEntry *entry, const char *name);

/* "a.so -> libb.so.1" */
char *ws_map_entry_chain(const WsMapEntry *entry);

void ws_dependency_set(WsDependency *dependency, WsDependencyKind kind, WsObject *target,
                       const char *how);
bool ws_dependency_is_pattern(const WsDependency *dependency);

/* Its target if it is FOUND; else NULL. */
static inline WsObject *ws_dependency_found(const WsDependency *dependency)
{
    return dependency->kind == WS_DEPENDENCY_FOUND ? dependency->target : NULL;
}

static inline bool ws_dependency_is_member(const WsDependency *dependency)
{
    return dependency->kind == WS_DEPENDENCY_FOUND && dependency->target->wheel;
}

/* Visits each dependency of each entry of one map. */
#define WS_EACH_DEPENDENCY(dependent, dependency, map)    \
    WS_EACH (const WsMapEntry, dependent, (map)->entries) \
        WS_EACH_IN_ARRAY (const WsDependency, dependency, dependent->dependencies)
