/* The libraries that there are to choose from, on this machine and in the wheels, and how they
 * compare. */
#include "change/repair/steps.h"

/* From two lists like $PATH, each of which may be NULL. */
static GPtrArray *read_folders(const WsRepair *repair, const char *first, const char *second)
{
    GPtrArray *folders = ws_own(repair->lists, ws_strings_new());
    g_autofree char *both = g_strjoin(":", first ? first : "", second, NULL);
    g_autoptr(GPtrArray) typed = ws_strings_split(both, ":");
    WS_EACH (const char, folder, typed)
        if (*folder)
            g_ptr_array_add(folders, ws_sysroot_typed_path(repair->in.sysroot, folder));
    return folders;
}

static void index_hashed_copy(const WsRepair *repair, WsObject *copy)
{
    g_autoptr(GPtrArray) aliases = ws_sbom_notes(repair->sbom, copy->member_name, WS_SBOM_ALIAS);
    WS_EACH (const char, alias, aliases)
        ws_index_add(repair->hashed_copies, alias, copy);
    /* The hashed name comes from the real file's: libz-1a2b3c4d.so.1.3 for libz.so.1. */
    g_autofree char *name = ws_library_unhashed(copy->path);
    ws_index_add(repair->hashed_copies, name, copy);
    for (char *dot = strrchr(name, '.'); dot; dot = strrchr(name, '.')) {
        *dot = '\0';
        if (strstr(name, ".so."))
            ws_index_add(repair->hashed_copies, name, copy);
    }
}

void ws_libraries_set_up(WsRepair *repair)
{
    const WsRepairOptions *options = repair->in.options;
    WsSysroot *sysroot = repair->in.sysroot;
    const char *ld_library_path =
        options->ldpaths || options->sysroot ? NULL : options->ld_library_path;
    GPtrArray *library_path = read_folders(repair, options->library_path, ld_library_path);
    GPtrArray *last_folders = read_folders(repair, options->ldpaths, NULL);
    g_autoptr(GPtrArray) system = ws_sysroot_system_folders(sysroot, repair->in.platform);
    WS_EACH (const char, folder, system) {
        char *resolved = ws_sysroot_resolve(sysroot, folder);
        if (resolved)
            g_ptr_array_add(repair->system_folders, resolved);
        if (!options->ldpaths)
            g_ptr_array_add(last_folders, g_strdup(folder));
    }
    repair->machine = (WsMachine){repair->tree, sysroot, library_path, last_folders};
    repair->real = (WsMachine){repair->tree, sysroot, read_folders(repair, ld_library_path, NULL)};

    WS_EACH (WsObject, object, repair->tree->objects)
        if (!ws_object_is_entry_point(object) && ws_library_is_hashed(object->path))
            index_hashed_copy(repair, object);
}

char *ws_source_path(const WsObject *source)
{
    return source->wheel ? g_build_filename(ws_content_path(source->wheel->zip->content),
                                            source->member_name, NULL)
                         : g_strdup(source->path);
}

bool ws_is_system_folder(const WsRepair *repair, const char *folder)
{
    g_autofree char *resolved = ws_sysroot_resolve(repair->in.sysroot, folder);
    return resolved && ws_strings_contain(repair->system_folders, resolved);
}

const WsObject *ws_find_in_system(const WsRepair *repair, const char *name)
{
    WsDependency probe = {(char *)name};
    WS_EACH (const char, folder, repair->system_folders)
        ws_search_folder(&repair->machine, folder, NULL, &probe, NULL);
    return probe.target;
}

bool ws_use_patterns(const WsRepair *repair, const GPtrArray *patterns, const char *name,
                     const WsObject *file)
{
    bool has_match = false;
    WS_EACH (char, pattern, patterns) {
        if (ws_library_matches(pattern, name) ||
            (file && (ws_library_matches(pattern, file->path) ||
                      ws_library_matches(pattern, ws_object_soname(file))))) {
            g_hash_table_add(repair->used_options, pattern);
            has_match = true;
        }
    }
    return has_match;
}

static WsContent *bytes_of(const WsRepair *repair, const WsObject *object)
{
    if (object->content)
        return ws_content_ref(object->content);
    return ws_wheel_member_bytes(object->wheel, ws_wheel_find(object->wheel, object->member_name),
                                 repair->in.work->temp_dir, NULL);
}

bool ws_is_same_build(const WsRepair *repair, const WsObject *a, const WsObject *b)
{
    if (a->binary == b->binary ||
        (a->has_sha256 && b->has_sha256 && ws_sha256_equal(&a->sha256, &b->sha256)))
        return true;
    char *key = g_strdup_printf("%p %p", (void *)a->binary, (void *)b->binary);
    void *is_same = NULL;
    if (!g_hash_table_lookup_extended(repair->builds, key, NULL, &is_same) &&
        ws_binary_resembles(a->binary, b->binary)) {
        g_autoptr(WsContent) first = bytes_of(repair, a);
        g_autoptr(WsContent) second = bytes_of(repair, b);
        is_same = GINT_TO_POINTER(first && second &&
                                  ws_binary_is_same_build(a->binary, first, b->binary, second));
    }
    g_hash_table_insert(repair->builds, key, is_same);
    return is_same != NULL;
}

GPtrArray *ws_list_namesakes(const WsRepair *repair, const WsDependency *dependency)
{
    const char *name = ws_path_base(dependency->name);
    g_autoptr(GPtrArray) named =
        ws_tree_find_anywhere(repair->tree, name, ws_dependency_is_pattern(dependency));
    GPtrArray *namesakes = g_ptr_array_new();
    /* A name that is given to dlopen() cannot be changed. */
    WS_EACH (WsObject, object, named)
        if (!dependency->is_dlopen || ws_glob_matches(name, ws_path_base(object->path)))
            g_ptr_array_add(namesakes, object);
    g_autofree char *real_name =
        dependency->target ? ws_library_unhashed(dependency->target->path) : g_strdup(name);
    GPtrArray *hashed = g_hash_table_lookup(repair->hashed_copies, name);
    hashed = hashed ? hashed : g_hash_table_lookup(repair->hashed_copies, real_name);
    if (hashed && !dependency->is_dlopen)
        g_ptr_array_extend(namesakes, hashed, NULL, NULL);
    return namesakes;
}

const char *ws_find_lacking_version(const WsObject *dependent, const char *name,
                                    const WsObject *library)
{
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, dependent->binary->version_needs)
        if (!need->is_weak && g_str_equal(need->file, name) &&
            !(library && ws_strings_contain(library->binary->versions, need->version)))
            return need->version;
    return NULL;
}
