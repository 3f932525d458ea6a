/* Rules about the tags. */
#include "check/audit.h"

/* A wheel may hold several builds of one module, which is at fault only if none of them fits. */
typedef struct {
    const WsMember *member;
    bool has_namesake; /* one in another folder fits, and the package's code may choose that */
} Misfit;

typedef bool (*FitsFunc)(const WsMember *member, const void *data);

typedef struct {
    const char *python;
    const char *abi;
    WsPlatform platform;
} Interpreter;

static const char *suffix_of(const WsMember *member)
{
    return strchr(ws_path_base(member->name), '.');
}

/* "demo/_core" */
static char *module_of(const WsMember *member)
{
    return g_strndup(member->name, (gsize)(suffix_of(member) - member->name));
}

/* A file that only Python's build would name so counts, whatever is in it. */
static bool is_module(const WsAudit *audit, const WsMember *member)
{
    if (member->binary && member->binary->kind == WS_BINARY_LIBRARY)
        return ws_binary_is_extension(member->binary, member->name);
    bool was_examined = audit->platform.arch && audit->in.mode != WS_AUDIT_RESEAL &&
                        !member->damage && !member->elf_fault;
    return was_examined && g_str_has_suffix(member->name, ".so") &&
           ws_text_matches("\\.(abi3t?|(cpython-|pypy)\\d[^.]*)\\.so", suffix_of(member));
}

