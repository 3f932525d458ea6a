/* Findings as a compiler would print them, or as GitHub annotations. */
#pragma once

#include "report/pen.h"

void ws_write_findings(WsPen *pen, const WsResult *result);

/* One line for each rule. */
void ws_write_findings_briefly(WsPen *pen, const WsResult *result);

void ws_annotate_findings(WsPen *pen, const WsResult *result);
void ws_annotate_error(WsPen *pen, const WsResult *result);
