/* Rules about the tags. */
#include "check/audit.h"
#include "platform/interpreter.h"
#include "platform/library.h"
#include "platform/windows.h"

/* A wheel may hold several builds of one module, which is at fault only if none of them fits. */
typedef struct {
    const WsMember *member;
    bool has_namesake; /* one in another folder fits, and the package's code may choose that */
} Misfit;

typedef bool (*FitsFunc)(const WsMember *member, const void *data);

/* "demo/_core" */
static char *module_of(const WsMember *member)
{
    return g_strndup(member->name, (gsize)(ws_module_suffix(member->name) - member->name));
}

/* A cross build may give a module the suffix of the system that it ran on. */
static bool is_misnamed_module(const WsBinary *binary, const char *name, WsPlatform platform)
{
    return binary->os == WS_OS_LINUX && ws_platform_runs(platform, binary) &&
           (g_str_has_suffix(name, ".pyd") || g_str_has_suffix(name, ".dylib")) &&
           ws_binary_has_init_function(binary, name);
}

/* One in another system's format is data, unless it is named for this one. */
static bool is_module(const WsMember *member, WsPlatform platform)
{
    const WsBinary *binary = ws_binary_slice(member->binary, platform.arch);
    if (!binary || binary->kind != WS_BINARY_LIBRARY)
        return false;
    if (!ws_binary_is_extension(binary, member->name))
        return is_misnamed_module(binary, member->name, platform);
    if (!platform.arch)
        return binary->arch || binary->os == WS_OS_LINUX;
    return binary->os == platform.arch->os ||
           ws_suffix_is_for(ws_module_suffix(member->name), platform.arch->os);
}

/* The first build of each module that has none that fits. */
static GArray *find_misfits(const WsAudit *audit, WsPlatform platform, FitsFunc fits,
                            const void *data)
{
    g_autoptr(GHashTable) settled = ws_table_new(NULL);
    g_autoptr(GHashTable) names = ws_table_new(NULL);
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    WS_EACH (WsMember, member, audit->in.wheel->members) {
        if (!is_module(member, platform))
            continue;
        if (fits(member, data)) {
            char *module = module_of(member);
            g_hash_table_add(names, g_strdup(ws_path_base(module)));
            g_hash_table_add(settled, module);
        } else {
            g_ptr_array_add(doubtful, member);
        }
    }
    GArray *misfits = ws_array_new(sizeof(Misfit), NULL);
    WS_EACH (WsMember, member, doubtful) {
        char *module = module_of(member);
        Misfit misfit = {member, g_hash_table_contains(names, ws_path_base(module))};
        if (g_hash_table_add(settled, module))
            g_array_append_val(misfits, misfit);
    }
    return misfits;
}

static bool fits_platform(const WsMember *member, const void *data)
{
    const WsPlatform *platform = data;
    return ws_platform_runs(*platform, ws_binary_slice(member->binary, platform->arch));
}

static bool fits_interpreter(const WsMember *member, const void *interpreter)
{
    return ws_interpreter_imports(interpreter, ws_module_suffix(member->name), member->binary);
}

static bool check_interpreter(WsAudit *audit, const WsInterpreter *interpreter)
{
    /* Such a wheel names no Python, and its code may well choose among builds or do without. */
    bool is_lenient = g_str_equal(interpreter->abi, "none") &&
                      !ws_tag_cpython_minor(interpreter->python) &&
                      audit->in.mode != WS_AUDIT_RETAG;
    g_autoptr(GArray) misfits =
        find_misfits(audit, interpreter->platform, fits_interpreter, interpreter);
    WS_EACH_IN_ARRAY (const Misfit, misfit, misfits)
        ws_report_as(audit,
                     is_lenient || misfit->has_namesake ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
                     misfit->member->name, "not every Python for %s-%s on %s imports %s",
                     interpreter->python, interpreter->abi, interpreter->platform.arch->name,
                     ws_module_suffix(misfit->member->name));
    return misfits->len == 0;
}

