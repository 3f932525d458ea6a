/* Makes members of files on disk. */
#pragma once

#include "wheel/wheel.h"

bool ws_wheel_add_file(WsWheel *wheel, const char *path, const char *name, GError **error);

/* Adds the files below `path`, in order of name, under `prefix` ("" or ending in a slash). A link
 * to a file becomes a copy, and one that leads out of `path` is refused. The folder `skipped` and
 * the file `input` are left out; either may be NULL. */
bool ws_wheel_add_folder(WsWheel *wheel, const char *path, const char *prefix, const char *skipped,
                         const char *input, GError **error);
