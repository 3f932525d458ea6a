/* A static library: an `ar` archive of object files. No loader reads one, so only its bulk counts.
 */
#pragma once

#include "base/content.h"

typedef struct {
    guint16 machine;     /* of the first object that has debug sections */
    guint64 debug_bytes; /* in the objects for that machine */
} WsStaticLibrary;

bool ws_static_library_has_magic(const void *bytes, gsize size);

/* What cannot be parsed counts for nothing. */
bool ws_static_library_read(WsContent *content, WsStaticLibrary *library, GError **error);
