/* Rules about what the loader would find. */
#include "check/audit.h"
#include "platform/audience.h"
#include "platform/library.h"
#include "platform/loader/dyld.h"
#include "platform/loader/windows.h"
#include "platform/windows.h"

#define MOST_IMPOSTORS_SHOWN 3

static void explain_search(WsFinding *finding, const WsMapEntry *dependent,
                           const WsDependency *dependency)
{
    if (dependent->parent) {
        g_autofree char *chain = ws_map_entry_chain(dependent);
        ws_finding_explain(finding, "loaded through %s", chain);
    }
    if (!dependency->tried)
        return;
    WS_EACH (const char, place, dependency->tried)
        ws_finding_explain(finding, "tried %s", place);
    if (g_str_has_prefix(dependency->name, "@rpath/") && dependency->tried->len == 0)
        ws_finding_explain(finding, "no LC_RPATH applies to it");
    if (dependent->object->binary->os != WS_OS_LINUX)
        return;
    if (strchr(dependency->name, '/'))
        ws_finding_explain(finding, "a name with a slash is opened as a path, without a search");
    else if (dependency->tried->len == 0)
        ws_finding_explain(finding, "no RPATH or RUNPATH applies to it");
}

/* From a file name to the members that have it. */
static GHashTable *index_file_names(const WsWheel *wheel)
{
    GHashTable *index = ws_index_new();
    WS_EACH (WsMember, member, wheel->members) {
        g_autofree char *lower =
            ws_library_is_dll(member->name) ? g_ascii_strdown(member->name, -1) : NULL;
        ws_index_add(index, ws_path_base(lower ? lower : member->name), member);
    }
    return index;
}

static void explain_impostors(WsFinding *finding, const GPtrArray *members, bool is_linux)
{
    WS_EACH (const WsMember, member, members) {
        if (member_index == MOST_IMPOSTORS_SHOWN)
            break;
        ws_finding_explain(finding, "%s has that name, but is not %s", member->name,
                           member->binary ? "a library for this platform"
                           : is_linux     ? "an ELF file"
                                          : "a binary");
    }
}

static char *spell_project(const char *project)
{
    return g_strdelimit(g_strdup(project), "_", '-');
}

static bool has_working_module(const WsAudit *audit)
{
    WS_EACH (const WsLinkMap, map, audit->maps)
        if (map->entry_point->is_extension && !ws_link_map_lacks_library(map, 0))
            return true;
    return false;
}

/* Not what a build tree or a lost .libs folder has left in the search path. */
static bool explain_way_out(const WsAudit *audit, WsFinding *finding, const GPtrArray *folders)
{
    WS_EACH (const char, folder, folders) {
        if (!ws_tree_is_outside(audit->tree, folder) ||
            ws_text_matches("(lib(64)?|[^/]*[._]libs|\\.dylibs)(/.*)?", folder))
            continue;
        ws_finding_explain(finding, "the search path leaves the wheel, so a requirement may have "
                                    "it; pass that wheel with --with");
        return true;
    }
    return false;
}

/* What the requirements say about a library. Is that a reason to think that it may be found? */
static bool explain_supply(const WsAudit *audit, WsFinding *finding, const WsLinkMap *map,
                           const WsMapEntry *dependent, const char *name, bool has_module)
{
    const WsSupply *supply = audit->tree->supply;
    const WsProvider *provider = ws_supply_provider(supply, name, true);
    WsOs os = ws_audit_os(audit);
    const char *leaf = os == WS_OS_MACOS && *name == '@' ? ws_path_base(name) : name;
    const char *guess = provider ? provider->project : ws_supply_guess(supply, leaf, NULL);
    g_autoptr(GPtrArray) folders =
        os == WS_OS_MACOS     ? ws_dyld_site_folders(audit->tree, dependent, name)
        : os == WS_OS_WINDOWS ? ws_windows_site_folders(audit->tree, map)
                              : ws_search_site_folders(audit->tree, map, dependent);
    WS_EACH (const char, folder, folders)
        guess = guess ? guess : ws_supply_guess(supply, name, folder);
    if (!guess)
        return g_hash_table_size(supply->unknown) > 0 && !ws_provider_is_known(name) &&
               explain_way_out(audit, finding, folders);
    g_autofree char *project = spell_project(guess);
    if (!provider)
        ws_finding_explain(finding, "%s may provide the library; pass that wheel with --with",
                           project);
    else if (provider->is_optional)
        ws_finding_explain(
            finding, "%s provides the library, but only an extra requires that project", project);
    else
        ws_finding_explain(finding, "%s provides the library, but no search path leads to %s",
                           project, provider->folder);
    /* Beside a module that works, one that needs an extra is an optional feature. */
    return !provider || (provider->is_optional && has_module);
}

