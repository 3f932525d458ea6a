/* Which entries of a container the CUDA driver would choose. It takes the newest cubin that runs on
 * the GPU, and without one it compiles the newest PTX that does. */
#pragma once

#include "binary/gpu/fatbin.h"

/* A wanted target is a cubin's for one GPU, or with 'f' for its family, whatever code serves it; or
 * that of PTX, which without a suffix must serve every later GPU too. Returns WsCudaTarget, for a
 * list as in ws_gpu_parse_wanted(). */
GArray *ws_cuda_parse_wanted(const char *text, GError **error);

/* Could this code serve a wanted target? */
bool ws_cuda_serves(WsCudaTarget code, WsCudaTarget wanted);

/* Marks as dropped what the driver would choose for none of `wanted`. If that is all, the smallest
 * entry stays, since no toolkit writes an empty container; then this is false. */
bool ws_fatbin_prune(const WsFatbin *fatbin, const GArray *wanted);

/* The generation of a GPU that `wanted` stands for, which had code in the container and has none
 * now; or 0. */
guint ws_fatbin_find_loss(const WsFatbin *fatbin, WsCudaTarget wanted);

/* Is `code` a plain cubin, whose GPU could run an earlier one of the container? */
bool ws_fatbin_has_stand_in(const WsFatbin *fatbin, WsCudaTarget code);

/* Does its format show that CUDA 13 or later wrote it? */
bool ws_fatbin_entry_is_of_cuda_13(const WsFatbinEntry *entry);
