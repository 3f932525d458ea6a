/* The JSON of docs/json.md. */
#include "base/json.h"
#include "report/formats.h"

#define SCHEMA 1

static json_t *describe_finding(const WsFinding *finding)
{
    return json_pack("{ss ss so* so* so so ss}", "rule", finding->rule->id, "severity",
                     ws_severity_name(finding->severity), "member", ws_json_text(finding->member),
                     "likewise", finding->likewise ? ws_json_texts(finding->likewise) : NULL,
                     "message", ws_json_text(finding->message), "details",
                     ws_json_texts(finding->details), "remedy", finding->rule->remedy);
}

static json_t *describe_actions(const WsPlan *plan)
{
    json_t *actions = json_array();
    g_autoptr(GPtrArray) shown = ws_plan_actions(plan);
    WS_EACH (const WsOperation, action, shown)
        json_array_append_new(actions, json_pack("{ss so* so* so}", "kind", action->verb, "member",
                                                 ws_json_text(ws_action_member(action)), "source",
                                                 ws_json_text(action->source), "message",
                                                 ws_json_text(action->reason)));
    return actions;
}

static json_t *describe_result(WsCommand command, const WsResult *result)
{
    json_t *wheel = json_object();
    json_object_set_new(wheel, "path", ws_json_text(result->path));
    json_object_set_new(wheel, "old_path", ws_json_text(result->old_path));
    json_object_set_new(wheel, "recipe", ws_json_text(result->recipe));
    json_object_set_new(wheel, "status", json_integer(ws_result_status(result)));
    json_object_set_new(wheel, "error",
                        ws_json_text(result->error ? result->error->message : NULL));
    json_object_set_new(wheel, "output", ws_json_text(result->output));
    json_object_set_new(wheel, "sha256", ws_json_text(result->sha256));
    json_object_set_new(wheel, "planned_output", ws_json_text(result->planned_output));
    if (command & WS_WRITERS)
        json_object_set_new(wheel, "actions", describe_actions(result->plan));
    if (result->output_size > 0) {
        json_object_set_new(wheel, "input_size", ws_json_count(result->input_size));
        json_object_set_new(wheel, "output_size", ws_json_count(result->output_size));
    }
    json_t *findings = json_array();
    const WsRule *refusal = ws_rule_of_refusal(result->error);
    g_autoptr(GPtrArray) no_details = ws_strings_new();
    if (result->error && refusal)
        json_array_append_new(findings,
                              describe_finding(&(WsFinding){refusal, WS_SEVERITY_ERROR, NULL,
                                                            result->error->message, no_details}));
    WS_EACH (const WsFinding, finding, result->findings)
        json_array_append_new(findings, describe_finding(finding));
    json_object_set_new(wheel, "findings", findings);
    json_object_set_new(wheel, "waived", json_integer(result->waived));
    if (result->has_unexamined_binaries)
        json_object_set_new(wheel, "unexamined_binaries", json_true());
    json_object_set(wheel, "facts", result->facts);
    json_object_set(wheel, "estimates", result->estimates);
    return wheel;
}

json_t *ws_json_of_results(WsCommand command, const GPtrArray *results)
{
    json_t *wheels = json_array();
    g_autoptr(GPtrArray) passed_over = g_ptr_array_new();
    WS_EACH (const WsResult, result, results) {
        if (result->is_passed_over)
            g_ptr_array_add(passed_over, result->path);
        else
            json_array_append_new(wheels, describe_result(command, result));
    }
    return json_pack("{si so so*}", "schema", SCHEMA, "wheels", wheels, "passed_over",
                     passed_over->len ? ws_json_texts(passed_over) : NULL);
}

static json_t *describe_rule(const WsRule *rule)
{
    g_autofree char *explanation = ws_rule_explain(rule);
    const char *kind = rule->run ? "check" : rule->flags & WS_RULE_REFUSAL ? "refusal" : "change";
    return json_pack("{ss ss ss ss ss ss}", "id", rule->id, "kind", kind, "severity",
                     ws_severity_name(rule->severity), "summary", rule->summary, "explanation",
                     explanation, "remedy", rule->remedy);
}

json_t *ws_json_of_rules(const WsRule *rule)
{
    json_t *rules = json_array();
    for (const WsRule *const *each = ws_rules; *each; each++)
        if (!rule || *each == rule)
            json_array_append_new(rules, describe_rule(*each));
    return json_pack("{si so}", "schema", SCHEMA, "rules", rules);
}

void ws_json_append(GString *out, const json_t *document, size_t jansson_flags)
{
    char *text = json_dumps(document, jansson_flags | JSON_ENSURE_ASCII);
    /* Outside a string none of these can occur, and inside one the escape means the same. */
    for (const char *place = text; *place; place++) {
        if (*place == '<' || *place == '\x7f' || (place[0] == '#' && place[1] == '#'))
            g_string_append_printf(out, "\\u%04x", (guint8)*place);
        else
            g_string_append_c(out, *place);
    }
    g_string_append_c(out, '\n');
    free(text);
}
