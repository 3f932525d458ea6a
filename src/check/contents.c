/* Rules about files that should not be in a wheel or an sdist. */
#include "check/audit.h"
#include "platform/library.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

static void find_duplicates(WsAudit *audit)
{
    g_autoptr(GHashTable) by_hash = ws_table_new(NULL);
    g_autoptr(GHashTable) by_name = ws_table_new(NULL);
    WS_EACH_NATIVE (member, audit) {
        if (member->binary->kind == WS_BINARY_PROGRAM)
            continue;
        const WsMember *twin =
            member->has_sums
                ? ws_table_find_earlier(by_hash, ws_sha256_hex(&member->sums.sha256), member)
                : NULL;
        const WsMember *namesake =
            ws_table_find_earlier(by_name, ws_library_unhashed(member->name), member);
        WsFinding *finding = NULL;
        if (twin)
            finding =
                ws_report(audit, member->name, "the library has the same bytes as %s", twin->name);
        /* Modules of different packages often share a plain name. */
        else if (namesake &&
                 (ws_library_is_hashed(member->name) || ws_library_is_hashed(namesake->name)))
            finding =
                ws_report(audit, member->name, "the library is another copy of %s", namesake->name);
        if (finding)
            ws_finding_explain(finding, "the copy takes %s", ws_size_exact(member->size).text);
    }
}

const WsRule ws_rule_lib_duplicate = {
    "lib-duplicate",
    WS_SEVERITY_WARNING,
    "The same library is in the wheel twice",
    "Two libraries have the same bytes, or names that differ only by a hash. The first comes from "
    "packing symbolic links as files, and the second from bundling from two places. Both waste "
    "room, and a library that is loaded twice has two sets of its state.",
    "`wheelseal shrink --dedupe` merges identical ones; else use --remove or `repair --replace`",
    find_duplicates,
};

static bool was_added(const WsAudit *audit, const WsObject *object)
{
    WS_EACH (const char, file, audit->in.added_libraries)
        if (g_str_equal(ws_path_base(file), ws_path_base(object->path)))
            return true;
    return false;
}

/* No code could know a hashed name, but any other might be given to dlopen() or to ctypes. */
static bool is_only_for_linking(const WsAudit *audit, const WsObject *object, bool wheel_opens)
{
    return object->wheel == audit->in.wheel && !ws_object_is_entry_point(object) &&
           !ws_object_is_preloaded(audit->in.options->preload, object) &&
           !was_added(audit, object) &&
           (ws_library_is_hashed(object->path) ||
            (!wheel_opens && (g_str_has_suffix(object->origin, ".libs") ||
                              g_str_has_suffix(object->origin, ".dylibs"))));
}

static void add_used(const WsAudit *audit, const WsMapEntry *entry, GHashTable *used)
{
    WS_EACH_IN_ARRAY (const WsDependency, dependency, entry->dependencies) {
        g_hash_table_add(used, dependency->target);
        /* One that is wanted but out of reach is for lib-missing to report. */
        if (dependency->kind != WS_DEPENDENCY_MISSING)
            continue;
        g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(
            audit->tree, ws_path_base(dependency->name), ws_dependency_is_pattern(dependency));
        WS_EACH (WsObject, object, namesakes)
            g_hash_table_add(used, object);
    }
}

static void find_unused(WsAudit *audit)
{
    bool wheel_opens = false;
    WS_EACH (const WsObject, object, audit->tree->objects)
        wheel_opens = wheel_opens || ws_binary_opens_libraries(object->binary);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* arrays, which maps share */
    WS_EACH (const WsLinkMap, map, audit->maps)
        if (g_hash_table_contains(used, map->entry_point) ||
            !is_only_for_linking(audit, map->entry_point, wheel_opens))
            WS_EACH (const WsMapEntry, entry, map->entries)
                if (g_hash_table_add(seen, entry->dependencies))
                    add_used(audit, entry, used);
    WS_EACH (const WsObject, object, audit->tree->objects)
        if (!g_hash_table_contains(used, object) && is_only_for_linking(audit, object, wheel_opens))
            ws_finding_explain(
                ws_report(audit, object->member_name, "nothing loads this library"), "it takes %s",
                ws_size_exact(ws_wheel_find(object->wheel, object->member_name)->size).text);
}

