/* Making bytes for a test, and moving them into and out of contents. */
#pragma once

#include "base/content.h"

/* Appends a little-endian number. */
void bytes_put(GByteArray *bytes, guint64 value, guint width);
void bytes_put_text(GByteArray *bytes, const char *text);

/* Overwrites a little-endian number. */
void bytes_set(GByteArray *bytes, gsize offset, guint64 value, guint width);

bool bytes_equal(const GByteArray *a, const GByteArray *b);

/* Like a library to a compressor: noise, padding, text, and repeats from near and far. */
GByteArray *bytes_sample(GRand *random, gsize size);

/* From 0 to `bound` - 1. */
guint random_below(GRand *random, guint64 bound);

WsContent *content_of(const void *bytes, gsize size);
GByteArray *bytes_of(const WsContent *content);
