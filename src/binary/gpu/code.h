/* An inventory of the GPU code in a library, taken from the containers' headers alone. */
#pragma once

#include "binary/binary.h"

/* Stands for the targets of a ROCm bundle that is compressed as a whole. */
#define WS_GPU_UNKNOWN_TARGET "unknown"

typedef struct {
    char *name;      /* "sm_90a" for machine code, "compute_90" for PTX, "gfx90a" */
    guint64 bytes;   /* as stored */
    guint count;     /* of translation units */
    WsSha256 sha256; /* of their payloads in order; zero unless digests were asked for */
} WsGpuTarget;

/* Returns WsGpuTarget, in the order of ws_gpu_compare_targets(). Of a malformed container, what
 * can be read counts; only a failure to read is an error. */
GArray *ws_gpu_read_targets(const WsContent *content, const GArray *sections, bool with_digests,
                            GError **error);

/* By family, then by generation. */
int ws_gpu_compare_targets(const char *a, const char *b);

/* Adds one file's targets to a running total, which starts as ws_gpu_targets_new(). */
GArray *ws_gpu_targets_new(void);
void ws_gpu_targets_add(GArray *total, const GArray *targets);

/* "sm_80, sm_90 and 2 more" */
char *ws_gpu_targets_summarize(const GArray *targets, guint most);

/* wanted.c: the targets that a release is meant to have. `text` is "8.0;9.0+PTX" as in
 * TORCH_CUDA_ARCH_LIST, CMake's "80-real;90", or "sm_90a gfx90a". Returns a string list of names as
 * above. */
GPtrArray *ws_gpu_parse_wanted(const char *text, GError **error);

/* sm_90a does for sm_90. compute_90a does not for compute_90, since no later GPU can use it. */
bool ws_gpu_target_satisfies(const char *found, const char *wanted);

/* The same, but PTX may also come with the machine code for its generation. */
bool ws_gpu_target_is_admitted(const char *found, const char *wanted);
