/* The part of tag-mismatch that concerns extension modules. A wheel may hold several builds of one
 * module, so a module is at fault only if none of its builds fits. */
#pragma once

#include "check/audit.h"

typedef struct {
    const WsMember *member;
    bool has_namesake; /* one in another folder fits, and the package's code may choose that */
} WsMisfit;

/* A module that has no build for this platform. Its member is NULL if there is none. */
WsMisfit ws_find_foreign_extension(const WsAudit *audit, WsPlatform platform);

/* Reports the modules that the tags' Python would not find under their file names. */
void ws_check_extension_suffixes(WsAudit *audit);
