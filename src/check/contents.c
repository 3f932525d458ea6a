/* Rules about files that should not be in the wheel. */
#include "check/audit.h"
#include "platform/library.h"

/* Lends the first member that was seen under `key`, which it takes; NULL if that is this one. */
static const WsMember *find_earlier(GHashTable *seen, char *key, const WsMember *member)
{
    const WsMember *earlier = g_hash_table_lookup(seen, key);
    g_hash_table_insert(seen, key, (WsMember *)(earlier ? earlier : member));
    return earlier;
}

static void find_duplicates(WsAudit *audit)
{
    g_autoptr(GHashTable) by_hash = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    WS_EACH_NATIVE (member, audit) {
        if (member->binary->kind == WS_BINARY_PROGRAM)
            continue;
        const WsMember *twin =
            member->has_sums ? find_earlier(by_hash, ws_sha256_hex(&member->sums.sha256), member)
                             : NULL;
        const WsMember *namesake = find_earlier(by_name, ws_library_unhashed(member->name), member);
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
        WS_EACH (const char, name, member->binary->needed) {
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
    {"[^/]*\\.(orig|rej)", "left over from a patch"},
    {"\\.DS_Store|__MACOSX|Thumbs\\.db", "a file manager's data"},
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
    "Bytecode, the folders of version control, and what editors, patch and file managers leave "
    "behind come from building in a working tree. They can give away what was not meant to be "
    "published. `reseal` looks only at the files that it packs itself.",
    "build from a clean checkout, or leave the file out with `wheelseal reseal --remove`",
    find_strays,
    WS_RULE_ON_RESEAL,
};
