#include "binary/gpu/code.h"

static bool add_targets(GPtrArray *wanted, const char *item)
{
    if (ws_text_matches("(sm|compute)_\\d{2,3}[af]?|gfx[0-9a-f]+(-\\d+)?(-generic)?(:[a-z]+[+-])*",
                        item)) {
        ws_strings_add_once(wanted, item);
        return true;
    }
    if (!ws_text_matches("\\d{1,2}\\.\\d[af]?(\\+ptx)?", item))
        return false;
    g_autoptr(GString) number = g_string_new_len(item, (gssize)strcspn(item, "+"));
    g_string_replace(number, ".", "", 1);
    g_ptr_array_add(wanted, g_strconcat("sm_", number->str, NULL));
    if (strchr(item, '+'))
        g_ptr_array_add(wanted, g_strconcat("compute_", number->str, NULL));
    return true;
}

GPtrArray *ws_gpu_parse_wanted(const char *text, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autoptr(GPtrArray) items = ws_strings_split(lower, ";, \t");
    g_autoptr(GPtrArray) wanted = ws_strings_new();
    const char *rejected = NULL;
    WS_EACH (const char, item, items)
        if (*item && !add_targets(wanted, item))
            rejected = item;
    if (wanted->len > 0 && !rejected)
        return g_steal_pointer(&wanted);
    return ws_fail_null(error, WS_ERROR_USAGE,
                        "\"%s\" is not a GPU target; write it like 9.0, 9.0+PTX, sm_90a or gfx90a",
                        rejected ? rejected : text);
}

bool ws_gpu_target_satisfies(const char *found, const char *wanted)
{
    if (!g_str_has_prefix(found, wanted))
        return false;
    const char *rest = found + strlen(wanted);
    if (g_str_has_prefix(wanted, "gfx"))
        return !*rest || *rest == ':';
    return !*rest || g_str_equal(rest, "a") || g_str_equal(rest, "f");
}

bool ws_gpu_target_is_admitted(const char *found, const char *wanted)
{
    bool is_ptx_of_wanted = g_str_has_prefix(found, "compute_") && g_str_has_prefix(wanted, "sm_");
    return is_ptx_of_wanted ? ws_gpu_target_satisfies(strchr(found, '_'), strchr(wanted, '_'))
                            : ws_gpu_target_satisfies(found, wanted);
}
