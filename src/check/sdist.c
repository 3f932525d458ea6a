/* The rules that only an sdist has. Those that it shares with wheels have WS_RULE_ON_SDIST. */
#include "check/audit.h"

static void check_members(WsAudit *audit)
{
    g_autoptr(GHashTable) seen = ws_table_new(NULL);
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        const char *name = member->name;
        const char *earlier = ws_table_find_earlier(seen, ws_text_fold_case(name), name);
        if (member->damage)
            ws_report(audit, name, "%s", member->damage);
        else if (strstr(name, "/../"))
            ws_report(audit, name, "the name has \"..\" in it");
        else if (earlier && g_str_equal(earlier, name))
            ws_report_as(audit, WS_SEVERITY_WARNING, name, "the archive has the file twice");
        else if (earlier)
            ws_report_as(audit, WS_SEVERITY_WARNING, name, "the name differs from %s only by case",
                         earlier);
    }
}

static void check_layout(WsAudit *audit)
{
    const WsWheel *sdist = audit->in.wheel;
    if (!sdist->sdist)
        return;
    WS_EACH (const char, top, sdist->sdist->tops)
        if (!g_str_equal(top, sdist->dist_info))
            ws_report(audit, *top ? top : "/", "this is at the top, where only %s may be",
                      sdist->dist_info);
    check_members(audit);
    if (!ws_wheel_find_info(sdist, "pyproject.toml") && !ws_wheel_find_info(sdist, "setup.py"))
        ws_report(audit, NULL, "there is neither pyproject.toml nor setup.py to build with");
}

const WsRule ws_rule_sdist_layout = {
    "sdist-layout",
    WS_SEVERITY_ERROR,
    "An sdist cannot be unpacked or built",
    "All of an sdist must lie in one folder, which has pyproject.toml or setup.py. A name or a "
    "link that leads out of that folder, a device and a pipe are errors. A file that is there "
    "twice, and names that differ only by case, are warnings.",
    "make the sdist with `python -m build --sdist`, and put files in the place of such links",
    check_layout,
    WS_RULE_ON_SDIST,
};

static void find_binaries(WsAudit *audit)
{
    const WsSdist *sdist = audit->in.wheel->sdist;
    if (!sdist)
        return;
    WS_EACH (const char, name, sdist->binaries) {
        if (ws_text_matches("(?i).*/_*(tests?|testing|test[-_ ]?(data|cases|suite)|fixtures)_*/.*",
                            name))
            ws_report_as(audit, WS_SEVERITY_NOTE, name, "the tests have a compiled file");
        else
            ws_report(audit, name, "the file is compiled code");
    }
}

const WsRule ws_rule_sdist_binary = {
    "sdist-binary",
    WS_SEVERITY_WARNING,
    "An sdist holds compiled code",
    "A library, program, object file or static library is usually left from a build in the working "
    "tree. It serves one machine, may be taken for the result of the user's build, and cannot be "
    "reviewed. Files are recognised by their first bytes. In a folder of tests it is a note.",
    "build the sdist from a clean checkout; if the file belongs there, --ignore sdist-binary:GLOB",
    find_binaries,
    WS_RULE_ON_SDIST,
};