/* With manylinux2014 spelled as manylinux_2_17, and so on. */
static GPtrArray *resolve_aliases(const GPtrArray *triples)
{
    GPtrArray *resolved = ws_strings_new();
    WS_EACH (const char, triple, triples) {
        const char *dash = strrchr(triple, '-');
        WsPlatform platform;
        g_autofree char *tag = dash && ws_platform_parse(dash + 1, &platform) && platform.libc
                                   ? ws_platform_format(platform)
                                   : NULL;
        g_autofree char *spelled =
            tag ? g_strdup_printf("%.*s-%s", (int)(dash - triple), triple, tag) : NULL;
        ws_strings_add_once(resolved, spelled ? spelled : triple);
    }
    ws_strings_sort(resolved);
    return resolved;
}

static void check_wheel_file(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autofree char *member = g_strconcat(wheel->dist_info, "/WHEEL", NULL);
    if (!wheel->wheel_file) {
        ws_report(audit, member, "the file is absent or unreadable");
        return;
    }
    const char *version = ws_headers_get(wheel->wheel_file, "Wheel-Version");
    if (wheel->wheel_file->has_bom)
        ws_report(audit, member,
                  "the file starts with a byte-order mark, so installers cannot read it");
    if (!version || !g_str_has_prefix(version, "1."))
        ws_report(audit, member, "installers need Wheel-Version: 1.0, but WHEEL gives %s",
                  version ? version : "none");

    g_autoptr(GPtrArray) values = ws_headers_get_all(wheel->wheel_file, "Tag");
    g_autoptr(GPtrArray) listed = ws_tags_expand(values);
    g_autoptr(GPtrArray) in_name = ws_wheel_name_triples(wheel->name);
    g_autofree char *listed_text = ws_strings_summarize(listed, 4);
    g_autofree char *in_name_text = ws_strings_summarize(in_name, 4);
    if (!ws_strings_equal(listed, in_name)) {
        g_autoptr(GPtrArray) meant = resolve_aliases(listed);
        g_autoptr(GPtrArray) meant_by_name = resolve_aliases(in_name);
        bool overlap = false;
        WS_EACH (const char, triple, meant_by_name)
            overlap |= ws_strings_contain(meant, triple);
        ws_report_as(audit, overlap ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR, member,
                     "WHEEL has %s, but the file name has %s", listed->len ? listed_text : "no tag",
                     in_name_text);
    }
    const char *build = ws_headers_get(wheel->wheel_file, "Build");
    if (g_strcmp0(build, wheel->name->build) != 0)
        ws_report_as(audit, WS_SEVERITY_WARNING, member,
                     "the build tag is %s, but the file name's is %s", build ? build : "absent",
                     wheel->name->build ? wheel->name->build : "absent");
}

static bool is_loadable(const WsMember *member)
{
    return member->binary && member->binary->arch && member->binary->kind <= WS_BINARY_PROGRAM;
}

static void report_foreign(WsAudit *audit, WsSeverity severity, const WsMember *member,
                           const char *tag)
{
    const WsBinary *binary = member->binary;
    const char *system = binary->libc                ? ws_libc_name(binary->libc)
                         : binary->os == WS_OS_MACOS ? ws_os_name(binary->os)
                                                     : NULL;
    ws_report_as(audit, severity, member->name,
                 "the binary is for %s%s%s, but the wheel is tagged %s", ws_arch_name(binary->arch),
                 system ? " and " : "", system ? system : "", tag);
}

