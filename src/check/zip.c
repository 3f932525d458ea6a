/* The rule about the structure of the archive. */
#include "check/audit.h"

static void check_structure(WsAudit *audit)
{
    WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, audit->in.wheel->zip->flaws) {
        bool is_tolerated = flaw->level == WS_ZIP_UNUSUAL;
        WsSeverity severity =
            is_tolerated && !audit->in.options->pypi ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR;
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
    WS_RULE_ON_RESEAL,
};