/* On macOS and Windows, the wheel's Python code shows whether anything could load it first. */
static bool explain_namesake(const WsAudit *audit, WsFinding *finding, const WsObject *namesake,
                             const char *name)
{
    bool is_dll = namesake->binary->os == WS_OS_WINDOWS;
    if (!is_dll && g_strcmp0(namesake->binary->soname, name) != 0) {
        ws_finding_explain(finding, "the wheel has it as %s", ws_object_label(namesake));
        return false;
    }
    const char *script = ws_scripts_find_any(audit->tree->scripts, audit->in.wheel, is_dll);
    script = script ? script : ws_scripts_find_any(audit->tree->scripts, namesake->wheel, is_dll);
    WS_EACH (const WsLinkMap, map, audit->maps)
        if (!script && map->entry_point->is_extension && ws_link_map_entry(map, namesake))
            script = map->entry_point->member_name;
    if (script)
        ws_finding_explain(
            finding, "%s has that name; if %s loads it or adds its folder, name it in --preload",
            ws_object_label(namesake), script);
    else
        ws_finding_explain(finding, "%s has that name, but no Python code %s",
                           ws_object_label(namesake),
                           is_dll ? "adds its folder" : "loads it first");
    return script != NULL;
}

/* Says who might have the library, and whether the wheel may therefore be meant to lack it. */
static bool explain_source(const WsAudit *audit, WsFinding *finding, const WsLinkMap *map,
                           const WsDependency *dependency, GHashTable *by_file_name)
{
    const char *name = dependency->name;
    const char *leaf = ws_audit_os(audit) == WS_OS_MACOS ? ws_path_base(name) : name;
    g_autoptr(GPtrArray) namesakes =
        ws_tree_find_anywhere(audit->tree, leaf, ws_dependency_is_pattern(dependency));
    if (ws_audit_os(audit) == WS_OS_WINDOWS && ws_object_is_program(map->entry_point) &&
        (namesakes->len > 0 || g_str_has_prefix(name, "python3"))) {
        ws_finding_explain(finding, "the program starts only if PATH leads to it");
        return true;
    }
    if (namesakes->len > 0 && ws_audit_os(audit) != WS_OS_LINUX)
        return explain_namesake(audit, finding, namesakes->pdata[0], name);
    if (namesakes->len > 0) {
        ws_finding_explain(finding,
                           "%s has that name; if Python loads it first, name it in --preload",
                           ws_object_label(namesakes->pdata[0]));
        return true;
    }
    bool is_toolkit = ws_library_is_cuda_toolkit(name);
    const char *promised_user =
        audit->platform.libc == WS_LIBC_GLIBC ? ws_library_promised_user(name) : NULL;
    if (is_toolkit && finding->details->len == 0)
        ws_finding_explain(
            finding,
            "the library is NVIDIA's, and no requirement of the wheel is known to provide it");
    else if (promised_user)
        ws_finding_explain(
            finding, "%s usually brings this library along, but manylinux does not guarantee it",
            promised_user);
    else if (ws_library_is_python(name))
        ws_finding_explain(finding, "many Python builds do not have this library");
    else if (ws_windows_describe(name))
        ws_finding_explain(finding, "%s", ws_windows_describe(name));
    explain_impostors(finding, g_hash_table_lookup(by_file_name, leaf),
                      ws_audit_os(audit) == WS_OS_LINUX);
    return is_toolkit || promised_user;
}

