/* The formats text and github, which differ only in how they give findings. */
#pragma once

#include "report/printer.h"

void ws_write_result(WsPrinter *printer, const WsResult *result);
void ws_write_findings(WsPrinter *printer, const WsResult *result);
void ws_annotate_error(WsPrinter *printer, const WsResult *result);

/* The last line of a run over several wheels. */
void ws_write_totals(WsPrinter *printer, const GPtrArray *results);
