#include "platform/windows.h"

#include "platform/data.h"

extern const char ws_windows_dlls[];

bool ws_windows_has(const char *name)
{
    return ws_text_matches("(api|ext)-ms-.*", name) || ws_data_has_line(ws_windows_dlls, name);
}

bool ws_windows_is_gpu_driver(const char *name)
{
    return ws_text_matches(
        "(nvcuda|nvcuvid|nvml|nv(encode)?api(64)?|amdhip64(_\\d+)?|opencl|vulkan-1|"
        "ze_loader)\\.dll",
        name);
}

bool ws_windows_is_redistributable(const char *path)
{
    return ws_text_matches("(?i)(vcruntime|msvc[pr]|vcomp|concrt|vccorlib|vcamp|mfc)(9|1[0-4])0u?"
                           "(_[12]|_atomic_wait|_codecvt_ids|_threads)?\\.dll",
                           ws_path_base(path));
}

const char *ws_windows_describe(const char *name)
{
    if (ws_text_matches("(ucrtbase|(vcruntime|msvc[pr]|vcomp|concrt)\\d+(_\\d)?)d(_.*)?\\.dll|"
                        "python\\d+t?_d\\.dll",
                        name))
        return "it is a debug runtime, which only developers have; build for release";
    if (ws_text_matches("libomp140.*\\.dll", name))
        return "it comes only with Visual Studio; build with /openmp, and not /openmp:llvm";
    if (ws_text_matches(
            "lib(stdc\\+\\+|gcc_s_\\w+|winpthread|gomp|gfortran|quadmath|atomic|ssp)-\\d+\\.dll",
            name))
        return "it is one of MinGW's runtimes, which only the build machine has";
    return NULL;
}
