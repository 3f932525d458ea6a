/* The files that --replace and --add-lib bring. */
#pragma once

#include "change/repair/context.h"
#include "platform/loader/tree.h"

/* A library that the user named. */
typedef struct {
    WsObject *object;
    char *pattern;               /* of --replace; else NULL */
    char *file_name;             /* of --add-lib; else NULL */
    bool is_implied;             /* by the replacement of its family */
    char *displaced;             /* the first library that it has taken the place of, or NULL */
    const WsObject *predecessor; /* that library, if it is a member */
} WsSupply;

/* An array of WsSupply, each of them hashed. */
GArray *ws_supplies_open(const WsRepair *repair, const WsTree *tree, GError **error);

/* The file with this SONAME, or NULL. */
const WsObject *ws_supplies_find(const GArray *supplies, const char *soname);

void ws_supply_note_displaced(WsSupply *supply, const char *library);
