/* The GPU targets that a release is meant to have. */
#pragma once

#include "base/error.h"

/* "8.0;9.0+PTX" as in TORCH_CUDA_ARCH_LIST, or "sm_90a gfx90a". Returns a string list of targets
 * named as in gpu/code.h. */
GPtrArray *ws_gpu_parse_wanted(const char *text, GError **error);

/* sm_90a does for sm_90, and gfx90a:xnack- for gfx90a. */
bool ws_gpu_target_satisfies(const char *found, const char *wanted);

/* The same, but PTX may also come with the machine code for its generation. */
bool ws_gpu_target_is_admitted(const char *found, const char *wanted);
