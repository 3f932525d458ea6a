/* The first fault of entry_points.txt, for two rules. PyPI, uv and installer all read it as
 * Python's configparser does, with "=" as the only delimiter, and then ask different things. */
#pragma once

#include "check/audit.h"

typedef enum {
    WS_READER_PYPI,
    WS_READER_INSTALLERS,
} WsEntryPointsReader;

void ws_check_entry_points(WsAudit *audit, WsEntryPointsReader who);
