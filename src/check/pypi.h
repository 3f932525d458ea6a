/* The part of pypi-upload that reads METADATA. */
#pragma once

#include "check/audit.h"

void ws_check_pypi_metadata(WsAudit *audit);
