/* What a Mac has. No standard lists its libraries, and they are not files that one could read. */
#pragma once

#include "binary/arch.h"

/* Only Apple can put a library there, so any is taken on trust. */
bool ws_macos_is_system_path(const char *path);

/* Is this file name known to be in /usr/lib, or the Swift folder there? */
bool ws_macos_is_known_library(const char *file_name);

/* The first macOS whose `library` has the symbol, if that is known to be late; else 0. `library`
 * may be NULL. */
guint ws_macos_symbol_level(const char *library, const char *symbol);
