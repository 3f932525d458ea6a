/* Which libraries and programs the repaired wheel has. Making a plan changes nothing. */
#pragma once

#include "change/repair/orders.h"
#include "change/repair/part.h"

typedef struct {
    const WsRepair *repair;
    char *lib_dir;
    WsTree *tree;
    WsOrders *orders;
    WsLoader as_built;           /* loads the wheel as it is */
    WsLoader as_ordered;         /* and as it will be */
    GPtrArray *maps;             /* WsLinkMap, by the second */
    GPtrArray *parts;            /* WsPart: the wheel's own, and then those to be bundled */
    GPtrArray *removed;          /* WsObject: the members that go */
    GHashTable *folders_by_name; /* a part's file name to the folders of all that have it */

    /* private */
    GPtrArray *early_folders;
    GPtrArray *late_folders;
    GHashTable *by_object;
} WsRepairPlan;

WsRepairPlan *ws_repair_plan_new(const WsRepair *repair, GError **error);
void ws_repair_plan_free(WsRepairPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRepairPlan, ws_repair_plan_free)

/* NULL for a file of a companion. */
WsPart *ws_plan_part(const WsRepairPlan *plan, const WsObject *object);
