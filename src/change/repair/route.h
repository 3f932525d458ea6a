/* One part's search path, while it is worked out. */
#pragma once

#include "change/repair/plan.h"

typedef struct {
    const WsRepairPlan *plan;
    WsPart *part;
    GPtrArray *present;  /* strings: the entries that the file has */
    GPtrArray *entries;  /* strings: those that it gets if it is edited */
    GPtrArray *typed;    /* strings: those of --rpath, which follow the others */
    GHashTable *folders; /* a set: where the last two lead, as installed */
    GPtrArray *promised; /* WsDependency: those to the wheel's copy of what the system has too */
    bool is_rewritten;   /* the present ones do not do */
} WsRoute;

/* `used_rpaths`, a set, gains each --rpath that matches the part. */
WsRoute ws_route_start(const WsRepairPlan *plan, WsPart *part, GHashTable *used_rpaths);
void ws_route_clear(WsRoute *route);

/* Does it lead to this installed folder? */
bool ws_route_reaches(const WsRoute *route, const char *folder);

/* Does it lead to a part of this file name, which some part must have? */
bool ws_route_finds(const WsRoute *route, const char *name);

void ws_route_add(WsRoute *route, const char *entry);
void ws_route_add_typed(WsRoute *route);

/* Is the file edited, as things stand? */
bool ws_route_is_written(const WsRoute *route);

/* Gives the part its new path, unless the file can stay as it is. */
void ws_route_finish(const WsRoute *route);
