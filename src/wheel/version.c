#include "wheel/version.h"

enum {
    EPOCH = 1,
    RELEASE,
    PRE_KIND,
    PRE_NUMBER,
    POST_KIND,
    POST_NUMBER,
    DEV_KIND,
    DEV_NUMBER,
    LOCAL,
};

static const char version_pattern[] = "v?(?:(\\d+)!)?(\\d+(?:\\.\\d+)*)"
                                      "(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\\d*))?"
                                      "(?|(-)(\\d+)|[-_.]?(post|rev|r)[-_.]?(\\d*))?"
                                      "(?:[-_.]?(dev)[-_.]?(\\d*))?"
                                      "(?:\\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?";

bool ws_project_is_valid(const char *name)
{
    return ws_text_matches("[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?", name);
}

char *ws_project_normalize(const char *name)
{
    GString *normal = g_string_new(NULL);
    for (; *name; name++) {
        if (!strchr("-_.", *name))
            g_string_append_c(normal, g_ascii_tolower(*name));
        else if (normal->len == 0 || normal->str[normal->len - 1] != '_')
            g_string_append_c(normal, '_');
    }
    return g_string_free(normal, false);
}

bool ws_projects_equal(const char *a, const char *b)
{
    g_autofree char *normal_a = ws_project_normalize(a);
    g_autofree char *normal_b = ws_project_normalize(b);
    return g_str_equal(normal_a, normal_b);
}

/* A number loses its leading zeros, and an absent one is zero. */
static const char *trim_number(const char *part)
{
    if (part[strspn(part, "0123456789")])
        return part;
    part += strspn(part, "0");
    return *part ? part : "0";
}

static void append_parts(GString *normal, const char *text)
{
    g_autoptr(GPtrArray) parts = ws_strings_split(text, "-_.");
    WS_EACH (const char, part, parts)
        g_string_append_printf(normal, "%s%s", part_index ? "." : "", trim_number(part));
}

static char *normalize(const char *version, bool without_trailing_zeros)
{
    g_autofree char *lower = g_ascii_strdown(version, -1);
    g_auto(GStrv) group = ws_text_capture(version_pattern, lower);
    if (!group)
        return NULL;

    GString *normal = g_string_new(NULL);
    if (!g_str_equal(trim_number(group[EPOCH]), "0"))
        g_string_append_printf(normal, "%s!", trim_number(group[EPOCH]));
    append_parts(normal, group[RELEASE]);
    while (without_trailing_zeros && g_str_has_suffix(normal->str, ".0"))
        g_string_truncate(normal, normal->len - 2);
    const char *pre = *group[PRE_KIND] == 'a' ? "a" : *group[PRE_KIND] == 'b' ? "b" : "rc";
    if (*group[PRE_KIND])
        g_string_append_printf(normal, "%s%s", pre, trim_number(group[PRE_NUMBER]));
    if (*group[POST_KIND])
        g_string_append_printf(normal, ".post%s", trim_number(group[POST_NUMBER]));
    if (*group[DEV_KIND])
        g_string_append_printf(normal, ".dev%s", trim_number(group[DEV_NUMBER]));
    if (*group[LOCAL])
        append_parts(g_string_append_c(normal, '+'), group[LOCAL]);
    return g_string_free(normal, false);
}

char *ws_version_normalize(const char *version)
{
    return normalize(version, false);
}

bool ws_versions_equal(const char *a, const char *b)
{
    g_autofree char *normal_a = normalize(a, true);
    g_autofree char *normal_b = normalize(b, true);
    return normal_a && normal_b ? g_str_equal(normal_a, normal_b) : g_str_equal(a, b);
}
