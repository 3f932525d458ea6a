/* The search for one library. Each function fills in the link if it finds it. */
#pragma once

#include "platform/loader/load.h"

/* Within the site, exactly where the loader would look. */
bool ws_search_site(const WsLoader *loader, const WsMapEntry *dependent, WsDependency *dependency);

/* Anywhere in the site. Of several files it takes one by its name and place, never by its bytes,
 * which a repair may change. */
bool ws_search_whole_site(const WsLoader *loader, const WsMapEntry *dependent,
                          WsDependency *dependency);

/* In the root: in the loader's order, and then along the RUNPATH of the files above. Returns false
 * only for an error. */
bool ws_search_root(const WsLoader *loader, const WsMapEntry *dependent, WsDependency *dependency,
                    GError **error);
