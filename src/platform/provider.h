/* Which projects on PyPI provide which libraries to other wheels. */
#pragma once

#include "wheel/requirement.h"

/* Does a wheel of this project (normalised) have the library? `extras` may be NULL. */
bool ws_provider_has(const char *project, const GPtrArray *extras, const char *soname);

/* Whether importing the project loads its libraries, so that others need no path to them. */
bool ws_provider_preloads(const char *project);

/* Lends the end of a path that leads into a provider's package, such as "nvidia/cublas/lib"; or
 * NULL. */
const char *ws_provider_folder_in(const char *path);

bool ws_provider_is_nvidia(const char *soname);