/* Helpers for other machines are data, unless they are all that there is. */
static bool check_platform(WsAudit *audit, const char *tag, WsPlatform platform)
{
    if (!platform.arch && audit->in.mode == WS_AUDIT_CHECK && !g_str_equal(tag, "any"))
        return true;
    const WsMember *foreign = NULL;
    bool has_native = false;
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        has_native |= fits_platform(member, &platform);
        if (is_loadable(member) && (!foreign || member->binary->os < foreign->binary->os))
            foreign = member;
    }
    g_autoptr(GArray) misfits = find_misfits(audit, platform, fits_platform, &platform);
    Misfit module = {0}; /* the worst of those that have no build for this platform */
    WS_EACH_IN_ARRAY (const Misfit, misfit, misfits)
        if (!module.member || (module.has_namesake && !misfit->has_namesake))
            module = *misfit;
    /* A pure wheel may carry an accelerator that it can do without. */
    bool has_elf = foreign && foreign->binary->os == WS_OS_LINUX;
    bool is_lenient = !platform.arch && (audit->in.mode == WS_AUDIT_CHECK ||
                                         (audit->in.was_pure && foreign && !has_elf));
    if (module.member || (foreign && !has_native && !is_lenient)) {
        report_foreign(audit,
                       is_lenient || module.has_namesake ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
                       module.member ? module.member : foreign, tag);
        return module.has_namesake;
    }
    return true;
}

static bool check_platform_tag(WsAudit *audit, const char *tag)
{
    g_autoptr(GArray) platforms = ws_array_new(sizeof(WsPlatform), NULL);
    ws_platforms_add(platforms, tag);
    if (platforms->len == 0 && strstr(tag, "linux")) {
        /* Installers know all the machines of manylinux, and take any other tag from the system. */
        ws_report_as(audit,
                     g_str_has_prefix(tag, "manylinux") ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING,
                     NULL, "%s names no known architecture, such as x86_64 or aarch64", tag);
    }
    WS_EACH_IN_ARRAY (const WsPlatform, platform, platforms)
        if (!check_platform(audit, tag, *platform))
            return false;
    return platforms->len > 0 || check_platform(audit, tag, (WsPlatform){0});
}

/* "epanet" for libepanet22.dylib, and "attach" for attach_x86.dll. */
static char *family_of(const WsMember *member)
{
    g_autofree char *stem = ws_library_stem(member->name);
    return g_strndup(stem, strcspn(stem, "0123456789_-."));
}

/* Cross builds for macOS and Windows tend to get a library for ctypes wrong, which nothing links.
 * Microsoft's runtimes for ARM64 may be marked as x64. */
static void check_libraries(WsAudit *audit)
{
    g_autoptr(GHashTable) families = ws_table_new(NULL);
    WS_EACH_NATIVE (member, audit)
        g_hash_table_add(families, family_of(member));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        if (!is_loadable(member) || member->binary->os != ws_audit_os(audit) ||
            member->binary->kind != WS_BINARY_LIBRARY)
            continue;
        g_autofree char *family = family_of(member);
        g_autofree char *unhashed = ws_library_unhashed(member->name);
        if (!g_hash_table_contains(families, family) && !ws_windows_is_redistributable(unhashed))
            g_ptr_array_add(names, member->name);
    }
    if (names->len == 0)
        return;
    WsFinding *finding =
        ws_report_as(audit, WS_SEVERITY_WARNING, names->pdata[0],
                     "the wheel has no copy of this library for %s", audit->platform.arch->name);
    if (names->len > 1)
        ws_finding_explain(finding, "nor of %u more, such as %s", names->len - 1,
                           (const char *)names->pdata[1]);
}

static void check_interpreters(WsAudit *audit)
{
    const WsWheelName *name = audit->in.wheel->name;
    WS_EACH (const char, python, name->tags[WS_TAG_PYTHON])
        WS_EACH (const char, abi, name->tags[WS_TAG_ABI])
            if (ws_interpreter_exists(python, abi))
                return;
    ws_report(audit, NULL, "no Python accepts %s with the ABI %s",
              (const char *)name->tags[WS_TAG_PYTHON]->pdata[0],
              (const char *)name->tags[WS_TAG_ABI]->pdata[0]);
}

