#include "check/table.h"

#define LIST(name) &ws_rule_##name,
const WsRule *const ws_rules[] = {WS_EACH_RULE(LIST) NULL};

const WsRule *ws_rule_find(const char *id, GError **error)
{
    g_autoptr(GPtrArray) ids = g_ptr_array_new();
    for (const WsRule *const *rule = ws_rules; *rule; rule++) {
        if (g_str_equal((*rule)->id, id))
            return *rule;
        g_ptr_array_add(ids, (char *)(*rule)->id);
    }
    const char *nearest = ws_text_nearest(id, ids);
    return ws_fail_null(error, WS_ERROR_USAGE, "there is no rule \"%s\"; %s%s%s", id,
                        nearest ? "did you mean " : "see `wheelseal rules`", nearest ? nearest : "",
                        nearest ? "?" : "");
}

const WsRule *ws_rule_of_refusal(const GError *error)
{
    return error && error->domain != WS_ERROR ? ws_rule_find(g_quark_to_string(error->domain), NULL)
                                              : NULL;
}
