/* Byte counts as people write and read them. */
#pragma once

#include "base/error.h"

/* A value type, so that a size can be formatted inside a printf call. */
typedef struct {
    char text[64];
} WsSizeText;

/* "2GiB", "1.5 mb", "4096". KB, MB and GB are decimal; K, M and G are binary. */
bool ws_size_parse(const char *text, guint64 *bytes, GError **error);

WsSizeText ws_size_brief(guint64 bytes); /* "1.5 MiB" */
WsSizeText ws_size_exact(guint64 bytes); /* "1,572,864 bytes (1.5 MiB)" */
WsSizeText ws_count_text(guint64 count); /* "1,572,864" */

/* Each is WS_ERROR_LIMIT above the limit. A message starts with `subject`, such as "RECORD". */
bool ws_require_size(const char *subject, guint64 bytes, guint64 limit, GError **error);
bool ws_require_count(const char *subject, guint64 count, guint64 limit, const char *things,
                      GError **error);
