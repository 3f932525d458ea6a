/* Slash-separated paths as text. Nothing here touches the file system. */
#pragma once

#include "base/error.h"

/* Lends the part after the last slash. */
const char *ws_path_base(const char *path);

/* The part before the last slash; empty if there is none. */
char *ws_path_parent(const char *path);

/* The part before the first slash; all of it if there is none. */
char *ws_path_top(const char *path);

/* Without ".", ".." and repeated slashes. NULL if a relative path climbs above its start. */
char *ws_path_normalize(const char *path);

/* The way from one normalised folder to another, such as "../../a.libs"; empty if they are one. */
char *ws_path_relative(const char *from, const char *to);

/* If `path` lies below `folder`, lends the rest of it; else NULL. */
const char *ws_path_below(const char *path, const char *folder);
