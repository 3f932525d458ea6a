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