const WsRule ws_rule_lib_unused = {
    "lib-unused",
    WS_SEVERITY_WARNING,
    "Nothing loads a bundled library",
    "No binary that gets loaded depends on it, and its name has a hash, so no code is likely to "
    "open it by name. A library in a .libs or .dylibs folder also counts, if nothing in the wheel "
    "calls dlopen.",
    "remove it with `wheelseal repair --drop`, or name it with --preload if Python loads it",
    find_unused,
};

/* A guard errs on the safe side: libfoo.so, as the linker names it, stands for every version. */
static const char *find_ban(const GPtrArray *globs, const char *name, const char *soname)
{
    WS_EACH (const char, glob, globs) {
        g_autofree char *wider = g_strconcat(glob, g_str_has_suffix(glob, ".so") ? "*" : "", NULL);
        if (ws_library_matches(wider, name) || (soname && ws_library_matches(wider, soname)))
            return glob;
    }
    return NULL;
}

static void find_forbidden(WsAudit *audit)
{
    const GPtrArray *globs = audit->in.options->forbid_lib;
    if (globs->len == 0 || !ws_audit_can_judge_binaries(audit))
        return;
    WS_EACH_NATIVE (member, audit) {
        const char *glob = find_ban(globs, ws_path_base(member->name), member->binary->soname);
        if (glob)
            ws_report(audit, member->name, "the bundled library matches --forbid-lib %s", glob);
        WS_EACH_LIBRARY (name, member->binary) {
            glob = find_ban(globs, name, NULL);
            if (glob)
                ws_report(audit, member->name, "dependency %s matches --forbid-lib %s", name, glob);
        }
    }
}

const WsRule ws_rule_lib_forbidden = {
    "lib-forbidden",
    WS_SEVERITY_ERROR,
    "A forbidden library is bundled or is a dependency",
    "A library that --forbid-lib matches is in the wheel, or is a dependency of one of its files. "
    "A hash in its name does not hide it, and libfoo.so stands for libfoo.so.1 too.",
    "build without the library, or remove it with `wheelseal repair --drop`",
    find_forbidden,
};

static const struct {
    const char *pattern; /* for any one part of a path */
    const char *what;
} strays[] = {
    {"[^/]*\\.py[co]", "compiled bytecode, which installers make themselves"},
    {"\\.(git|hg|svn|bzr)", "a version control system's own data"},
    {"\\.(idea|vscode|ipynb_checkpoints|[^/]*\\.sw[op])|\\.?#[^/]*|[^/]*~", "an editor's file"},
    {"\\.((pytest|mypy|ruff)_cache|tox|nox|venv|eggs)", "a development tool's cache"},
    {"\\.pypirc", "where twine keeps passwords"},
    {"pyvenv\\.cfg", "part of a virtual environment"},
    /* Cargo and JupyterLab write these two on purpose. */
    {"(?!Cargo\\.toml\\.|package\\.json\\.)[^/]*\\.orig|[^/]*\\.rej", "left over from a patch"},
    {"\\.DS_Store|\\._[^/]*|__MACOSX|Thumbs\\.db", "a file manager's data"},
};

static void find_strays(WsAudit *audit)
{
    bool sees_all = audit->in.mode <= WS_AUDIT_REPAIR;
    for (guint i = 0; i < G_N_ELEMENTS(strays); i++) {
        g_autofree char *pattern = g_strdup_printf("(^|/)(%s)(/|\\z)", strays[i].pattern);
        g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
        WS_EACH (const WsMember, member, audit->in.wheel->members)
            if ((sees_all || member->is_placed) && g_regex_match(regex, member->name, 0, NULL))
                ws_report(audit, member->name, "the file is %s", strays[i].what);
    }
}