static void report_missing(WsAudit *audit, const WsLinkMap *map, const WsMapEntry *dependent,
                           const WsDependency *dependency, GHashTable *by_file_name,
                           bool has_module)
{
    WsFinding *finding = ws_report(audit, dependent->object->member_name,
                                   "the binary %s %s, which the loader would not find",
                                   dependency->is_dlopen ? "opens" : "needs", dependency->name);
    bool may_be_meant =
        explain_supply(audit, finding, map, dependent, dependency->name, has_module);
    may_be_meant |= explain_source(audit, finding, map, dependency, by_file_name);
    bool is_essential = ws_audit_is_essential(audit, map);
    /* Whoever bundles one part of cuDNN does not leave the rest to the user. */
    if (dependency->is_optional)
        ws_finding_explain(finding, "the DLL is delay-loaded, so only a call into it fails");
    if (!is_essential || dependency->is_optional || (may_be_meant && !dependency->is_dlopen))
        finding->severity = WS_SEVERITY_WARNING;
    if (!is_essential)
        ws_finding_explain(finding, "no extension module or program is affected");
    if (dependent->object->wheel != audit->in.wheel)
        ws_finding_explain(finding, "this file comes with %s", dependent->object->wheel->file_name);
    explain_search(finding, dependent, dependency);
}

/* Entry points are loaded first, so the first sight of a fault is the gravest. */
static void find_missing(WsAudit *audit)
{
    g_autoptr(GHashTable) by_file_name = NULL;
    bool has_module = has_working_module(audit);
    g_autoptr(GHashTable) seen = ws_table_new(NULL);
    WS_EACH (const WsLinkMap, map, audit->maps) {
        WS_EACH_DEPENDENCY (dependent, dependency, map) {
            bool is_delayed =
                dependency->kind == WS_DEPENDENCY_ABSENT && ws_audit_os(audit) == WS_OS_WINDOWS;
            if ((dependency->kind != WS_DEPENDENCY_MISSING && !is_delayed) ||
                !g_hash_table_add(
                    seen, g_strconcat(dependent->object->path, "//", dependency->name, NULL)))
                continue;
            if (!by_file_name)
                by_file_name = index_file_names(audit->in.wheel);
            report_missing(audit, map, dependent, dependency, by_file_name, has_module);
        }
    }
}

const WsRule ws_rule_lib_missing = {
    "lib-missing",
    WS_SEVERITY_ERROR,
    "The loader would not find a library",
    "A dependency, or a library that cuDNN or nvrtc is known to open, is not on the binary's "
    "search path in the installed wheel or a --with wheel, and the tag's policy does not allow it "
    "as a system library. Libraries on this machine never count, nor do those of an optional "
    "requirement. It is only a warning if no extension module or program is affected, or if the "
    "library may be there at run time: it is elsewhere in the wheel, belongs to the CUDA toolkit, "
    "is libxcb (which libX11 brings along), is suggested by a requirement's name, or comes with an "
    "extra that some module works without. The files that lack one library share one finding. On "
    "macOS and Windows, a library elsewhere in the wheel is an error unless Python code there "
    "loads libraries or adds folders. A DLL that is delay-loaded is a warning.",
    "bundle it with `wheelseal repair` (on macOS `delocate-wheel`, on Windows `delvewheel "
    "repair`), or say who provides it: --with, --preload or --exclude",
    find_missing,
    WS_RULE_MERGES,
};

/* The first library of a companion that is loaded: for the wheel's own code, unless its version is
 * the fault. Entry points come first. */
static const WsDependency *find_use(const WsAudit *audit, const WsCompanion *companion,
                                    bool *is_essential)
{
    WS_EACH (const WsLinkMap, map, audit->maps) {
        WS_EACH_DEPENDENCY (dependent, dependency, map) {
            if (dependency->kind == WS_DEPENDENCY_FOUND &&
                dependency->target->wheel == companion->wheel &&
                (companion->conflict || dependent->object->wheel == audit->in.wheel)) {
                *is_essential = ws_audit_is_essential(audit, map);
                return dependency;
            }
        }
    }
    return NULL;
}

static void check_companion(WsAudit *audit, const WsCompanion *companion)
{
    bool fits = ws_names_share_users(audit->in.wheel->name, companion->wheel->name);
    if (fits && !companion->conflict && companion->demand == WS_DEMAND_ALWAYS)
        return;
    bool is_essential = false;
    const WsDependency *use = find_use(audit, companion, &is_essential);
    bool is_extra = !companion->conflict && companion->demand == WS_DEMAND_EXTRA;
    if (is_extra && !use)
        return;
    g_autofree char *fault =
        companion->conflict ? g_strconcat("does not satisfy ", companion->conflict, NULL)
        : !fits             ? g_strdup("is for another Python or system")
                            : g_strdup(is_extra ? "comes only with an extra" : "is not required");
    WsSeverity severity = is_essential && !is_extra    ? WS_SEVERITY_ERROR
                          : use || companion->conflict ? WS_SEVERITY_WARNING
                                                       : WS_SEVERITY_NOTE;
    const WsWheelName *name = companion->wheel->name;
    if (use)
        ws_report_as(audit, severity, NULL, "%s is expected from %s %s, which %s", use->name,
                     name->project, name->version, fault);
    else
        ws_report_as(audit, severity, NULL, "%s %s, of --with, %s", name->project, name->version,
                     fault);
}

