/* The writers of each format, which report.c chooses among. */
#pragma once

#include "report/printer.h"

/* text.c, for text and github, which differ only in how they give findings. The first is the whole
 * report, which for most commands is the second for each wheel and then the third. */
void ws_write_results(WsPrinter *printer, const GPtrArray *results);
void ws_write_result(WsPrinter *printer, const WsResult *result);
void ws_write_totals(WsPrinter *printer, const GPtrArray *results);

/* findings.c: each once, however many of `files` (WsResult) have it. */
void ws_write_findings(WsPrinter *printer, const GPtrArray *files);

/* files.c. The first lends the results that were not passed over, and settles how they are named.
 */
GPtrArray *ws_list_files(WsPrinter *printer, const GPtrArray *results);
void ws_write_table(WsPrinter *printer, const GPtrArray *files);
void ws_write_file_list(WsPrinter *printer, const GPtrArray *files, guint margin);

/* github.c. False if there was no room for all of `lines`, which the log must then have. */
bool ws_annotate(WsPrinter *printer, WsSeverity severity, const char *title, const GString *lines);
void ws_annotate_error(WsPrinter *printer, const WsResult *result);
void ws_annotate_rest(WsPrinter *printer);

json_t *ws_json_of_results(WsCommand command, const GPtrArray *results);

/* All the rules if `rule` is NULL. */
json_t *ws_json_of_rules(const WsRule *rule);

/* In ASCII that holds no command for a CI runner and no tag for a browser. */
void ws_json_append(GString *out, const json_t *document, size_t jansson_flags);
