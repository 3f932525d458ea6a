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

static GStrv parse(const char *version)
{
    g_autofree char *lower = g_ascii_strdown(version, -1);
    return ws_text_capture(version_pattern, lower);
}

static const char *pre_kind(GStrv group)
{
    return *group[PRE_KIND] == 'a' ? "a" : *group[PRE_KIND] == 'b' ? "b" : "rc";
}

char *ws_version_normalize(const char *version)
{
    g_auto(GStrv) group = parse(version);
    if (!group)
        return NULL;

    GString *normal = g_string_new(NULL);
    if (!g_str_equal(trim_number(group[EPOCH]), "0"))
        g_string_append_printf(normal, "%s!", trim_number(group[EPOCH]));
    append_parts(normal, group[RELEASE]);
    if (*group[PRE_KIND])
        g_string_append_printf(normal, "%s%s", pre_kind(group), trim_number(group[PRE_NUMBER]));
    if (*group[POST_KIND])
        g_string_append_printf(normal, ".post%s", trim_number(group[POST_NUMBER]));
    if (*group[DEV_KIND])
        g_string_append_printf(normal, ".dev%s", trim_number(group[DEV_NUMBER]));
    if (*group[LOCAL])
        append_parts(g_string_append_c(normal, '+'), group[LOCAL]);
    return g_string_free(normal, false);
}

char *ws_version_shorten(const char *version)
{
    char *text = ws_version_normalize(version);
    if (!text)
        return g_strdup(version);
    char *rest = text + strspn(text, "0123456789!.");
    rest -= rest[-1] == '.';
    char *end = rest;
    while (end - text > 2 && end[-2] == '.' && end[-1] == '0')
        end -= 2;
    memmove(end, rest, strlen(rest) + 1);
    return text;
}

/* A longer number sorts later. */
static void append_number(GString *key, const char *kind, const char *digits)
{
    g_string_append_printf(key, "%s%08zu%s", kind, strlen(trim_number(digits)),
                           trim_number(digits));
}

/* A text that strcmp() sorts as PEP 440 sorts versions. It ends with the part `last`. */
static char *sort_key(GStrv group, guint last)
{
    GString *key = g_string_new(NULL);
    append_number(key, "", group[EPOCH]);
    g_autoptr(GPtrArray) release = ws_strings_split(group[RELEASE], ".");
    gsize without_zeros = key->len;
    WS_EACH (const char, part, release) {
        append_number(key, ".", part);
        without_zeros = *trim_number(part) == '0' ? without_zeros : key->len;
    }
    g_string_append_c(g_string_truncate(key, without_zeros), '!');
    bool is_only_dev = last >= DEV_KIND && *group[DEV_KIND] && !*group[POST_KIND];
    append_number(key,
                  *group[PRE_KIND] ? pre_kind(group)
                  : is_only_dev    ? "!"
                                   : "z",
                  group[PRE_NUMBER]);
    if (last >= DEV_KIND) {
        append_number(key, *group[POST_KIND] ? "p" : "!", group[POST_NUMBER]);
        append_number(key, *group[DEV_KIND] ? "d" : "z", group[DEV_NUMBER]);
    }
    if (last == LOCAL && *group[LOCAL])
        append_parts(g_string_append_c(key, '+'),
                     group[LOCAL]); /* which is only ever tested for equality */
    return g_string_free(key, false);
}

static int compare(GStrv a, GStrv b, guint last)
{
    g_autofree char *a_key = sort_key(a, last);
    g_autofree char *b_key = sort_key(b, last);
    return strcmp(a_key, b_key);
}

bool ws_versions_equal(const char *a, const char *b)
{
    g_auto(GStrv) parsed_a = parse(a);
    g_auto(GStrv) parsed_b = parse(b);
    return parsed_a && parsed_b ? compare(parsed_a, parsed_b, LOCAL) == 0 : g_str_equal(a, b);
}

/* Is the release that of `bound`, but for the last `ignored` numbers of that and any after them? */
static bool shares_release(GStrv version, GStrv bound, guint ignored)
{
    g_autoptr(GPtrArray) own = ws_strings_split(version[RELEASE], ".");
    g_autoptr(GPtrArray) prefix = ws_strings_split(bound[RELEASE], ".");
    for (guint i = 0; i + ignored < prefix->len; i++)
        if (!g_str_equal(trim_number(i < own->len ? own->pdata[i] : ""),
                         trim_number(prefix->pdata[i])))
            return false;
    return g_str_equal(trim_number(version[EPOCH]), trim_number(bound[EPOCH]));
}

bool ws_version_satisfies(const char *text, const char *relation, const char *bound_text)
{
    if (g_str_equal(relation, "==="))
        return g_ascii_strcasecmp(text, bound_text) == 0;
    bool is_prefix = g_str_has_suffix(bound_text, ".*");
    g_autofree char *bare = g_strndup(bound_text, strlen(bound_text) - (is_prefix ? 2 : 0));
    g_auto(GStrv) version = parse(text);
    g_auto(GStrv) bound = parse(bare);
    if (!version || !bound)
        return false;
    int order = compare(version, bound, *bound[LOCAL] ? LOCAL : DEV_KIND);
    if (*relation == '=' || *relation == '!')
        return (is_prefix ? shares_release(version, bound, 0) : order == 0) == (*relation == '=');
    if (*relation == '~')
        return order >= 0 && shares_release(version, bound, 1);
    if (relation[1] == '=')
        return *relation == '<' ? order <= 0 : order >= 0;
    /* ">1" does not mean 1.post1, nor "<2" the pre-releases of 2. */
    if (*relation == '>')
        return order > 0 &&
               (*bound[POST_KIND] || *bound[DEV_KIND] || compare(version, bound, PRE_KIND) != 0);
    g_autofree char *earliest = g_strconcat(bare, ".dev0", NULL);
    return *bound[PRE_KIND] || *bound[DEV_KIND] ? order < 0
                                                : ws_version_satisfies(text, "<", earliest);
}
