/* The "binaries" of `show` as a tree of what loads what. */
#pragma once

#include "report/pen.h"

void ws_write_library_tree(WsPen *pen, const json_t *binaries);
bool ws_needs_are_missing(const json_t *binaries);
