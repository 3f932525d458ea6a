/* Rules about how a file agrees with the others of its project that are checked with it. */
#include "check/audit.h"

#define MOST_FOLDERS_TRIED 64

static void compare_versions(WsAudit *audit)
{
    const WsReleaseFile *file = audit->in.file;
    GPtrArray *current = audit->in.release->files;
    const WsReleaseFile *first = current->pdata[0];
    if (!g_ptr_array_find(current, file, NULL))
        ws_report(audit, NULL, "the version is %s, but that of %s is %s", file->name->version,
                  first->file_name, first->name->version);
}

const WsRule ws_rule_release_version = {
    "release-version",
    WS_SEVERITY_WARNING,
    "Files of one project differ in version",
    "`twine upload dist/*` also sends what an earlier build left there, and a job without the "
    "repository's tags may have computed another version. The newest version is taken for the "
    "release, a development version only if there is no other, and the other files are reported. "
    "Local versions, such as +cpu and +cu128, may differ.",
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
    "wheels of its version. A field that an sdist marks as Dynamic is not compared.",
    "declare the same requirements in every file, and tell platforms apart by markers",
    compare_requirements,
    WS_RULE_COMPARES,
};

static bool has_all(const WsReleaseFile *sdist, const char *folder, const GPtrArray *modules)
{
    WS_EACH (const char, module, modules) {
        g_autofree char *path = g_strconcat(folder, "/", module, NULL);
        if (*module != '_' && !g_hash_table_contains(sdist->sources, path))
            return false;
    }
    return true;
}

/* A build may rename a folder, so one that has all the public modules will do too. */
static bool has_source(const WsReleaseFile *sdist, const char *package, const GPtrArray *modules)
{
    g_autofree char *as_module = g_strconcat(package, ".py", NULL);
    if (g_hash_table_contains(sdist->folders, ws_path_base(package)) ||
        g_hash_table_contains(sdist->folders, as_module))
        return true;
    const GPtrArray *folders = NULL;
    WS_EACH (const char, module, modules)
        if (*module != '_' && !folders)
            folders = g_hash_table_lookup(sdist->folders, module);
    for (guint i = 0; folders && i < MIN(folders->len, MOST_FOLDERS_TRIED); i++)
        if (!ws_text_matches(".*/tests?(/.*)?", folders->pdata[i]) &&
            has_all(sdist, folders->pdata[i], modules))
            return true;
    return false;
}

/* "win", "macosx" and so on. */
static bool shares_family(const WsReleaseFile *wheel, const GPtrArray *others)
{
    const char *tag = wheel->name->tags[WS_TAG_PLATFORM]->pdata[0];
    WS_EACH (const WsReleaseFile, other, others)
        if (strncmp(tag, other->name->tags[WS_TAG_PLATFORM]->pdata[0],
                    strcspn(tag, "_0123456789")) == 0)
            return true;
    return false;
}

/* False if it is not to be reported. */
static bool find_lack(const WsReleaseFile *file, const char *package, const GPtrArray *owners,
                      guint wheel_count, bool *may_be_meant)
{
    const WsReleaseFile *owner = owners->pdata[0];
    const GPtrArray *modules = g_hash_table_lookup(owner->packages, package);
    if (file->is_sdist) {
        /* The build of an extension often writes one file itself, as maturin does __init__.py. */
        *may_be_meant = modules->len == 1 && owner->has_extensions;
        return modules->len > 0 && !has_source(file, package, modules);
    }
    /* A pure wheel does without what is only compiled. */
    if (g_hash_table_contains(file->packages, package) ||
        (modules->len == 0 && ws_strings_contain(file->name->tags[WS_TAG_PLATFORM], "any")))
        return false;
    *may_be_meant =
        strchr(package, '/') && 2 * owners->len < wheel_count && !shares_family(file, owners);
    return true;
}

static void compare_packages(WsAudit *audit)
{
    const WsSiblings *siblings = find_siblings(audit);
    if (!siblings)
        return;
    const char *outer = NULL; /* what lies within it goes without saying */
    WS_EACH (const char, package, siblings->packages) {
        const GPtrArray *owners = g_hash_table_lookup(siblings->owners, package);
        bool may_be_meant = false;
        if ((outer && ws_path_below(package, outer)) ||
            !find_lack(audit->in.file, package, owners, siblings->wheels->len, &may_be_meant))
            continue;
        outer = may_be_meant ? outer : package;
        ws_report_as(audit, may_be_meant ? WS_SEVERITY_NOTE : WS_SEVERITY_WARNING, package,
                     "the %s lacks this package, which %s has",
                     audit->in.file->is_sdist ? "sdist" : "wheel",
                     ((const WsReleaseFile *)owners->pdata[0])->file_name);
    }
}

const WsRule ws_rule_package_missing = {
    "package-missing",
    WS_SEVERITY_WARNING,
    "A file lacks a package that the release's wheels have",
    "A package here is a folder of modules, or a module at the top. One within another is a note "
    "if only a few wheels have it, and those are for other systems. An sdist lacks a package if no "
    "folder of its Python files has that name or all its public modules. That is a note for a "
    "package of one Python file beside an extension module, since the build may write it.",
    "compare the logs of the builds, or fix MANIFEST.in; if this is intended, --ignore "
    "package-missing:PATH",
    compare_packages,
    WS_RULE_COMPARES,
};
