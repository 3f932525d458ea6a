#include "change/plan.h"

static void free_operation(void *pointer)
{
    WsOperation *operation = pointer;
    g_free(operation->member);
    g_free(operation->source);
    g_free(operation->reason);
    g_free(operation->brief);
    g_free(operation->destination);
    g_free(operation->value);
    ws_wheel_name_free(operation->name);
    ws_content_unref(operation->content);
    ws_binary_unref(operation->binary);
    g_clear_pointer(&operation->relink, ws_relink_unref);
    g_free(operation->debug_path);
    ws_repack_free(operation->repack);
    g_free(operation->provenance.path);
    g_ptr_array_unref(operation->provenance.aliases);
    g_ptr_array_unref(operation->provenance.unmatched);
    g_free(operation);
}

WsPlan *ws_plan_new(void)
{
    WsPlan *plan = g_new(WsPlan, 1);
    *plan = (WsPlan){g_ptr_array_new_with_free_func(free_operation), ws_findings_new(),
                     .reported = ws_table_new(NULL)};
    return plan;
}

void ws_plan_free(WsPlan *plan)
{
    g_ptr_array_unref(plan->operations);
    g_ptr_array_unref(plan->findings);
    g_hash_table_unref(plan->reported);
    g_free(plan);
}

WsOperation *ws_plan_add(WsPlan *plan, WsOperationKind kind, const char *verb, const char *member,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    WsOperation *operation = g_new(WsOperation, 1);
    *operation =
        (WsOperation){kind, verb, g_strdup(member),
                      .reason = format ? g_strdup_vprintf(format, arguments) : g_strdup(""),
                      .provenance = {.aliases = ws_strings_new(), .unmatched = ws_strings_new()}};
    va_end(arguments);
    g_ptr_array_add(plan->operations, operation);
    return operation;
}

void ws_operation_set_bytes(WsOperation *operation, WsContent *content, WsBinary *binary)
{
    ws_content_unref(operation->content);
    ws_binary_unref(operation->binary);
    operation->content = content;
    operation->binary = binary;
}

void ws_plan_set_field(WsPlan *plan, const char *member, const char *field, const char *value)
{
    WsOperation *operation = ws_plan_add(plan, WS_OP_SET, "update", member, "%s: %s", field, value);
    operation->field = field;
    operation->value = g_strdup(value);
}

void ws_plan_report_as(WsPlan *plan, const WsRule *rule, WsSeverity severity, const char *member,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_hash_table_add(plan->reported, g_strjoin("\n", rule->id, message, member, NULL)))
        ws_findings_add(plan->findings, rule, severity, member, message);
}

bool ws_plan_has_effect(const WsPlan *plan)
{
    WS_EACH (const WsOperation, operation, plan->operations)
        if (operation->has_effect)
            return true;
    return false;
}

GPtrArray *ws_plan_actions(const WsPlan *plan)
{
    GPtrArray *actions = g_ptr_array_new();
    WS_EACH (WsOperation, operation, plan->operations)
        if (operation_index < plan->executed && operation->verb &&
            (operation->has_effect || operation->kind == WS_OP_NOTE))
            g_ptr_array_add(actions, operation);
    return actions;
}
