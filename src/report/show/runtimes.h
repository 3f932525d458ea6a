/* The numerical runtimes that a wheel holds or needs. */
#pragma once

#include "base/json.h"
#include "check/audit.h"

json_t *ws_show_cuda_linkage(const WsAudit *audit);
json_t *ws_show_openmp(const WsAudit *audit);
json_t *ws_show_blas(const WsAudit *audit);
