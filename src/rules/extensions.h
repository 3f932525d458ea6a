/* The part of tag-mismatch that concerns extension modules. A wheel may hold several builds of one
 * module, so a module is at fault only if none of its builds fits. */
#pragma once

#include "rules/audit.h"

/* A module that has no build for this platform, or NULL. */
const WsMember *ws_find_stranded_extension(const WsWheel *wheel, WsPlatform platform);

/* Reports the modules that the tags' Python would not find under their file names. */
void ws_check_extension_suffixes(WsAudit *audit);
