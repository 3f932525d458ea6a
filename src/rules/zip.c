/* Rules about the archive and its members' names. */
#include "base/path.h"
#include "base/text.h"
#include "rules/audit.h"
#include "wheel/scheme.h"

#include <string.h>

static void check_structure(WsAudit *audit)
{
    WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, audit->in.wheel->zip->flaws) {
        bool is_tolerated = flaw->level == WS_ZIP_UNUSUAL;
        WsSeverity severity =
            is_tolerated && !audit->in.settings->pypi ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR;
        for (guint i = 0; i < MAX(flaw->names->len, 1); i++)
            ws_report_as(audit, severity, flaw->names->len ? flaw->names->pdata[i] : NULL, "%s%s",
                         flaw->description, is_tolerated ? "; PyPI rejects that" : "");
    }
    WS_EACH (const WsMember, member, audit->in.wheel->members)
        if (member->damage && !member->entry->is_misplaced)
            ws_report(audit, member->name, "%s", member->damage);
}

const WsRule ws_rule_zip_structure = {
    "zip-structure",
    WS_SEVERITY_ERROR,
    "The ZIP archive is damaged or irregular",
    "Headers disagree, members overlap or repeat, or a CRC is wrong, so that installers fail or "
    "see different files. What installers accept and only PyPI rejects, such as data descriptors, "
    "comments and stray bytes, is a warning, and an error under --pypi.",
    "`wheelseal reseal` mends what is only irregular; a damaged or ambiguous wheel must be built "
    "again",
    check_structure,
    WS_RULE_ON_RESEAL | WS_RULE_OF_ARCHIVE,
};

static char *destination(const WsMember *member)
{
    g_autofree char *path = ws_scheme_installed_path(member->name, 0);
    return ws_path_normalize(path);
}

/* `installed` maps each destination, in lower case, to its first member. */
static void check_collision(WsAudit *audit, GHashTable *installed, const WsMember *member)
{
    g_autofree char *path = destination(member);
    char *folded = g_utf8_validate(path, -1, NULL) ? g_utf8_casefold(path, -1) : g_strdup(path);
    const WsMember *rival = g_hash_table_lookup(installed, folded);
    g_hash_table_insert(installed, folded, (WsMember *)(rival ? rival : member));
    if (!rival || g_str_equal(rival->name, member->name))
        return;
    g_autofree char *rival_path = destination(rival);
    if (g_str_equal(path, rival_path))
        ws_report(audit, member->name, "it is installed to the same place as %s", rival->name);
    else
        ws_report_as(audit, WS_SEVERITY_WARNING, member->name,
                     "its name differs from %s only by case", rival->name);
}

static void check_parents(WsAudit *audit, const WsMember *member)
{
    g_autofree char *folder = g_strdup(member->name);
    for (char *slash = strrchr(folder, '/'); slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        if (ws_wheel_find(audit->in.wheel, folder))
            ws_report(audit, member->name, "%s is a file, and cannot be its folder too", folder);
    }
}

static void check_paths(WsAudit *audit)
{
    g_autoptr(GHashTable) installed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        const char *fault = ws_member_name_fault(member->name);
        if (fault) {
            ws_report(audit, member->name, "%s", fault);
            continue;
        }
        if (!ws_text_is_printable(member->name))
            ws_report(audit, member->name, "its name has a control character in it");
        if (member->is_symlink)
            ws_report_as(audit, WS_SEVERITY_WARNING, member->name,
                         "it is a symbolic link, which installers turn into a file that holds the "
                         "link's text");
        check_collision(audit, installed, member);
        check_parents(audit, member);
    }
}

const WsRule ws_rule_zip_path = {
    "zip-path",
    WS_SEVERITY_ERROR,
    "A member cannot be installed where its name says",
    "A name is absolute, climbs out of the install folder, holds a control character or collides "
    "with another. Symbolic links, which wheels cannot have, and names that differ only by case "
    "are warnings.",
    "rename the member in the build, or leave it out with `wheelseal reseal --remove`",
    check_paths,
    WS_RULE_ON_RESEAL,
};
