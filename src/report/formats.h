/* The writers of each format, which report.c chooses among. */
#pragma once

#include "report/printer.h"

/* For text and github, which differ only in how they give findings. */
void ws_write_result(WsPrinter *printer, const WsResult *result);
void ws_write_findings(WsPrinter *printer, const WsResult *result);
void ws_annotate_error(WsPrinter *printer, const WsResult *result);

/* The last line of a run over several wheels. */
void ws_write_totals(WsPrinter *printer, const GPtrArray *results);

json_t *ws_json_of_results(WsCommand command, const GPtrArray *results);

/* All the rules if `rule` is NULL. */
json_t *ws_json_of_rules(const WsRule *rule);

/* In ASCII that holds no command for a CI runner and no tag for a browser. */
void ws_json_append(GString *out, const json_t *document, size_t jansson_flags);
