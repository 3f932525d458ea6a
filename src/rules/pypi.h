/* The parts of pypi-upload that read the text files of .dist-info. */
#pragma once

#include "rules/audit.h"

void ws_check_pypi_metadata(WsAudit *audit);
void ws_check_pypi_entry_points(WsAudit *audit);
