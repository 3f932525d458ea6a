/* The entries of RPATH and RUNPATH. */
#pragma once

#include "platform/loader/tree.h"

/* As a string list. musl voids a whole path that has a token other than $ORIGIN. */
GPtrArray *ws_search_path_entries(const char *search_path, WsLibc libc);

/* If the entry starts with $ORIGIN or ${ORIGIN}, lends the rest; else NULL. */
const char *ws_entry_after_origin(const char *entry);

/* The folder of the site that an entry of a file in `origin` leads to, or NULL. */
char *ws_entry_site_folder(const WsTree *tree, const char *origin, const char *entry);

/* "$ORIGIN/../lib" */
char *ws_entry_between(const char *origin, const char *folder);
