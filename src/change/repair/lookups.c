/* What a binary looks for at run time and will no longer find. A library that it opens by a name
 * which the file shows is a dependency like any other; for the rest, all that can be done is to say
 * so. */
#include "change/repair/steps.h"

#include "platform/provider.h"

#define MOST_PLACES_SHOWN 3

/* Where packages keep their plug-ins and data; and of that, what is every system's own. */
#define PACKAGE_PLACES "/(opt|lib[^/]*|usr(/local)?/(lib[^/]*|share))/.+"
#define SYSTEM_PLACES                                                        \
    ".*/(locale|zoneinfo|terminfo|fonts|ssl|debug|modules|firmware|systemd|" \
    "os-release|ld[-.0-9][^/]*)(/.*)?"

#define SYSTEM_TREES "/[^/]*/?|/(dev|etc|proc|run|s?bin|sys|usr|var)/.*"

#define WARN(repair, planned, ...) \
    ws_plan_report((repair)->plan, &ws_rule_runtime_lookup, (planned)->member_name, __VA_ARGS__)

static bool opens_unnamed(const WsBinary *binary)
{
    return binary->can_dlopen && (binary->library_names->len == 0 || binary->builds_library_names);
}

static bool opens_files(const WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsSymbol, import, binary->imports)
        if (ws_text_matches("(f?open(at|dir)?|access|(__x)?stat)(64)?|_Z.*(ifstream|filebuf).*",
                            import->name))
            return true;
    return false;
}

static void warn_of_unbundled(const WsRepair *repair, const WsPlanned *planned)
{
    g_autoptr(GPtrArray) names = ws_strings_new();
    WS_EACH (const WsDependency, dependency, planned->dependencies) {
        const char *name = dependency->name;
        if (dependency->kind != WS_DEPENDENCY_ABSENT || !dependency->target ||
            dependency->target->wheel ||
            ws_loader_classify(&repair->loader, ws_path_base(name), WS_LEVEL_NONE) ||
            ws_library_match(repair->excluded, name, NULL) || ws_library_is_c_runtime(name) ||
            ws_library_is_gpu_vendor(name) || ws_library_is_python(name) ||
            ws_supply_provider(repair->tree->supply, name, true))
            continue;
        /* The wheel's own code was written for systems that may lack it. */
        if (planned->object->wheel && ws_is_system_folder(repair, dependency->target->origin))
            ws_plan_note(repair->plan, "leave", NULL, "%s, which %s opens, to the user's system",
                         name, ws_path_base(planned->member_name));
        else
            ws_strings_add_once(names, name);
    }
    g_autofree char *listed = ws_strings_summarize(names, MOST_PLACES_SHOWN);
    if (names->len > 0)
        WARN(repair, planned, "the binary opens %s, which this machine has and the wheel does not",
             listed);
}

/* A library of the system names the places of its package, and any other those of its build too. */
static bool is_own_place(const WsRepair *repair, const WsObject *library, const char *text)
{
    g_autofree char *folder = ws_path_parent(library->path);
    g_autofree char *path = ws_sysroot_path(repair->in.sysroot, text);
    g_autofree char *resolved = ws_sysroot_resolve(repair->in.sysroot, path);
    if (!resolved || g_str_equal(resolved, folder) || ws_path_below(folder, resolved) ||
        ws_is_system_folder(repair, resolved) || ws_text_matches(SYSTEM_PLACES, text))
        return false;
    return ws_text_matches(PACKAGE_PLACES, text) ||
           (!ws_is_system_folder(repair, folder) && !ws_text_matches(SYSTEM_TREES, text));
}

/* A path is compiled in, or is put after the folder that `library` lies in on this machine. */
static void warn_of_paths(const WsRepair *repair, const WsPlanned *planned, const WsObject *library)
{
    bool asks = ws_binary_asks_for_its_place(library->binary);
    g_autoptr(GPtrArray) places = ws_strings_new();
    WS_EACH (const char, text, library->binary->paths) {
        g_autofree char *beside = g_build_filename(library->origin, text, NULL);
        bool is_suffix = asks && text[strspn(text, "./")];
        g_autofree char *found = is_suffix ? ws_sysroot_resolve(repair->in.sysroot, beside) : NULL;
        if (*text == '/' && is_own_place(repair, library, text))
            ws_strings_add_once(places, text);
        else if (found)
            ws_strings_add_once(places, beside);
    }
    g_autofree char *listed = ws_strings_summarize(places, MOST_PLACES_SHOWN);
    if (places->len > 0)
        WARN(repair, planned,
             "the library may look for plug-ins or data in %s, which the wheel lacks", listed);
    else if (asks && !ws_is_system_folder(repair, library->origin) &&
             (opens_files(library->binary) || opens_unnamed(library->binary)))
        WARN(repair, planned, "the library looks up its own path, and may expect files in %s",
             library->origin);
}

