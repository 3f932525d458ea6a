/* Walks an archive's body from its first byte, as PyPI and streaming installers do. */
#pragma once

#include "archive/zip.h"

/* Sets each entry's data offset, and records where the body contradicts the central directory. */
bool ws_zip_check_layout(WsZip *zip, guint64 directory_offset, GError **error);
