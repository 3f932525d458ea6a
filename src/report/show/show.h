/* What `wheelseal show` tells of a wheel, as the "facts" object of docs/json.md. */
#pragma once

#include "base/json.h"
#include "check/audit.h"

json_t *ws_show_facts(const WsAudit *audit);