static void check_tags(WsAudit *audit)
{
    check_wheel_file(audit);
    check_interpreters(audit);
    const WsWheelName *name = audit->in.wheel->name;
    WS_EACH (const char, tag, name->tags[WS_TAG_PLATFORM])
        if (!check_platform_tag(audit, tag))
            return;
    if (ws_audit_os(audit) != WS_OS_LINUX)
        check_libraries(audit);
    /* Would each Python that the tags name find the modules under their file names? */
    WS_EACH (const char, python, name->tags[WS_TAG_PYTHON])
        WS_EACH (const char, abi, name->tags[WS_TAG_ABI])
            if (audit->platform.arch && ws_interpreter_exists(python, abi) &&
                !check_interpreter(audit, &(WsInterpreter){python, abi, audit->platform}))
                return;
}

const WsRule ws_rule_tag_mismatch = {
    "tag-mismatch",
    WS_SEVERITY_ERROR,
    "The tags disagree with each other or with the binaries",
    "The file name and WHEEL must list the same tags, and the extension modules must be for that "
    "architecture, C library and Python. A binary for another architecture counts as data, unless "
    "it is an extension module or the wheel has no other. Lists of tags that differ but have one "
    "in common are a warning. So is a module that does not fit, if another folder has one of its "
    "name that does, and on macOS and Windows a library that has no copy for the architecture. "
    "universal2 needs both slices.",
    "set the right tags with `wheelseal reseal --platform-tag`, `--python-tag` or `--abi-tag`",
    check_tags,
    WS_RULE_ON_RESEAL,
};

/* The members that nothing but Python code could load. Empty where the loader is not modelled. */
static GHashTable *list_unlinked(const WsAudit *audit)
{
    GHashTable *names = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsObject, object, audit->tree->objects)
        g_hash_table_add(names, object->member_name);
    guint count = g_hash_table_size(names);
    WS_EACH (const WsLinkMap, map, audit->maps)
        if (ws_object_is_entry_point(map->entry_point))
            WS_EACH (const WsMapEntry, entry, map->entries)
                g_hash_table_remove(names, entry->object->member_name);
    /* If the wheel has only libraries, they are what it is for. */
    if (g_hash_table_size(names) == count)
        g_hash_table_remove_all(names);
    return names;
}

static void check_minimum(WsAudit *audit)
{
    bool is_macos = ws_audit_os(audit) == WS_OS_MACOS;
    WsPlatform tagged = is_macos ? audit->platform : ws_wheel_platform(audit->in.wheel);
    g_autoptr(GHashTable) unlinked = is_macos ? list_unlinked(audit) : NULL;
    WS_EACH_IN_ARRAY (const WsMinimum, minimum, audit->minimums) {
        if (minimum->level <= tagged.level)
            break;
        g_autofree char *message = ws_minimum_describe(minimum, tagged);
        WsPlatform needed = {tagged.arch, .level = minimum->level};
        bool is_mild = is_macos ? ws_platform_round_up(needed).level <= tagged.level ||
                                      g_hash_table_contains(unlinked, minimum->member->name)
                                : minimum->is_weak;
        ws_report_as(audit, is_mild ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
                     minimum->member->name, "%s", message);
    }
}

const WsRule ws_rule_tag_floor = {
    "tag-floor",
    WS_SEVERITY_ERROR,
    "A binary needs a newer system than the tag allows",
    "A symbol version of glibc, libstdc++, libgcc or zlib, a system library or an x86-64 level is "
    "not allowed by the policy of the wheel's oldest tag. The wheel installs on those older "
    "systems and then fails to import. A version that is marked weak is a warning, since the "
    "loader does without it. On macOS, a binary is built for a later version than the tag's, or "
    "needs a later libc++. That is a warning if only the minor version from 11 on is later, which "
    "no tag can express, or if the wheel's modules and programs do not load the file.",
    "build in an older manylinux image or with MACOSX_DEPLOYMENT_TARGET set, or use the best tag "
    "that `wheelseal show` names",
    check_minimum,
    WS_RULE_ON_RETAG,
};
