#include "platform/provider.h"

/* Its builds for other devices have other libraries and requirements, and are not on PyPI. */
#define TORCH_LIBRARIES                                                               \
    "libc10.so libc10_*.so libcaffe2_nvrtc.so libshm.so libtorch.so libtorch_cpu.so " \
    "libtorch_cuda.so libtorch_cuda_*.so libtorch_global_deps.so libtorch_hip.so "    \
    "libtorch_nvshmem.so libtorch_python.so libtorch_xpu.so"

extern const char ws_data_providers[];

enum {
    MAJOR,
    VERB,
    OBJECT,
    COLUMNS
};

void ws_provider_free(WsProvider *provider)
{
    g_free(provider->project);
    g_free(provider->folder);
    g_ptr_array_unref(provider->libraries);
    g_free(provider);
}

/* `listing` is a folder and the libraries in it. */
static void add_folder(GPtrArray *providers, const char *project, const char *listing,
                       bool is_optional)
{
    WS_EACH (const WsProvider, known, providers)
        if (g_str_equal(known->project, project) && g_str_has_prefix(listing, known->folder) &&
            strstr(listing, known->libraries->pdata[0]))
            return;
    GPtrArray *words = ws_strings_split(listing, " ");
    WsProvider provider = {g_strdup(project), g_ptr_array_steal_index(words, 0), words,
                           is_optional};
    g_ptr_array_add(providers, g_memdup2(&provider, sizeof provider));
}

/* The columns of each of the project's lines. */
static GPtrArray *read_rows(const char *project)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree char *start = g_strdup_printf("\n%s ", project);
    for (const char *at = strstr(ws_data_providers, start); at; at = strstr(at, start)) {
        at += strlen(start);
        g_autofree char *line = g_strndup(at, strcspn(at, "\n"));
        g_ptr_array_add(rows, g_strsplit(line, " ", COLUMNS));
    }
    return rows;
}

bool ws_provider_look_up(const WsRequirement *requirement, bool is_optional, GPtrArray *providers,
                         GPtrArray *requires)
{
    if (ws_provider_preloads(requirement->project)) {
        add_folder(providers, requirement->project, "torch/lib " TORCH_LIBRARIES, is_optional);
        return true;
    }
    g_autoptr(GPtrArray) rows = read_rows(requirement->project);
    const char *major = NULL;
    const char *tried = NULL;
    WS_EACH (char *, row, rows) {
        if (g_strcmp0(tried, row[MAJOR]) != 0 &&
            (!major || ws_text_compare_versions(row[MAJOR], major) > 0) &&
            ws_requirement_admits_major(requirement, row[MAJOR]))
            major = row[MAJOR];
        tried = row[MAJOR];
    }
    WS_EACH (char *, row, rows) {
        if (g_strcmp0(row[MAJOR], major) != 0)
            continue;
        if (g_str_equal(row[VERB], "has"))
            add_folder(providers, requirement->project, row[OBJECT], is_optional);
        else
            g_ptr_array_add(requires, g_strdup(row[OBJECT]));
    }
    return major != NULL;
}

bool ws_provider_preloads(const char *project)
{
    return g_str_equal(project, "torch");
}

bool ws_provider_owns_folder(const char *path)
{
    return strstr(path, "/nvidia/") || strstr(path, "/cutensor/") || strstr(path, "/torch/");
}

bool ws_provider_is_nvidia(const char *soname)
{
    const char *suffix = strstr(soname, ".so");
    g_autofree char *word =
        suffix ? g_strdup_printf(" %.*s.so", (int)(suffix - soname), soname) : NULL;
    return word && strcasestr(ws_data_providers, word);
}

bool ws_provider_is_known(const char *soname)
{
    g_autoptr(GPtrArray) in_torch = ws_strings_split(TORCH_LIBRARIES, " ");
    return ws_provider_is_nvidia(soname) || ws_globs_match(in_torch, soname);
}
