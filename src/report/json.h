/* The JSON of docs/json.md. */
#pragma once

#include "report/report.h"

json_t *ws_json_of_results(WsCommand command, const GPtrArray *results);

/* All the rules if `rule` is NULL. */
json_t *ws_json_of_rules(const WsRule *rule);

/* In ASCII that holds no command for a CI runner and no tag for a browser. */
void ws_json_append(GString *out, const json_t *document, size_t jansson_flags);
