/* The formats text and github, which differ only in how they give findings. */
#pragma once

#include "report/pen.h"

void ws_write_result(WsPen *pen, const WsResult *result);

/* The last line of a run over several wheels. */
void ws_write_totals(WsPen *pen, const GPtrArray *results);
