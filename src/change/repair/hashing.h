/* The eight digits in a bundled library's name. A process loads one library of each name, whichever
 * wheel it comes from, so a name must stand for the file and for all that lies below it. */
#pragma once

#include "change/repair/plan.h"

/* Is this the name of a source file with a hash put into it? */
bool ws_is_hashed_from(const char *name, const char *source_name);

/* For each part that has no name yet, maps the WsPart to its file name. Those are the libraries to
 * be bundled and the ones that an earlier repair bundled, which keep theirs if nothing below them
 * changes. */
GHashTable *ws_plan_hash_names(const WsRepairPlan *plan);
