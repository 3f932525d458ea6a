/* Picks the names of libraries and the paths out of a binary's string literals. */
#pragma once

#include "binary/binary.h"

#define WS_LONGEST_LITERAL_BYTES 4096

/* Adds to binary->library_names and binary->paths the strings that end at or after `first_end`
 * among these bytes, which have a NUL after them. Repeats are left to the caller. */
void ws_binary_add_literals(WsBinary *binary, const char *bytes, gsize size, gsize first_end);