static void check_companions(WsAudit *audit)
{
    WS_EACH_IN_ARRAY (const WsCompanion, companion, audit->tree->supply->companions)
        check_companion(audit, companion);
}

const WsRule ws_rule_requirement_missing = {
    "requirement-missing",
    WS_SEVERITY_ERROR,
    "Installing this wheel does not install a --with wheel",
    "No Requires-Dist matches the project and version of that wheel, either directly or through "
    "another --with wheel or a known provider; or the wheel is for another Python or system, and "
    "no --with wheel of its project fits. It is a warning if an extra brings the wheel or if no "
    "extension module or program needs a library of it, and a note if nothing at all does.",
    "add the project to the wheel's dependencies, or give the release that they ask for",
    check_companions,
    WS_RULE_CAVEAT,
};

static void note_provider(WsAudit *audit, const char *provider)
{
    g_autoptr(GPtrArray) names = ws_strings_new();
    WS_EACH (const WsLinkMap, map, audit->maps)
        WS_EACH_DEPENDENCY (dependent, dependency, map)
            if (dependency->kind == WS_DEPENDENCY_PROVIDED &&
                g_str_equal(dependency->how, provider))
                g_ptr_array_add(names, g_strdup(dependency->name));
    ws_strings_remove_repeats(names);
    ws_strings_sort(names);
    g_autofree char *listed = ws_strings_summarize(names, 4);
    g_autofree char *project = spell_project(provider);
    ws_report(audit, NULL, "%s %s come with %s, whose wheel was not examined", listed,
              ws_provider_is_known(names->pdata[0]) ? "should" : "may", project);
}

static void find_unverified(WsAudit *audit)
{
    g_autoptr(GPtrArray) providers = ws_strings_new();
    WS_EACH (const WsLinkMap, map, audit->maps)
        WS_EACH_DEPENDENCY (dependent, dependency, map)
            if (dependency->kind == WS_DEPENDENCY_PROVIDED)
                ws_strings_add_once(providers, dependency->how);
    ws_strings_sort(providers);
    WS_EACH (const char, provider, providers)
        note_provider(audit, provider);
}

const WsRule ws_rule_lib_unverified = {
    "lib-unverified",
    WS_SEVERITY_NOTE,
    "A requirement should provide a library, but was not examined",
    "A requirement, such as torch or nvidia-cublas, is known to have a needed library; or nothing "
    "is known of it, and the search path leads into a package of its name. Whether the library is "
    "there and has the right symbols can only be told from its wheel.",
    "pass that wheel with --with",
    find_unverified,
};

/* Whoever installs a CUDA wheel knows that it needs the driver. */
static void find_hosts(WsAudit *audit)
{
    g_autoptr(GPtrArray) names = ws_strings_new();
    WS_EACH (const WsLinkMap, map, audit->maps)
        WS_EACH_DEPENDENCY (dependent, dependency, map)
            if (dependency->kind == WS_DEPENDENCY_HOST &&
                !ws_library_is_gpu_driver(dependency->name))
                g_ptr_array_add(names, g_strdup(dependency->name));
    ws_strings_remove_repeats(names);
    ws_strings_sort(names);
    g_autofree char *listed = ws_strings_summarize(names, 4);
    if (names->len > 0)
        ws_report(audit, NULL, "the user's system must have %s", listed);
}

const WsRule ws_rule_lib_host = {
    "lib-host",
    WS_SEVERITY_NOTE,
    "A library must come with the user's drivers",
    "The libraries of graphics dispatch and RDMA must match the machine, so `repair` "
    "leaves them out. No tag guarantees them, and the import fails where they are not installed.",
    "say so in the package's documentation, and name the library in --exclude",
    find_hosts,
};
