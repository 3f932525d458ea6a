/* What an installer brings along with a wheel: its Requires-Dist, and theirs in turn as far as a
 * companion or the table of providers tells them. */
#pragma once

#include "platform/provider.h"
#include "wheel/wheel.h"

typedef enum {
    WS_DEMAND_NONE,
    WS_DEMAND_EXTRA, /* only with an extra of the wheel */
    WS_DEMAND_ALWAYS,
} WsDemand;

typedef struct {
    const WsWheel *wheel;
    char *project;
    WsDemand demand;
    char *conflict; /* a requirement that its version does not satisfy, or NULL */
} WsCompanion;

typedef struct {
    GArray *companions;   /* WsCompanion */
    GPtrArray *providers; /* WsProvider: those that are not companions, the optional ones last */
    bool has_preloader;   /* see ws_provider_preloads() */
    GHashTable *unknown;  /* the other requirements: from a part of a name to the project */
    GHashTable *unpinned; /* a set of those projects, for which installers choose the release */
    GString *names;       /* of the required projects that are not companions, between spaces */
} WsSupply;

/* `arch` is NULL if the wheel is for no known platform, and then nothing is required. */
WsSupply *ws_supply_new(const WsWheel *wheel, const GPtrArray *companions, const WsArch *arch);
void ws_supply_free(WsSupply *supply);

/* The first provider that has this library, or NULL. */
const WsProvider *ws_supply_provider(const WsSupply *supply, const char *soname, bool with_extras);

/* A required project whose files are unknown, and whose name fits this folder of site-packages or,
 * if that is NULL, the library; or NULL. */
const char *ws_supply_guess(const WsSupply *supply, const char *soname, const char *folder);

/* Might importing a requirement put this symbol in the global scope? torch does so, and others are
 * suspected if the symbol starts with a part of their name, as MPI_Init does for mpi4py. */
bool ws_supply_may_define(const WsSupply *supply, const char *symbol);
