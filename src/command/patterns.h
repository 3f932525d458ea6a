/* Paths with wildcards, which reach us unexpanded from a recipe or from between quotes. */
#pragma once

#include "base/base.h"

/* Adds the matching paths, sorted, to a string list. A path that exists or has no wildcard stands
 * for itself. The error does not name the pattern. */
bool ws_pattern_expand(const char *pattern, GPtrArray *paths, GError **error);

/* For a pattern that must match exactly one path. The error names it. */
char *ws_pattern_expand_one(const char *pattern, GError **error);