static bool is_opened(const WsPlanned *caller, const char *path)
{
    WS_EACH (const WsDependency, dependency, caller->dependencies)
        if (dependency->is_dlopen && dependency->target &&
            g_str_equal(dependency->target->path, path))
            return true;
    return g_str_equal(caller->object->path, path);
}

static bool has_plug_ins(const WsPlanned *planned)
{
    WS_EACH (const WsDependency, dependency, planned->dependencies)
        if (dependency->is_dlopen && dependency->kind == WS_DEPENDENCY_FOUND)
            return true;
    return false;
}

/* Has the folder anything that the caller may open, and that it does not get by that name? One of
 * the environment that has given the wheel nothing counts only if the caller shows no names. */
static bool is_lost(const WsRepair *repair, const WsPlanned *caller, const char *folder,
                    bool is_from_environment)
{
    bool shows_none = opens_unnamed(caller->object->binary);
    bool has_given = false;
    bool has_other = false;
    g_autoptr(GPtrArray) names = ws_sysroot_list(
        repair->in.sysroot, folder, shows_none && !is_from_environment ? "*" : "*.so*");
    WS_EACH (const char, name, names) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *file = ws_sysroot_resolve(repair->in.sysroot, path);
        has_given |= file && g_hash_table_contains(repair->in_use, file);
        has_other |= file && !is_opened(caller, file) && !g_file_test(file, G_FILE_TEST_IS_DIR);
    }
    return has_other && (has_given || shows_none || !is_from_environment) &&
           !ws_is_system_folder(repair, folder) && !ws_provider_owns_folder(folder);
}

/* The folders that its dlopen() searches on this machine. */
static void list_folders(const WsRepair *repair, const WsMapEntry *caller, GPtrArray *folders)
{
    for (const WsMapEntry *above = caller; above; above = above->parent) {
        g_autoptr(GPtrArray) entries =
            ws_search_path_entries(above->object->binary, repair->in.platform.libc);
        WS_EACH (const char, entry, entries) {
            char *folder = ws_entry_in_sysroot(&repair->machine, above->object, entry);
            if (folder)
                g_ptr_array_add(folders, folder);
        }
    }
}

static void warn_of_folders(const WsRepair *repair, const WsPlanned *planned)
{
    g_autoptr(GPtrArray) folders = ws_strings_new();
    WS_EACH (const WsProcess, process, repair->processes)
        list_folders(repair, ws_entry_before(process, planned->object), folders);
    list_folders(repair, planned->entry, folders);
    ws_strings_remove_repeats(folders);
    g_autoptr(GPtrArray) lost = ws_strings_new();
    for (guint is_from_environment = 0; is_from_environment < 2; is_from_environment++)
        WS_EACH (const char, folder, is_from_environment ? repair->machine.library_path : folders)
            if (is_lost(repair, planned, folder, is_from_environment))
                g_ptr_array_add(lost, ws_sysroot_resolve(repair->in.sysroot, folder));
    ws_strings_remove_repeats(lost);
    g_autofree char *listed = ws_strings_summarize(lost, MOST_PLACES_SHOWN);
    if (lost->len > 0) {
        WARN(repair, planned, "the binary calls dlopen, which will no longer search %s", listed);
        return;
    }
    WS_EACH (const WsDependency, dependency, planned->dependencies) {
        const WsPlanned *needed = ws_planned(repair, dependency->target);
        if (planned->object->wheel && opens_unnamed(planned->object->binary) && needed &&
            needed->is_bundled && ws_library_is_hashed(needed->member_name))
            WARN(repair, planned,
                 "the binary calls dlopen, which will not find %s by that name; --keep-name keeps "
                 "it",
                 dependency->name);
    }
}

