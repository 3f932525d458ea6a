/* Rules about how a file agrees with the others of its project that are checked with it. */
#include "check/audit.h"
#include "wheel/version.h"

static void compare_versions(WsAudit *audit)
{
    const WsReleaseFile *file = audit->in.file;
    const WsReleaseFile *usual = audit->in.release->usual_version;
    if (!ws_versions_equal(file->public_version, usual->public_version))
        ws_report(audit, NULL, "the version is %s, but that of %s is %s", file->public_version,
                  usual->file_name, usual->public_version);
}

const WsRule ws_rule_release_version = {
    "release-version",
    WS_SEVERITY_WARNING,
    "Files of one project differ in version",
    "`twine upload dist/*` also sends what an earlier build left there, and a job without the "
    "repository's tags may have computed another version. The files that do not have the most "
    "common version are reported. Local versions, such as +cpu and +cu128, may differ.",
    "empty dist/ before the build, and build every file from one tagged commit",
    compare_versions,
    WS_RULE_COMPARES,
};

/* NULL for an sdist without wheels. */
static const WsSiblings *find_siblings(const WsAudit *audit)
{
    return g_hash_table_lookup(audit->in.release->by_version, audit->in.file->version);
}

static void add_extra(GPtrArray *lines, const char *where, const WsReleaseFile *these,
                      const WsReleaseFile *those)
{
    const GPtrArray *others = those->requirements;
    guint at = 0; /* both are sorted */
    WS_EACH (const char, requirement, these->requirements) {
        while (at < others->len && g_strcmp0(others->pdata[at], requirement) < 0)
            at++;
        g_autofree char *key = g_strndup(requirement, strcspn(requirement, ":"));
        if ((at == others->len || !g_str_equal(others->pdata[at], requirement)) &&
            !ws_strings_contain(those->open_keys, key))
            ws_strings_add(lines, "only %s: %s", where, requirement);
    }
}

static void compare_requirements(WsAudit *audit)
{
    const WsSiblings *siblings = find_siblings(audit);
    if (!siblings)
        return;
    const WsReleaseFile *usual = siblings->usual_requirements;
    g_autoptr(GPtrArray) lines = ws_strings_new();
    add_extra(lines, "here", audit->in.file, usual);
    add_extra(lines, "there", usual, audit->in.file);
    if (lines->len == 0)
        return;
    WsFinding *finding =
        ws_report(audit, NULL, "the requirements differ from those of %s", usual->file_name);
    g_ptr_array_extend_and_steal(finding->details, g_steal_pointer(&lines));
}

const WsRule ws_rule_release_mismatch = {
    "release-mismatch",
    WS_SEVERITY_WARNING,
    "Files of one release differ in their requirements",
    "Poetry and uv read the requirements of one file and apply them to the whole release, so what "
    "only some files declare goes missing on some machines. Each file is compared with most of the "
    "wheels of its version. An sdist is not held to a field that it leaves to its build.",
    "declare the same requirements in every file, and tell platforms apart by markers",
    compare_requirements,
    WS_RULE_COMPARES,
};

/* A build may rename a package's folder, so any one of its modules vouches for it too. */
static bool has_source(const WsReleaseFile *sdist, const char *package, const GPtrArray *modules)
{
    WS_EACH (const char, module, modules)
        if (!g_str_equal(module, "__init__.py") && g_hash_table_contains(sdist->sources, module))
            return true;
    return g_hash_table_contains(sdist->sources, ws_path_base(package));
}

/* False if it is not to be reported. */
static bool find_lack(const WsReleaseFile *file, const char *package, const GPtrArray *owners,
                      guint wheel_count, WsSeverity *severity)
{
    *severity = WS_SEVERITY_WARNING;
    /* A package within another may well serve only some platforms. */
    if (!file->is_sdist)
        return !g_hash_table_contains(file->packages, package) &&
               (!strchr(package, '/') || 2 * owners->len >= wheel_count);
    const GPtrArray *modules =
        g_hash_table_lookup(((const WsReleaseFile *)owners->pdata[0])->packages, package);
    /* Builds often write one file themselves, as maturin does __init__.py. */
    if (modules->len == 1)
        *severity = WS_SEVERITY_NOTE;
    return modules->len > 0 && !has_source(file, package, modules);
}

static void compare_packages(WsAudit *audit)
{
    const WsSiblings *siblings = find_siblings(audit);
    if (!siblings)
        return;
    const char *outer = NULL; /* what lies within it goes without saying */
    WS_EACH (const char, package, siblings->packages) {
        const GPtrArray *owners = g_hash_table_lookup(siblings->owners, package);
        WsSeverity severity;
        if ((outer && ws_path_below(package, outer)) ||
            !find_lack(audit->in.file, package, owners, siblings->wheels->len, &severity))
            continue;
        outer = severity == WS_SEVERITY_WARNING ? package : outer;
        ws_report_as(audit, severity, package, "the %s lacks this %s, which %s has",
                     audit->in.file->is_sdist ? "sdist" : "wheel",
                     g_str_has_suffix(package, ".py") ? "module" : "package",
                     ((const WsReleaseFile *)owners->pdata[0])->file_name);
    }
}

const WsRule ws_rule_package_missing = {
    "package-missing",
    WS_SEVERITY_WARNING,
    "A file lacks a package that the release's wheels have",
    "A package here is a folder of Python files, or such a file at the top. One within another "
    "counts only if at least half of the wheels have it. An sdist lacks a package if it has "
    "neither "
    "a folder of that name nor any of its modules; for a package of one file that is a note, since "
    "the build may write it.",
    "compare the logs of the builds, or mend MANIFEST.in; if it is meant, --ignore "
    "package-missing:PATH",
    compare_packages,
    WS_RULE_COMPARES,
};
