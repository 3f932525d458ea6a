#include "base/base.h"

#define DIGITS "0123456789"

static const struct {
    const char *name;
    guint64 bytes;
} units[] = {
    {"", 1},       {"B", 1},        {"K", WS_KIB},      {"M", WS_MIB},
    {"G", WS_GIB}, {"KiB", WS_KIB}, {"MiB", WS_MIB},    {"GiB", WS_GIB},
    {"KB", 1000},  {"MB", 1000000}, {"GB", 1000000000},
};

static guint64 find_unit(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(name, units[i].name) == 0)
            return units[i].bytes;
    return 0;
}

bool ws_size_parse(const char *text, guint64 *bytes, GError **error)
{
    g_autofree char *copy = g_strstrip(g_strdup(text));
    gsize whole_digits = strspn(copy, DIGITS);
    const char *fraction = copy + whole_digits + (copy[whole_digits] == '.');
    gsize fraction_digits = strspn(fraction, DIGITS);
    const char *suffix = fraction + fraction_digits;
    guint64 unit = find_unit(suffix + strspn(suffix, " "));
    guint64 whole = g_ascii_strtoull(copy, NULL, 10);
    if (whole_digits + fraction_digits == 0 || unit == 0 || (unit == 1 && fraction_digits > 0) ||
        whole > G_MAXINT64 / unit)
        return ws_fail(error, WS_ERROR_USAGE,
                       "'%s' is not a size; write it like 1048576, 100MB, 1.5GiB or 800M", text);
    /* In integers, since 0.3GB must be 300,000,000 exactly. */
    guint64 part = 0;
    for (gsize i = fraction_digits; i-- > 0;)
        part = (part + (guint64)(fraction[i] - '0') * unit) / 10;
    *bytes = whole * unit + part;
    return true;
}

WsSizeText ws_size_brief(guint64 bytes)
{
    WsSizeText result;
    guint64 unit = bytes >= WS_GIB ? WS_GIB : bytes >= WS_MIB ? WS_MIB : WS_KIB;
    const char *name = unit == WS_GIB ? "GiB" : unit == WS_MIB ? "MiB" : "KiB";
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(number, sizeof number, unit == WS_GIB ? "%.2f" : "%.1f",
                    (double)bytes / (double)unit);
    if (bytes < WS_KIB)
        g_snprintf(result.text, sizeof result.text, "%u B", (guint)bytes);
    else
        g_snprintf(result.text, sizeof result.text, "%s %s", number, name);
    return result;
}

WsSizeText ws_count_text(guint64 count)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" G_GUINT64_FORMAT, count);
    WsSizeText result = {{0}};
    for (int from = 0, to = 0; from < length; from++) {
        if (from > 0 && (length - from) % 3 == 0)
            result.text[to++] = ',';
        result.text[to++] = digits[from];
    }
    return result;
}

WsSizeText ws_size_exact(guint64 bytes)
{
    WsSizeText result;
    if (bytes < WS_KIB)
        g_snprintf(result.text, sizeof result.text, "%s byte%s", ws_count_text(bytes).text,
                   bytes == 1 ? "" : "s");
    else
        g_snprintf(result.text, sizeof result.text, "%s bytes (%s)", ws_count_text(bytes).text,
                   ws_size_brief(bytes).text);
    return result;
}

bool ws_require_size(const char *subject, guint64 bytes, guint64 limit, GError **error)
{
    return bytes <= limit || ws_fail(error, WS_ERROR_LIMIT, "%s has %s, and the limit is %s",
                                     subject, ws_size_exact(bytes).text, ws_size_brief(limit).text);
}

bool ws_require_count(const char *subject, guint64 count, guint64 limit, const char *things,
                      GError **error)
{
    return count <= limit ||
           ws_fail(error, WS_ERROR_LIMIT, "%s has more than %s %s, which is the limit", subject,
                   ws_count_text(limit).text, things);
}
