#include "platform/provider.h"

static const struct {
    const char *project; /* NVIDIA's also come with a suffix, such as _cu12 */
    const char *extra;   /* of cuda-toolkit, which stands for them */
    const char *libraries;
} providers[] = {
    {"torch", NULL, "libtorch libtorch_* libc10 libc10_* libshm libcaffe2_nvrtc"},
    {"nvidia_cublas", "cublas", "libcublas libcublasLt libnvblas"},
    {"nvidia_cuda_cupti", "cupti", "libcupti libnvperf_* libcheckpoint libpcsamplingutil"},
    {"nvidia_cuda_nvrtc", "nvrtc", "libnvrtc libnvrtc-builtins libnvrtc.alt libnvrtc-builtins.alt"},
    {"nvidia_cuda_runtime", "cudart", "libcudart"},
    {"nvidia_cudla", "cudla", "libcudla"},
    {"nvidia_cudnn", NULL, "libcudnn libcudnn_*"},
    {"nvidia_cudss", NULL, "libcudss libcudss_*"},
    {"nvidia_cufft", "cufft", "libcufft libcufftw"},
    {"nvidia_cufile", "cufile", "libcufile libcufile_rdma"},
    {"nvidia_curand", "curand", "libcurand"},
    {"nvidia_cusolver", "cusolver", "libcusolver libcusolverMg"},
    {"nvidia_cusparse", "cusparse", "libcusparse"},
    {"nvidia_cusparselt", NULL, "libcusparseLt"},
    {"nvidia_nccl", NULL, "libnccl"},
    {"nvidia_npp", "npp", "libnpp*"},
    {"nvidia_nvfatbin", "nvfatbin", "libnvfatbin"},
    {"nvidia_nvjitlink", "nvjitlink", "libnvJitLink"},
    {"nvidia_nvjpeg", "nvjpeg", "libnvjpeg"},
    {"nvidia_nvshmem", NULL, "libnvshmem_host"},
    {"nvidia_nvtx", "nvtx", "libnvToolsExt libnvtx3interop"},
    {"nvidia_nvvm", "nvvm", "libnvvm"},
    {"cutensor", NULL, "libcutensor libcutensorMg"},
    {"nccl_extensions", NULL, "libnccl_ep"},
};

static bool row_has(guint row, const char *soname)
{
    g_autoptr(GPtrArray) stems = ws_strings_split(providers[row].libraries, " ");
    WS_EACH (const char, stem, stems) {
        g_autofree char *glob = g_strconcat(stem, ".so*", NULL);
        if (ws_glob_matches(glob, soname))
            return true;
    }
    return false;
}

static bool is_project_of_row(guint row, const char *project, const GPtrArray *extras)
{
    const char *extra = providers[row].extra;
    if (g_str_equal(project, "cuda_toolkit"))
        return extra && extras &&
               (ws_strings_contain(extras, extra) || ws_strings_contain(extras, "all"));
    if (!g_str_has_prefix(project, providers[row].project))
        return false;
    const char *suffix = project + strlen(providers[row].project);
    return !*suffix || ws_glob_matches("_cu[0-9][0-9]", suffix);
}

WsOffer ws_provider_offer(const char *project, const GPtrArray *extras)
{
    G_STATIC_ASSERT(G_N_ELEMENTS(providers) <= 8 * sizeof(WsOffer));
    WsOffer offer = 0;
    for (guint row = 0; row < G_N_ELEMENTS(providers); row++)
        offer |= (WsOffer)is_project_of_row(row, project, extras) << row;
    return offer;
}

bool ws_offer_has(WsOffer offer, const char *soname)
{
    for (guint row = 0; row < G_N_ELEMENTS(providers); row++)
        if ((offer >> row & 1) && row_has(row, soname))
            return true;
    return false;
}

bool ws_provider_preloads(const char *project)
{
    return g_str_equal(project, "torch");
}

const char *ws_provider_folder_in(const char *path)
{
    static const char *const packages[] = {"/nvidia/", "/cutensor/", "/torch/"};
    for (guint i = 0; i < G_N_ELEMENTS(packages); i++) {
        const char *slash = g_strrstr(path, packages[i]);
        if (slash)
            return slash + 1;
    }
    return NULL;
}

bool ws_provider_is_nvidia(const char *soname)
{
    return ws_offer_has(~ws_provider_offer("torch", NULL), soname);
}
