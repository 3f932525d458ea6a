#include "platform/library.h"

#include "platform/policy.h"
#include "platform/provider.h"

/* cuDNN's shim and nvrtc load their parts by name, where no DT_NEEDED shows it. */
static const struct {
    const char *caller;
    const char *majors;  /* a pattern */
    const char *targets; /* "@" stands for the caller's major version */
} dlopen_edges[] = {
    {"libcudnn", "8",
     "libcudnn_ops_infer.so.8 libcudnn_ops_train.so.8 libcudnn_cnn_infer.so.8 "
     "libcudnn_cnn_train.so.8 libcudnn_adv_infer.so.8 libcudnn_adv_train.so.8"},
    {"libcudnn", "9", "libcudnn_graph.so.9 libcudnn_ops.so.9 libcudnn_cnn.so.9 libcudnn_adv.so.9"},
    {"libcudnn_graph", "9",
     "libcudnn_heuristic.so.9 libcudnn_engines_precompiled.so.9 "
     "libcudnn_engines_runtime_compiled.so.9"},
    {"libnvrtc", "10", "libnvrtc-builtins.so"},
    /* Later ones ask for their own minor version, which their name does not have. */
    {"libnvrtc", "1[1-9]", "libnvrtc-builtins.so.@.*"},
};

/* Eight hex digits, unless they are a date. */
static bool starts_with_hash(const char *text)
{
    g_autofree char *digits = g_strndup(text, WS_HASH_DIGITS);
    return strspn(text, "0123456789abcdef") == WS_HASH_DIGITS &&
           !(g_str_has_prefix(text, "20") &&
             ws_text_matches("20[0-4]\\d(0[1-9]|1[0-2])[0-3]\\d", digits));
}

bool ws_library_is_dll(const char *file_name)
{
    const char *dot = strrchr(file_name, '.');
    return dot && g_ascii_strcasecmp(dot, ".dll") == 0;
}

char *ws_library_unhashed(const char *file_name)
{
    /* delvewheel's hash is longer, and comes last. */
    g_auto(GStrv) dll =
        ws_library_is_dll(file_name)
            ? ws_text_capture("(.+?)(?:-[0-9a-f]{32})+(\\....)", ws_path_base(file_name))
            : NULL;
    if (dll)
        return g_strconcat(dll[1], dll[2], NULL);
    GString *name = g_string_new(ws_path_base(file_name));
    /* torchvision's own script puts it between dots: libpng16.7f72a3c5.so.16. */
    const char *dot = strchr(name->str, '.');
    if (dot && starts_with_hash(dot + 1) && g_str_has_prefix(dot + 1 + WS_HASH_DIGITS, ".so"))
        g_string_erase(name, dot - name->str, WS_HASH_DIGITS + 1);
    /* A library that was bundled twice has two hashes. */
    for (gsize end = strcspn(name->str, "."); end > WS_HASH_DIGITS + 1; end -= WS_HASH_DIGITS + 1) {
        const char *dash = name->str + end - WS_HASH_DIGITS - 1;
        if (*dash != '-' || !starts_with_hash(dash + 1))
            break;
        g_string_erase(name, dash - name->str, WS_HASH_DIGITS + 1);
    }
    return g_string_free(name, false);
}

bool ws_library_is_hashed(const char *file_name)
{
    g_autofree char *unhashed = ws_library_unhashed(file_name);
    return !g_str_equal(unhashed, ws_path_base(file_name));
}

static const char *find_suffix(const char *name)
{
    const char *suffix = strstr(name, ".so.");
    return suffix ? suffix
                  : name + strlen(name) - (g_str_has_suffix(name, ".so") ? strlen(".so") : 0);
}

char *ws_library_stem(const char *file_name)
{
    g_autofree char *name = ws_library_unhashed(file_name);
    if (ws_library_is_dll(name)) {
        g_autofree char *lower = g_ascii_strdown(name, -1);
        g_auto(GStrv) group =
            ws_text_capture("(?s)(?:lib)?(.*?)(?:64_[\\d_]+|-\\d+)?\\.dll", lower);
        return g_strconcat("lib", group[1], NULL);
    }
    g_auto(GStrv) dylib = g_str_has_suffix(name, ".dylib")
                              ? ws_text_capture("(.*?)(?:\\.\\d+){0,4}\\.dylib", name)
                              : NULL;
    return dylib ? g_strdup(dylib[1]) : g_strndup(name, (gsize)(find_suffix(name) - name));
}

bool ws_library_matches(const char *glob, const char *name)
{
    g_autofree char *unhashed = ws_library_unhashed(name);
    g_autofree char *stem = ws_library_stem(name);
    if (ws_library_is_dll(name)) {
        g_autofree char *lower_glob = g_ascii_strdown(glob, -1);
        g_autofree char *lower = g_ascii_strdown(name, -1);
        g_autofree char *plain = g_ascii_strdown(unhashed, -1);
        g_autofree char *bare = g_strndup(plain, strlen(plain) - strlen(".dll"));
        return ws_glob_matches(lower_glob, ws_path_base(lower)) ||
               ws_glob_matches(lower_glob, plain) || ws_glob_matches(lower_glob, bare) ||
               ws_glob_matches(lower_glob, stem);
    }
    return ws_glob_matches(glob, name) || ws_glob_matches(glob, ws_path_base(name)) ||
           ws_glob_matches(glob, unhashed) || ws_glob_matches(glob, stem);
}

