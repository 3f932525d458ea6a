/* A static library: an `ar` archive of object files. No loader reads one, so only its bulk counts.
 */
#pragma once

#include "base/content.h"

bool ws_static_library_has_magic(const void *bytes, gsize size);

/* Sums the debug sections of its ELF objects. What cannot be parsed counts for nothing. */
bool ws_static_library_debug_bytes(WsContent *content, guint64 *total, GError **error);
