/* Findings as a compiler would print them, or as GitHub annotations. */
#pragma once

#include "report/printer.h"

void ws_write_findings(WsPrinter *printer, const WsResult *result);

/* One line for each rule. */
void ws_write_findings_briefly(WsPrinter *printer, const WsResult *result);

void ws_annotate_findings(WsPrinter *printer, const WsResult *result);
void ws_annotate_error(WsPrinter *printer, const WsResult *result);
