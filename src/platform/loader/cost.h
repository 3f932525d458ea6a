/* The work that loading means, for the model and for the rules that read its result. Modules,
 * needs and search paths multiply, so a limit on each alone would not bound it.
 *
 * The unit is a step: about one library looked for in one folder. */
#pragma once

#include "platform/loader/load.h"

/* The most that the search for this link can take. */
guint64 ws_cost_of_search(const WsLoader *loader, const WsMapEntry *dependent,
                          const WsDependency *dependency);

/* Keeping a resolved link, and reporting it if it is missing. */
guint64 ws_cost_of_link(const WsDependency *dependency);

/* Judging a file's search path, and looking for its imports in each file of the load. */
guint64 ws_cost_of_judging(const WsLinkMap *map, const WsObject *object);
