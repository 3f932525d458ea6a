/* Which projects on PyPI provide which libraries to other wheels: torch, and data/providers.txt. */
#pragma once

#include "wheel/requirement.h"

/* One folder of one project. */
typedef struct {
    char *project;
    char *folder;         /* below site-packages */
    GPtrArray *libraries; /* patterns */
    bool is_optional;     /* only an extra of the wheel brings it */
} WsProvider;

void ws_provider_free(WsProvider *provider);

/* Takes the newest known release that the requirement admits, and says whether there is one. Adds
 * its folders to `providers`, and its own Requires-Dist to the string list `requires`. */
bool ws_provider_look_up(const WsRequirement *requirement, bool is_optional, GPtrArray *providers,
                         GPtrArray *requires);

/* Whether importing the project loads its libraries, so that others need no path to them. */
bool ws_provider_preloads(const char *project);

/* Does the path lead into a provider's package, as "/env/nvidia/cublas/lib" does? */
bool ws_provider_owns_folder(const char *path);

/* Has one of NVIDIA's projects, or any provider, some version of this library? */
bool ws_provider_is_nvidia(const char *soname);
bool ws_provider_is_known(const char *soname);
