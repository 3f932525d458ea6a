/* Strings that came from a wheel or from a keyboard. */
#pragma once

#include "base/error.h"

#define WS_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Valid UTF-8 on one line, with nothing that a terminal would obey: control and format characters,
 * and bytes that are not UTF-8, become \xNN. */
char *ws_text_printable(const char *text);

const char *ws_text_skip_bom(const char *text);

/* The same for all spellings that differ only by case. Text that is not UTF-8 is copied. */
char *ws_text_fold_case(const char *text);

/* The closest of `candidates` (strings), or NULL if none is close. */
const char *ws_text_nearest(const char *typed, const GPtrArray *candidates);

/* Splits "LIB=FILE" and its like at the first "=", which they are known to have. Lends the second
 * half and returns the first. */
char *ws_text_split_pair(const char *pair, const char **second);

/* Orders "2.9" before "2.17". */
int ws_text_compare_versions(const char *a, const char *b);

/* `pattern` is a constant of ours, and must match the whole of a text. It is compiled only once.
 * Of its classes, only ".", negated ones and [\x80-\xff] take a byte beyond ASCII. */
bool ws_text_matches(const char *pattern, const char *text);

/* The same, but returns all the groups by number, "" for an unused one; or NULL. */
GStrv ws_text_capture(const char *pattern, const char *text);

static inline const char *ws_plural(guint64 count)
{
    return count == 1 ? "" : "s";
}
