#include "base/base.h"

#include <pthread.h>

/* The length of the printable character at `text`, or 0. */
static gsize printable_length(const char *text)
{
    if (g_ascii_isprint(*text))
        return 1;
    gunichar character = g_utf8_get_char_validated(text, -1);
    if (!g_unichar_validate(character) || !g_unichar_isprint(character))
        return 0;
    GUnicodeType type = g_unichar_type(character);
    if (type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR)
        return 0;
    return (gsize)(g_utf8_next_char(text) - text);
}

char *ws_text_printable(const char *text)
{
    GString *result = g_string_new(NULL);
    while (*text) {
        gsize length = printable_length(text);
        if (length)
            g_string_append_len(result, text, (gssize)length);
        else
            g_string_append_printf(result, "\\x%02x", (guint8)*text);
        text += MAX(length, 1);
    }
    return g_string_free(result, false);
}

const char *ws_text_skip_bom(const char *text)
{
    return g_str_has_prefix(text, WS_BYTE_ORDER_MARK) ? text + strlen(WS_BYTE_ORDER_MARK) : text;
}

static gsize edit_distance(const char *a, const char *b)
{
    gsize width = strlen(b);
    g_autofree gsize *row = g_new0(gsize, width + 1);
    for (gsize j = 0; j <= width; j++)
        row[j] = j;
    for (; *a; a++) {
        gsize diagonal = row[0]++;
        for (gsize j = 1; j <= width; j++) {
            gsize replace = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replace, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

const char *ws_text_nearest(const char *typed, const GPtrArray *candidates)
{
    const char *nearest = NULL;
    gsize least = MAX(strlen(typed) / 2, 2) + 1;
    WS_EACH (const char, candidate, candidates) {
        gsize distance = edit_distance(typed, candidate);
        if (distance < least) {
            least = distance;
            nearest = candidate;
        }
    }
    return nearest;
}

int ws_text_compare_versions(const char *a, const char *b)
{
    while (g_ascii_isdigit(*a) || g_ascii_isdigit(*b)) {
        char *a_end = NULL;
        char *b_end = NULL;
        guint64 a_part = g_ascii_strtoull(a, &a_end, 10);
        guint64 b_part = g_ascii_strtoull(b, &b_end, 10);
        if (a_part != b_part)
            return WS_COMPARE(a_part, b_part);
        a = a_end + (*a_end == '.');
        b = b_end + (*b_end == '.');
    }
    return 0;
}

static const GRegex *compile(const char *pattern)
{
    /* Compiling takes far longer than matching, and METADATA can ask for a million matches. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GHashTable *compiled;
    pthread_mutex_lock(&lock);
    if (!compiled)
        compiled = g_hash_table_new(NULL, NULL);
    GRegex *regex = g_hash_table_lookup(compiled, pattern);
    if (!regex) {
        /* GLib leaves out the groups after the last that matched, hence the empty one. */
        g_autofree char *whole = g_strdup_printf("\\A(?:%s)()\\z", pattern);
        regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
        g_hash_table_insert(compiled, (char *)pattern, regex);
    }
    pthread_mutex_unlock(&lock);
    return regex;
}

/* GLib reads a byte of UTF-8 as Latin-1, where 0x85 ends a line, 0xa0 is a space and many are
 * letters. 0xbf is none of these. */
static char *mask_beyond_ascii(const char *text)
{
    char *masked = g_strdup(text);
    for (char *at = masked; *at; at++)
        if ((guint8)*at >= 0x80)
            *at = '\xbf';
    return masked;
}

bool ws_text_matches(const char *pattern, const char *text)
{
    g_autofree char *masked = mask_beyond_ascii(text);
    return g_regex_match(compile(pattern), masked, 0, NULL);
}

GStrv ws_text_capture(const char *pattern, const char *text)
{
    g_autofree char *masked = mask_beyond_ascii(text);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(compile(pattern), masked, 0, &match))
        return NULL;
    /* The groups are cut from the subject, which gets its bytes back for that. */
    g_strlcpy(masked, text, strlen(text) + 1);
    return g_match_info_fetch_all(match);
}

char *ws_text_split_pair(const char *pair, const char **second)
{
    *second = strchr(pair, '=') + 1;
    return g_strndup(pair, (gsize)(*second - pair - 1));
}

char *ws_text_fold_case(const char *text)
{
    return g_utf8_validate(text, -1, NULL) ? g_utf8_casefold(text, -1) : g_strdup(text);
}
