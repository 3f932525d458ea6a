/* Reads any bytes as a section of CUDA code, and as one of ROCm code. */
#include "target.h"

#include "base/list.h"
#include "unit/gpu.h"

static void check_section(const char *name, const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) targets = read_gpu_section(name, data, size, &error);
    if (!targets) {
        g_assert_error(error, WS_ERROR, WS_ERROR_LIMIT);
        return;
    }
    guint64 total = 0;
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets) {
        total += target->bytes;
        g_assert_cmpuint(target->count, >, 0);
        WS_EACH_IN_ARRAY (const WsGpuTarget, other, targets)
            g_assert_true((ws_gpu_compare_targets(target->name, other->name) < 0) ==
                          (target < other));
    }
    /* No byte counts twice, so a small file cannot ask for much hashing. */
    g_assert_cmpuint(total, <=, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_section(".nv_fatbin", data, size);
    check_section(".hip_fatbin", data, size);
    return 0;
}
