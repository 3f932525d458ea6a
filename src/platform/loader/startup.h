/* What the processor must be able to do for a wheel's files to load. */
#pragma once

#include "binary/cpu/walk.h"
#include "platform/loader/map.h"
#include "platform/loader/tree.h"

/* How sure it is that a file is loaded on every processor. */
typedef enum {
    WS_START_ALWAYS,  /* it is a module or a program, or one needs it */
    WS_START_PERHAPS, /* nothing links to it, so the package may test the processor first */
    WS_START_VARIANT, /* its path names an extension or a processor, so the package does */
} WsStartKind;

typedef struct {
    const WsCpuFamily *family;
    WsCpuWalk *walk; /* NULL until ws_startup_walk() */
    GArray *loads;   /* WsCpuLoad */
    GArray *kinds;   /* WsStartKind, for each load; rising */

    /* private */
    GHashTable *by_file;
} WsStartup;

/* The scan must have kept the binaries. `maps` are of `tree`, whose machine has a WsCpuFamily. */
WsStartup *ws_startup_new(const WsTree *tree, const GPtrArray *maps);
void ws_startup_free(WsStartup *startup);

/* The slow part, which the functions below need. It touches nothing but the binaries' bytes. */
bool ws_startup_walk(WsStartup *startup, GError **error);

/* Lends the WsCpuUse whose instructions are in this member; NULL if there are none. */
const GPtrArray *ws_startup_uses(const WsStartup *startup, const char *member);

WsStartKind ws_startup_kind(const WsStartup *startup, const WsCpuUse *use);

/* The extensions of those uses; or, if `member` is NULL, of all that are not in a variant. */
WsCpuFeatures ws_startup_needs(const WsStartup *startup, const char *member);
