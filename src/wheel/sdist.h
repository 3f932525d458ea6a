/* A source distribution, read in one pass and never unpacked. It becomes a WsWheel that has no
 * tags and no bytes, so that the rules about names, metadata and members serve both. */
#pragma once

#include "wheel/wheel.h"

WsWheel *ws_sdist_open(const char *path, GError **error);

/* `content` is a ZIP archive if `file_name` says so, and else a gzipped tar archive. */
WsWheel *ws_sdist_read(WsContent *content, const char *file_name, GError **error);
