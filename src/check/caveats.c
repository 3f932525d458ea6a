/* The rule that carries what an edit could not make sure of. */
#include "check/audit.h"

static void repeat_caveats(WsAudit *audit)
{
    if (audit->in.caveats)
        WS_EACH (const char, caveat, audit->in.caveats)
            ws_report(audit, NULL, "%s", caveat);
}

const WsRule ws_rule_repair_caveat = {
    "repair-caveat",
    WS_SEVERITY_WARNING,
    "An edit did nothing, or could not be proved safe",
    "`repair` or `reseal` went ahead, but something deserves a look: a pattern matched nothing, "
    "for instance, or a library was replaced whose old copy could not be found to compare symbols "
    "with.",
    "correct the option, or waive the rule once you have checked",
    repeat_caveats,
    WS_RULE_ON_RESEAL,
};
