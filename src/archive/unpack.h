/* Inflates a whole member, for the rare work that needs all of its bytes again. */
#pragma once

#include "base/content.h"

/* A large result is kept in a temporary file. */
WsContent *ws_inflate_whole(WsContent *packed, guint64 size, const char *temp_dir, GError **error);
