/* Which projects on PyPI provide which libraries to other wheels. */
#pragma once

#include "wheel/requirement.h"

/* A set of the known groups of libraries, with a bit for each. */
typedef guint64 WsOffer;

/* What a wheel of this project (normalised) has. `extras` may be NULL. */
WsOffer ws_provider_offer(const char *project, const GPtrArray *extras);
bool ws_offer_has(WsOffer offer, const char *soname);

/* Whether importing the project loads its libraries, so that others need no path to them. */
bool ws_provider_preloads(const char *project);

/* Lends the end of a path that leads into a provider's package, such as "nvidia/cublas/lib"; or
 * NULL. */
const char *ws_provider_folder_in(const char *path);

bool ws_provider_is_nvidia(const char *soname);
