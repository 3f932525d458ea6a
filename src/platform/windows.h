/* Which DLLs a machine with Windows has. A tag promises none, so the list is data/windows-dlls.txt.
 * Unless it is called a path, a name is in lower case. */
#pragma once

#include "base/base.h"

/* Does it come with Windows 10 and later? */
bool ws_windows_has(const char *name);

/* With the drivers of a GPU? */
bool ws_windows_is_gpu_driver(const char *name);

/* With the Visual C++ Redistributable, which most machines have? */
bool ws_windows_is_redistributable(const char *path);

/* Where else a well-known runtime comes from, as a sentence; or NULL. */
const char *ws_windows_describe(const char *name);
