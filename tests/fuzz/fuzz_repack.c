/* Prunes and recompresses any bytes as a section of CUDA code. */
#include "target.h"

#include "unit/fatbins.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GArray) hopper = ws_cuda_parse_wanted("9.0", NULL);
    g_autoptr(GArray) several = ws_cuda_parse_wanted("8.6 10.3+PTX", NULL);
    g_byte_array_unref(repack_and_verify(data, size, hopper, false, 1));
    g_byte_array_unref(repack_and_verify(data, size, several, true, 1));
    g_byte_array_unref(repack_and_verify(data, size, NULL, true, 1));
    return 0;
}