const WsRule ws_rule_stray_file = {
    "stray-file",
    WS_SEVERITY_WARNING,
    "A file was probably packed by mistake",
    "Bytecode, the folders of version control, and what editors, test runners, patch and file "
    "managers leave behind come from building in a working tree. They can give away what was not "
    "meant to be published. `reseal` looks only at the files that it packs itself.",
    "build from a clean checkout, or take the file out of a wheel with `wheelseal reseal --remove`",
    find_strays,
    WS_RULE_ON_RESEAL | WS_RULE_ON_SDIST,
};

static bool is_meant(const WsWheel *wheel, const char *top)
{
    g_autofree char *name = g_strndup(top, strcspn(top, "."));
    g_autoptr(GPtrArray) declared = ws_headers_get_all(wheel->metadata, "Import-Name");
    WS_EACH (char, value, declared) {
        value[strcspn(value, ".; ")] = '\0';
        if (g_str_equal(value, name))
            return true;
    }
    return ws_projects_equal(name, wheel->name->project);
}

/* Why it should not be installed at the top of site-packages; or NULL. */
static const char *judge_top(const WsWheel *wheel, const char *top, bool is_folder)
{
    if (ws_text_matches("(app|bench(marks?)?|build|cli|data|dist|docs?|examples?|lib|samples?|"
                        "scripts|src|tests?|venv)(\\.py)?|(conftest|noxfile|setup)\\.py",
                        top))
        return is_meant(wheel, top) ? NULL : "other projects install this name too";
    if (g_str_equal(top, "__init__.py"))
        return "the file turns site-packages itself into a package";
    return is_folder || ws_text_matches(".*\\.(py[icd]?|pth|start|dll|dylib|so(\\.\\d+)*)", top)
               ? NULL
               : "the file is not a module, yet is installed beside the packages";
}

static void check_tops(WsAudit *audit)
{
    g_autoptr(GHashTable) seen = ws_table_new(NULL);
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        const char *path = NULL;
        if (!ws_scheme_is_site(ws_scheme_of(member->name, &path)))
            continue;
        char *top = ws_path_top(path);
        /* A name that cannot be installed at all is for zip-path to report. */
        if (!g_hash_table_add(seen, top) || ws_member_name_fault(member->name))
            continue;
        const char *fault = judge_top(audit->in.wheel, top, strchr(path, '/'));
        if (fault)
            ws_report(audit, top, "%s", fault);
    }
}

const WsRule ws_rule_top_level = {
    "top-level",
    WS_SEVERITY_WARNING,
    "The wheel installs a top-level name that other projects may use",
    "All projects share the top of site-packages. A folder such as tests, docs, src or build, or a "
    "file such as LICENSE or setup.py, overwrites another project's, and uninstalling one removes "
    "the other's too. The project's own name passes, and so does one that Import-Name declares.",
    "list the packages in pyproject.toml instead of using automatic discovery, or move them into "
    "src/",
    check_tops,
    WS_RULE_GATE_ONLY,
};

static void check_emptiness(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    if (!audit->in.options->pypi)
        return;
    WS_EACH (const WsMember, member, wheel->members)
        if (!ws_path_below(member->name, wheel->dist_info))
            return;
    bool has_requirements = ws_headers_get(wheel->metadata, "Requires-Dist");
    ws_report_as(audit, has_requirements ? WS_SEVERITY_NOTE : WS_SEVERITY_WARNING, NULL,
                 "the wheel installs nothing but its %s",
                 has_requirements ? "requirements" : "metadata");
}

const WsRule ws_rule_wheel_empty = {
    "wheel-empty",
    WS_SEVERITY_WARNING,
    "The wheel has nothing but .dist-info",
    "A build that finds no package still writes a wheel. This is reported under --pypi. For a "
    "wheel with requirements it is a note, since it may be a metapackage.",
    "tell the build backend where the packages are",
    check_emptiness,
};
