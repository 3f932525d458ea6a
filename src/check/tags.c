/* Rules about the tags. */
#include "check/audit.h"
#include "platform/interpreter.h"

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

static bool is_module(const WsMember *member)
{
    return member->binary && member->binary->kind == WS_BINARY_LIBRARY &&
           ws_binary_is_extension(member->binary, member->name);
}

/* The first build of each module that has none that fits. */
static GArray *find_misfits(const WsAudit *audit, FitsFunc fits, const void *data)
{
    g_autoptr(GHashTable) settled = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    WS_EACH (WsMember, member, audit->in.wheel->members) {
        if (!is_module(member))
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
    g_autoptr(GArray) misfits = find_misfits(audit, fits_interpreter, interpreter);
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
    "machine, C library and Python. A binary for another machine counts as data, unless it is an "
    "extension module or the wheel has no other. Lists of tags that differ but have one in common "
    "are a warning. So is a module that does not fit, if another "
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
