/* What differs within ELF files, which were read with digests. */
#pragma once

#include "binary/binary.h"
#include "report/diff/change.h"

/* Adds to a member's item. */
void ws_diff_binaries(json_t *item, const WsBinary *before, const WsBinary *after);

/* Each is a list of WsBinary, taken as a whole. */
void ws_diff_symbol_versions(json_t *object, const GPtrArray *before, const GPtrArray *after);
void ws_diff_gpu_targets(json_t *object, const GPtrArray *before, const GPtrArray *after);
