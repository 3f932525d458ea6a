/* What must hold whenever CUDA's containers are rewritten, for a property test and a fuzz target.
 */
#pragma once

#include "binary/gpu/driver.h"

/* Prunes these bytes, as a section, to `wanted` unless that is NULL, and perhaps compresses them.
 * Aborts unless each container stays in its place, one with a fault is the same bytes, and each
 * entry that is kept unpacks as before. Returns the new bytes. */
GByteArray *repack_and_verify(const void *bytes, gsize size, const GArray *wanted, bool compresses,
                              guint jobs);
