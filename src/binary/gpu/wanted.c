#include "binary/gpu/code.h"

static bool add_targets(GPtrArray *wanted, char *item)
{
    if (ws_text_matches("(sm|compute)_\\d{2,3}[af]?|gfx[0-9a-f]+(-\\d+)?(-generic)?(:[a-z]+[+-])*",
                        item)) {
        item[strcspn(item, ":")] = '\0'; /* the inventory does not tell features apart */
        ws_strings_add_once(wanted, item);
        return true;
    }
    /* PyTorch's spelling has PTX only if it says so, and CMake's unless it says "real". */
    g_auto(GStrv) group = ws_text_capture(
        "(?|(\\d{1,2})\\.(\\d[af]?)(\\+ptx)?|()(\\d{2,3}[af]?)(-real|-virtual)?)", item);
    if (!group)
        return false;
    if (!g_str_equal(group[3], "-virtual"))
        ws_strings_add(wanted, "sm_%s%s", group[1], group[2]);
    if (*group[1] ? *group[3] : !g_str_equal(group[3], "-real"))
        ws_strings_add(wanted, "compute_%s%s", group[1], group[2]);
    return true;
}

GPtrArray *ws_gpu_parse_wanted(const char *text, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_autoptr(GPtrArray) items = ws_strings_split(lower, ";, \t");
    g_autoptr(GPtrArray) wanted = ws_strings_new();
    const char *rejected = NULL;
    WS_EACH (char, item, items)
        if (*item && !add_targets(wanted, item))
            rejected = item;
    if (wanted->len > 0 && !rejected)
        return g_steal_pointer(&wanted);
    return ws_fail_null(
        error, WS_ERROR_USAGE,
        "\"%s\" is not a GPU target; write it like 9.0, 9.0+PTX, 90-real, sm_90a or gfx90a",
        rejected ? rejected : text);
}

bool ws_gpu_target_satisfies(const char *found, const char *wanted)
{
    if (!g_str_has_prefix(found, wanted))
        return false;
    const char *rest = found + strlen(wanted);
    return !*rest ||
           (g_str_has_prefix(wanted, "sm_") && (g_str_equal(rest, "a") || g_str_equal(rest, "f")));
}

bool ws_gpu_target_is_admitted(const char *found, const char *wanted)
{
    g_autofree char *machine_code =
        g_str_has_prefix(found, "compute_") ? g_strconcat("sm", strchr(found, '_'), NULL) : NULL;
    return ws_gpu_target_satisfies(found, wanted) ||
           (machine_code && ws_gpu_target_satisfies(machine_code, wanted));
}
