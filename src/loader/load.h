/* A model of glibc's and musl's loaders: what loading one file would load, and from where. */
#pragma once

#include "loader/root.h"
#include "loader/site.h"

typedef enum {
    WS_LINK_FOUND,
    WS_LINK_SYSTEM,   /* the tag promises it */
    WS_LINK_EXCLUDED, /* the user does */
    WS_LINK_PROVIDED, /* a requirement is known to have it */
    WS_LINK_DRIVER,
    WS_LINK_DROPPED, /* by the loader's `redirect` */
    WS_LINK_MISSING,
} WsLinkKind;

typedef struct {
    char *name; /* as needed; a pattern for some dlopen targets */
    bool is_dlopen;
    WsLinkKind kind;
    WsObject *target; /* if found; also a system library that the root has */
    bool is_off_path; /* found by its name alone: no search path led there */
    char *how;        /* why it was found there, or the provider's name */
    GPtrArray *tried; /* strings: the places where it was not */
} WsLink;

typedef struct WsLoaded {
    WsObject *object;
    const struct WsLoaded *parent; /* NULL for the first */
    bool is_opened;                /* by its parent's dlopen() */
    guint depth;
    GArray *links; /* WsLink */
} WsLoaded;

typedef struct {
    WsObject *first;
    GPtrArray *loaded; /* WsLoaded, in the loader's order */
} WsLoad;

typedef struct WsLoader {
    const WsSite *site;
    const GPtrArray *excluded; /* LIB patterns */
    const GPtrArray *preloads; /* member patterns */

    /* The rest is for `repair`, which also looks wherever a library could be had from. */
    WsRoot *root;
    const GPtrArray *early_folders; /* in the place of LD_LIBRARY_PATH */
    const GPtrArray *late_folders;  /* the system's */

    /* May change what a link leads to before it is followed. */
    void (*redirect)(const WsLoaded *user, WsLink *link, void *data);
    void *redirect_data;
} WsLoader;

/* Whose it is to provide this library: WS_LINK_SYSTEM, _EXCLUDED, _DRIVER, or else _MISSING. */
WsLinkKind ws_loader_promise(const WsLoader *loader, const char *name);

WsLoad *ws_load(const WsLoader *loader, WsObject *first, GError **error);
void ws_load_free(WsLoad *load);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsLoad, ws_load_free)

/* An array that owns WsLoad. */
GPtrArray *ws_loads_new(void);

/* Loads each of the site's extension modules and programs, each library that nothing needs, and
 * then whatever has still not been loaded. */
GPtrArray *ws_load_all(const WsLoader *loader, GError **error);

/* The set of the WsObject that any of them loads. */
GHashTable *ws_loads_objects(const GPtrArray *loads);

/* "a.so -> libb.so.1" */
char *ws_loaded_chain(const WsLoaded *loaded);

void ws_link_set(WsLink *link, WsLinkKind kind, WsObject *target, const char *how);
bool ws_link_is_pattern(const WsLink *link);

/* Visits each link of each file of one load. */
#define WS_EACH_LINK(user, link, load)             \
    WS_EACH (const WsLoaded, user, (load)->loaded) \
        WS_EACH_IN_ARRAY (const WsLink, link, user->links)