const char *ws_library_match(const GPtrArray *globs, const char *name, const WsBinary *binary)
{
    WS_EACH (const char, glob, globs)
        if (ws_library_matches(glob, name) ||
            (binary && binary->soname && ws_library_matches(glob, binary->soname)))
            return glob;
    return NULL;
}

bool ws_library_is_python(const char *name)
{
    return ws_glob_matches("libpython[23].so*", name) ||
           ws_glob_matches("libpython[23].[0-9]*.so*", name) ||
           ws_glob_matches("*libpython[23].[0-9]*.dylib", name) ||
           ws_glob_matches("*/Python*.framework/*", name);
}

static bool stem_is_among(const char *name, const char *globs)
{
    g_autofree char *stem = ws_library_stem(name);
    g_autoptr(GPtrArray) list = ws_strings_split(globs, " ");
    return ws_globs_match(list, stem);
}

bool ws_library_is_openmp(const char *name)
{
    return stem_is_among(name, "libgomp libomp libiomp5 libiomp5md libomp140* libvcomp1*");
}

bool ws_library_is_gpu_driver(const char *name)
{
    return stem_is_among(name,
                         "libcuda libcudadebugger libnvidia-* libnvcuvid libnvoptix libgdrapi "
                         "libnvcuda libnvml libnvapi* libnvencodeapi*");
}

/* Graphics dispatch loads the drivers and keeps one state for the process. RDMA's providers are
 * private to one release. */
bool ws_library_must_match_host(const char *name)
{
    return !ws_library_is_hashed(name) &&
           (ws_library_is_gpu_driver(name) ||
            stem_is_among(
                name,
                "libGL libGLX libGLX_* libEGL libEGL_* libOpenGL libGLES* libGLdispatch libglapi "
                "libgbm libvulkan libibverbs librdmacm libibumad libmlx4 libmlx5 libefa"));
}

bool ws_library_is_c_runtime(const char *name)
{
    return ws_policy_is_loader(name) ||
           stem_is_among(name, "libc libc.musl-* libm libmvec libdl librt libpthread");
}

bool ws_library_is_self_contained(const char *name)
{
    return stem_is_among(name, "libz libexpat libglib-2.0 libgobject-2.0 libgthread-2.0");
}

bool ws_library_is_cuda_toolkit(const char *name)
{
    g_autofree char *unhashed = ws_library_unhashed(name);
    g_autofree char *stem = ws_library_stem(name);
    g_autofree char *on_linux = g_strconcat(stem, ".so", NULL);
    return ws_provider_is_nvidia(ws_library_is_dll(name) ? on_linux : unhashed);
}

const char *ws_library_promised_user(const char *name)
{
    return g_str_equal(name, "libxcb.so.1") ? "libX11.so.6" : NULL;
}

bool ws_library_is_gpu_vendor(const char *name)
{
    return ws_library_is_cuda_toolkit(name) ||
           stem_is_among(
               name, "librocalution* librocblas librocdecode librocfft* librocjpeg librocm[-_]* "
                     "librocprof* librocrand librocroller librocshmem librocsolver librocsparse "
                     "libroctracer* libroctx* "
                     "libhipblas* libhipfft* libhiprand libhiprtc* libhipsolver* libhipsparse* "
                     "libhiptensor "
                     "libhsa-* libMIOpen librccl libamdhip64 libamd_comgr");
}

bool ws_binary_is_from_gpu_vendor(const WsBinary *binary, const char *file_name)
{
    return ws_library_is_gpu_vendor(file_name) ||
           (binary->soname && ws_library_is_gpu_vendor(binary->soname));
}

const char *ws_library_openmp_runtime(WsBinary *binary, const char *path)
{
    if (binary->os == WS_OS_WINDOWS)
        return !ws_library_is_openmp(path)        ? NULL
               : stem_is_among(path, "libgomp")   ? "GNU"
               : stem_is_among(path, "libiomp5*") ? "Intel"
               : stem_is_among(path, "libvcomp*") ? "Microsoft"
                                                  : "LLVM";
    if (!ws_binary_provides(binary, "omp_get_max_threads", NULL))
        return NULL;
    if (ws_binary_provides(binary, "__kmpc_fork_call", NULL))
        return binary->soname && strstr(binary->soname, "libiomp") ? "Intel" : "LLVM";
    return ws_binary_provides(binary, "GOMP_parallel_start", NULL) ? "GNU" : NULL;
}

static char *major_version(const char *soname)
{
    const char *suffix = find_suffix(soname);
    const char *number = g_str_has_prefix(suffix, ".so.") ? suffix + strlen(".so.") : "";
    return g_strndup(number, strspn(number, "0123456789"));
}

GPtrArray *ws_library_dlopen_targets(const char *soname)
{
    g_autofree char *stem = ws_library_stem(soname);
    g_autofree char *major = major_version(soname);
    for (guint i = 0; i < G_N_ELEMENTS(dlopen_edges); i++) {
        if (!g_str_equal(dlopen_edges[i].caller, stem) ||
            !ws_glob_matches(dlopen_edges[i].majors, major))
            continue;
        g_autoptr(GString) targets = g_string_new(dlopen_edges[i].targets);
        g_string_replace(targets, "@", major, 0);
        return ws_strings_split(targets->str, " ");
    }
    return ws_strings_new();
}

char *ws_library_family(const char *soname)
{
    g_autofree char *major = major_version(soname);
    if (*major && stem_is_among(soname, "libcudnn libcudnn_*"))
        return g_strconcat("libcudnn*.so.", major, NULL);
    return NULL;
}
