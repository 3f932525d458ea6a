/* CUDA's containers. Each holds one translation unit, compiled for several targets. NVIDIA does not
 * publish the layout; this is what nvcc 12 and 13 write. */
#pragma once

#include "binary/binary.h"

#define WS_FATBIN_HEADER_BYTES 16
#define WS_FATBIN_ALIGNMENT 8

typedef enum {
    WS_CUDA_PTX = 1,
    WS_CUDA_CUBIN = 2,
    WS_CUDA_LTO = 8,
} WsCudaKind;

typedef struct {
    WsCudaKind kind;
    guint generation; /* 90 for compute capability 9.0 */
    char suffix;      /* 'a' for that GPU alone, 'f' for its family, or 0 */
} WsCudaTarget;

typedef enum {
    WS_PACKING_NONE = 0,
    WS_PACKING_LZ4 = 0x2000,
    WS_PACKING_ZSTD = 0x8000,
} WsPacking;

typedef struct {
    WsCudaTarget target;
    guint32 code_version; /* of PTX or of the cubin's ABI: major << 16 | minor */
    WsExtent header;
    WsExtent payload; /* with its padding */
    WsPacking packing;
    guint64 packed_size; /* without that */
    guint64 plain_size;
    bool is_dropped; /* for the caller to set */
} WsFatbinEntry;

typedef struct {
    WsExtent extent;
    GArray *entries;   /* WsFatbinEntry: as many as could be read */
    const char *fault; /* why it must not be changed, such as "is damaged"; or NULL */
} WsFatbin;

#define WS_FATBIN_DAMAGED "is damaged"

/* Visits the containers in a section. Bytes between two that are not zeros count as a damaged one.
 * Only a failure to read, or of `visit`, is an error. */
typedef bool WsFatbinFunc(const WsFatbin *fatbin, void *data, GError **error);
bool ws_fatbins_visit(const WsContent *content, WsExtent area, WsFatbinFunc *visit, void *data,
                      GError **error);

/* "sm_90a", "compute_90" or "lto_90". */
char *ws_cuda_target_name(WsCudaTarget target);

/* These change a header's bytes in place. */
void ws_fatbin_set_body_size(guint8 header[WS_FATBIN_HEADER_BYTES], guint64 size);
void ws_fatbin_entry_set_zstd(guint8 *header, guint64 packed_size, guint64 plain_size);

/* What is left of `area` after its first bytes. */
static inline WsExtent ws_extent_after(WsExtent area, guint64 skipped)
{
    skipped = MIN(skipped, area.size);
    return (WsExtent){area.offset + skipped, area.size - skipped};
}