/* The first build of each module that has none that fits. */
static GArray *find_misfits(const WsAudit *audit, FitsFunc fits, const void *data)
{
    g_autoptr(GHashTable) settled = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    WS_EACH (WsMember, member, audit->in.wheel->members) {
        if (!is_module(audit, member))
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

static bool fits_platform(const WsMember *member, const void *platform)
{
    return ws_platform_runs(*(const WsPlatform *)platform, member->binary);
}

/* `system` follows the version, as "-x86_64-linux-gnu.so". Python long said gnu on musl too. */
static bool names_platform(const char *system, WsPlatform platform)
{
    const char *triplet = platform.arch->triplet;
    g_autofree char *start = g_strdup_printf("-%.*s-linux-", (int)strcspn(triplet, "-"), triplet);
    return *system != '-' || (g_str_has_prefix(system, start) &&
                              (platform.libc == WS_LIBC_MUSL || !strstr(system, "musl")));
}

static bool fits_interpreter(const WsMember *member, const void *data)
{
    const Interpreter *interpreter = data;
    const char *suffix = suffix_of(member);
    if (g_str_has_prefix(suffix, ".abi3."))
        return !g_str_has_prefix(interpreter->abi, "pypy") &&
               !g_str_has_suffix(interpreter->abi, "t");
    if (g_str_has_prefix(suffix, ".pypy"))
        return g_str_has_prefix(interpreter->python, "pp");
    if (!g_str_has_prefix(suffix, ".cpython-"))
        return true;
    bool has_abi = !g_str_equal(interpreter->abi, "none");
    const char *wanted = has_abi ? interpreter->abi : interpreter->python;
    const char *version = suffix + strlen(".cpython-");
    g_autofree char *found =
        g_strdup_printf("cp%.*s", (int)strcspn(version, has_abi ? "-." : "-.m"), version);
    return g_str_equal(found, wanted) &&
           names_platform(version + strcspn(version, "-."), interpreter->platform);
}

static bool check_interpreter(WsAudit *audit, const Interpreter *interpreter)
{
    /* Such a wheel names no Python, and its code may well choose among builds or do without. */
    bool is_lenient = g_str_equal(interpreter->abi, "none") &&
                      !ws_tag_cpython_minor(interpreter->python) &&
                      audit->in.mode != WS_AUDIT_RETAG;
    g_autoptr(GArray) misfits = find_misfits(audit, fits_interpreter, interpreter);
    WS_EACH_IN_ARRAY (const Misfit, misfit, misfits)
        ws_report_as(audit,
                     is_lenient || misfit->has_namesake ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
                     misfit->member->name,
                     "not every Python that accepts %s-%s on %s imports a module that ends in %s",
                     interpreter->python, interpreter->abi, interpreter->platform.arch->name,
                     suffix_of(misfit->member));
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
        ws_report_as(
            audit, ws_strings_equal(meant, meant_by_name) ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
            member, "WHEEL has %s, but the file name has %s", listed->len ? listed_text : "no tag",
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
    if (!is_loadable(member) && (!member->binary || member->binary->kind != WS_BINARY_LIBRARY)) {
        ws_report_as(audit, severity, member->name,
                     "the file is named as an extension module, but is not an ELF shared library");
        return;
    }
    WsLibc libc = member->binary->libc;
    ws_report_as(audit, severity, member->name,
                 "the binary is for %s%s%s, but the wheel is tagged %s",
                 ws_arch_name(member->binary->arch), libc ? " and " : "",
                 libc ? ws_libc_name(libc) : "", tag);
}

/* Helpers for other machines are data, unless they are all that there is. */
static bool check_platform_tag(WsAudit *audit, const char *tag)
{
    WsPlatform platform = {0};
    if (!ws_platform_parse(tag, &platform) && strstr(tag, "linux")) {
        /* Installers know all the machines of manylinux, and take any other tag from the system. */
        ws_report_as(audit,
                     g_str_has_prefix(tag, "manylinux") ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING,
                     NULL, "%s names no known machine, such as x86_64 or aarch64", tag);
    }
    if (!platform.arch && audit->in.mode == WS_AUDIT_CHECK && !g_str_equal(tag, "any"))
        return true;
    const WsMember *foreign = NULL;
    bool has_native = false;
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        has_native |= ws_platform_runs(platform, member->binary);
        if (!foreign && is_loadable(member))
            foreign = member;
    }
    g_autoptr(GArray) misfits = find_misfits(audit, fits_platform, &platform);
    Misfit module = {0}; /* the worst of those that have no build for this platform */
    WS_EACH_IN_ARRAY (const Misfit, misfit, misfits)
        if (!module.member || (module.has_namesake && !misfit->has_namesake))
            module = *misfit;
    /* A pure wheel may carry an accelerator that it can do without. */
    bool is_lenient = !platform.arch && audit->in.mode == WS_AUDIT_CHECK;
    if (module.member || (foreign && !has_native && !is_lenient)) {
        report_foreign(audit,
                       is_lenient || module.has_namesake ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
                       module.member ? module.member : foreign, tag);
        return module.has_namesake;
    }
    return true;
}

static void check_interpreters(WsAudit *audit)
{
    const WsWheelName *name = audit->in.wheel->name;
    WS_EACH (const char, python, name->tags[WS_TAG_PYTHON])
        WS_EACH (const char, abi, name->tags[WS_TAG_ABI])
            if (!ws_tag_cpython_minor(abi) ||
                ws_tag_cpython_minor(abi) == ws_tag_cpython_minor(python))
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
    /* Would each Python that the tags name find the modules under their file names? */
    WS_EACH (const char, python, name->tags[WS_TAG_PYTHON])
        WS_EACH (const char, abi, name->tags[WS_TAG_ABI])
            if (audit->platform.arch &&
                !check_interpreter(audit, &(Interpreter){python, abi, audit->platform}))
                return;
}

const WsRule ws_rule_tag_mismatch = {
    "tag-mismatch",
    WS_SEVERITY_ERROR,
    "The tags disagree with each other or with the binaries",
    "The file name and WHEEL must list the same tags, and the extension modules must be for that "
    "machine, C library and Python. A binary for another machine counts as data, unless it is an "
    "extension module or the wheel has no other. Tags that differ only by an alias, such as "
    "manylinux2014 for manylinux_2_17, are a warning. So is a module that does not fit, if another "
    "folder has one of its name that does.",
    "set the right tags with `wheelseal reseal --platform-tag`, `--python-tag` or `--abi-tag`",
    check_tags,
    WS_RULE_ON_RESEAL,
};

static void check_minimum(WsAudit *audit)
{
    WsPlatform tagged = ws_wheel_platform(audit->in.wheel);
    WS_EACH_IN_ARRAY (const WsMinimum, minimum, audit->minimums) {
        if (minimum->level <= tagged.level)
            break;
        g_autofree char *message = ws_minimum_describe(minimum, tagged);
        ws_report_as(audit, minimum->is_weak ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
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
    "loader does without it.",
    "build in an older manylinux image, or use the best tag that `wheelseal show` names",
    check_minimum,
    WS_RULE_ON_RETAG,
};
