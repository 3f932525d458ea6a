/* A wheel's libraries and programs: what each needs, and what it is made of. */
#pragma once

#include "base/json.h"
#include "check/audit.h"

/* In the order in which the loader meets them, starting from the extension modules. */
json_t *ws_show_binaries(const WsAudit *audit);

/* `targets` are WsGpuTarget. */
json_t *ws_show_gpu_targets(const GArray *targets);
