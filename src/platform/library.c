#include "platform/library.h"

#include "base/list.h"
#include "base/path.h"
#include "platform/provider.h"

#include <string.h>

#define HASH_DIGITS 8

/* cuDNN's shim and nvrtc load their parts by name, where no DT_NEEDED shows it. */
static const struct {
    const char *caller;
    const char *major; /* NULL for any */
    const char *targets;
} dlopen_edges[] = {
    {"libcudnn", "8",
     "libcudnn_ops_infer libcudnn_ops_train libcudnn_cnn_infer libcudnn_cnn_train "
     "libcudnn_adv_infer libcudnn_adv_train"},
    {"libcudnn", "9", "libcudnn_graph libcudnn_ops libcudnn_cnn libcudnn_adv"},
    {"libcudnn_graph", "9",
     "libcudnn_heuristic libcudnn_engines_precompiled libcudnn_engines_runtime_compiled"},
    {"libnvrtc", NULL, "libnvrtc-builtins"},
};

char *ws_library_unhashed(const char *file_name)
{
    GString *name = g_string_new(ws_path_base(file_name));
    /* A library that was bundled twice has two hashes. */
    for (gsize end = strcspn(name->str, "."); end > HASH_DIGITS + 1; end -= HASH_DIGITS + 1) {
        const char *dash = name->str + end - HASH_DIGITS - 1;
        if (*dash != '-' || strspn(dash + 1, "0123456789abcdef") != HASH_DIGITS)
            break;
        g_string_erase(name, dash - name->str, HASH_DIGITS + 1);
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
    return g_strndup(name, (gsize)(find_suffix(name) - name));
}

bool ws_library_matches(const char *glob, const char *name)
{
    g_autofree char *unhashed = ws_library_unhashed(name);
    g_autofree char *stem = ws_library_stem(name);
    return ws_glob_matches(glob, name) || ws_glob_matches(glob, ws_path_base(name)) ||
           ws_glob_matches(glob, unhashed) || ws_glob_matches(glob, stem);
}

const char *ws_library_match(const GPtrArray *globs, const char *name, const WsElf *elf)
{
    WS_EACH (const char, glob, globs)
        if (ws_library_matches(glob, name) ||
            (elf && elf->soname && ws_library_matches(glob, elf->soname)))
            return glob;
    return NULL;
}

bool ws_library_is_python(const char *name)
{
    return ws_glob_matches("libpython[23].so*", name) ||
           ws_glob_matches("libpython[23].[0-9]*.so*", name);
}

static bool stem_is_among(const char *name, const char *globs)
{
    g_autofree char *stem = ws_library_stem(name);
    g_autoptr(GPtrArray) list = ws_strings_split(globs, " ");
    return ws_globs_match(list, stem);
}

bool ws_library_is_openmp(const char *name)
{
    return stem_is_among(name, "libgomp libomp libiomp5");
}

bool ws_library_is_gpu_driver(const char *name)
{
    return !ws_library_is_hashed(name) && stem_is_among(name, "libcuda libnvidia-ml");
}

bool ws_library_is_cuda_toolkit(const char *name)
{
    g_autofree char *unhashed = ws_library_unhashed(name);
    return ws_provider_is_nvidia(unhashed);
}

bool ws_library_is_gpu_vendor(const char *name)
{
    return ws_library_is_cuda_toolkit(name) ||
           stem_is_among(name, "libroc* libhip* libMIOpen librccl libamdhip64 libamd_comgr");
}

const char *ws_library_openmp_runtime(WsElf *elf)
{
    if (!ws_elf_provides(elf, "omp_get_max_threads", NULL))
        return NULL;
    if (ws_elf_provides(elf, "__kmpc_fork_call", NULL))
        return elf->soname && g_str_has_prefix(elf->soname, "libiomp") ? "Intel" : "LLVM";
    return ws_elf_provides(elf, "GOMP_parallel_start", NULL) ? "GNU" : NULL;
}

static char *major_version(const char *soname)
{
    const char *suffix = find_suffix(soname);
    const char *number = g_str_has_prefix(suffix, ".so.") ? suffix + strlen(".so.") : "";
    return g_strndup(number, strspn(number, "0123456789"));
}

GPtrArray *ws_library_dlopen_targets(const char *soname)
{
    GPtrArray *patterns = ws_strings_new();
    g_autofree char *stem = ws_library_stem(soname);
    g_autofree char *major = major_version(soname);
    for (guint i = 0; i < G_N_ELEMENTS(dlopen_edges) && *major; i++) {
        const char *only = dlopen_edges[i].major;
        if (!g_str_equal(dlopen_edges[i].caller, stem) || (only && !g_str_equal(only, major)))
            continue;
        g_autoptr(GPtrArray) targets = ws_strings_split(dlopen_edges[i].targets, " ");
        /* nvrtc asks for its own minor version, which its name does not have. */
        WS_EACH (const char, target, targets)
            g_ptr_array_add(patterns, g_strconcat(target, ".so.", major, only ? "" : ".*", NULL));
    }
    return patterns;
}

char *ws_library_family(const char *soname)
{
    g_autofree char *major = major_version(soname);
    if (*major && stem_is_among(soname, "libcudnn libcudnn_*"))
        return g_strconcat("libcudnn*.so.", major, NULL);
    return NULL;
}