/* Its launcher passes on argv[0], but nothing can hide where the file is. */
static void warn_of_move(const WsRepair *repair, const WsLinkMap *map)
{
    const WsBinary *program = map->entry_point->binary;
    bool asks = ws_binary_asks_for_its_place(program) || ws_binary_imports(program, "getauxval") ||
                (opens_unnamed(program) && *ws_binary_search_path(program));
    WS_EACH (const WsMapEntry, entry, map->entries)
        asks |= ws_strings_contain(entry->object->binary->paths, "/proc/self/exe");
    if (asks)
        WARN(repair, ws_planned(repair, map->entry_point),
             "the program is moved out of bin, and may look for files relative to its old place");
}

/* A donor's library looks in its own wheel, if anywhere. */
static void warn_of_donor(const WsRepair *repair, const WsPlanned *planned)
{
    const WsObject *library = planned->object;
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    WS_EACH (const WsObject, other, repair->tree->foreign)
        if (other->wheel == library->wheel && !ws_object_is_entry_point(other) &&
            !ws_planned(repair, other))
            g_ptr_array_add(left, other->member_name);
    g_autofree char *listed = ws_strings_summarize(left, MOST_PLACES_SHOWN);
    if (left->len > 0 && opens_unnamed(library->binary))
        WARN(repair, planned,
             "the library calls dlopen, and %s has more libraries that are not bundled: %s",
             library->wheel->name->project, listed);
    else if (planned->is_linked && ws_binary_asks_for_its_place(library->binary) &&
             opens_files(library->binary))
        WARN(repair, planned, "the library looks up its own path, and may expect other files of %s",
             library->wheel->name->project);
}

/* The file of this machine that it is made from, or that it stands in for; or NULL. */
static const WsObject *find_source(const WsRepair *repair, const WsPlanned *planned)
{
    WS_EACH (const WsProcess, process, repair->processes) {
        const WsObject *original = g_hash_table_lookup(process->originals, planned->object);
        if (original && !original->wheel)
            return original;
    }
    return planned->is_bundled ? planned->object : NULL;
}

static void warn_if_named(const WsRepair *repair, const WsObject *library, const char *fate)
{
    const char *script = ws_scripts_find_naming(repair->tree->scripts, repair->in.wheel, library);
    if (script)
        ws_plan_report(repair->plan, &ws_rule_runtime_lookup, script,
                       "the code may open %s by its path, and that file %s", library->member_name,
                       fate);
}

/* No search path helps Python code that goes to where a library was. */
static void warn_of_scripts(const WsRepair *repair)
{
    WS_EACH (WsObject, member, repair->tree->objects)
        if (ws_successor(repair, member) &&
            ws_is_from_companion(repair, ws_successor(repair, member)))
            warn_if_named(repair, member, "is unbundled");
    WS_EACH (const WsObject, library, repair->tree->foreign)
        if (ws_is_absorbed(repair, library->wheel))
            warn_if_named(repair, library, "is in a wheel of --bundle-from");
}

void ws_warn_of_lookups(const WsRepair *repair)
{
    warn_of_scripts(repair);
    WS_EACH (const WsPlanned, planned, repair->planned) {
        const WsObject *object = planned->object;
        warn_of_unbundled(repair, planned);
        /* What these open is known, or is for a GPU's driver. */
        if (ws_library_is_gpu_vendor(ws_object_soname(object)) ||
            ws_library_is_openmp(ws_object_soname(object)))
            continue;
        if (ws_is_from_donor(repair, object)) {
            warn_of_donor(repair, planned);
            continue;
        }
        const WsObject *source = find_source(repair, planned);
        if (source && !ws_sbom_lists(repair->sbom, object->member_name))
            warn_of_paths(repair, planned, source);
        /* A library of the system was not built for the wheel's folders. */
        bool is_from_system = !object->wheel && !*ws_binary_search_path(object->binary) &&
                              ws_is_system_folder(repair, object->origin);
        if (!is_from_system && (opens_unnamed(object->binary) ||
                                (object->binary->can_dlopen && has_plug_ins(planned))))
            warn_of_folders(repair, planned);
    }
    WS_EACH (const WsProcess, process, repair->remaining)
        if (ws_object_is_program(process->wanted->entry_point) &&
            !ws_planned_stays(ws_planned(repair, process->wanted->entry_point)))
            warn_of_move(repair, process->wanted);
}
