/* Rules about what only macOS asks of a binary. */
#include "platform/macos.h"
#include "check/audit.h"

#define FIRST_SDK_TO_REFUSE_REPEATS WS_VERSION_LEVEL(26, 0)

static void check_signatures(WsAudit *audit)
{
    WS_EACH_NATIVE (member, audit)
        if (member->binary->signature_fault)
            ws_report(audit, member->name, "the arm64 code %s", member->binary->signature_fault);
}

const WsRule ws_rule_code_signature = {
    "code-signature",
    WS_SEVERITY_ERROR,
    "Code for arm64 Macs is unsigned, or was changed after it was signed",
    "macOS refuses arm64 code without a signature, and kills the process, with no traceback, when "
    "a page differs from its hash. The linker signs each file; install_name_tool or strip from "
    "another toolchain may then spoil that. An ad hoc signature is enough, and x86-64 needs none. "
    "Every page of every library and program is hashed, whether or not a module links it.",
    "run `codesign --force --sign - FILE` after the last edit, as `delocate-wheel` does",
    check_signatures,
    WS_RULE_ON_RETAG,
};

static bool uses_rpath(const WsBinary *binary)
{
    WS_EACH (const char, name, binary->needed)
        if (g_str_has_prefix(name, "@rpath/"))
            return true;
    return false;
}

/* Linkers leave the build's folders in most files, where they are harmless unless dyld looks. */
void ws_check_dyld_search_paths(WsAudit *audit)
{
    WS_EACH_NATIVE (member, audit) {
        const char *outside = NULL;
        WS_EACH (const char, entry, member->binary->search_folders) {
            g_autofree char *folder = g_strconcat(entry, "/", NULL);
            if (*entry == '@' && outside && uses_rpath(member->binary)) {
                ws_finding_explain(
                    ws_report(audit, member->name,
                              "an LC_RPATH leads outside the wheel, and is tried first"),
                    "%s", outside);
                break;
            }
            if (*entry != '@' && !outside && !ws_macos_is_system_path(folder))
                outside = entry;
        }
    }
}

static void check_repeats(WsAudit *audit, const WsMember *member, const GPtrArray *names,
                          const char *what)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(ws_hash_text, g_str_equal);
    bool is_refused = member->binary->sdk >= FIRST_SDK_TO_REFUSE_REPEATS;
    WS_EACH (char, name, names) {
        if (g_hash_table_add(seen, name))
            continue;
        WsFinding *finding =
            ws_report_as(audit, is_refused ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING, member->name,
                         "the binary has %s twice, which %s", what,
                         is_refused ? "dyld refuses" : "macOS 15.4 refused");
        ws_finding_explain(finding, "%s", name);
        return;
    }
}

void ws_check_dyld_repeats(WsAudit *audit)
{
    WS_EACH_NATIVE (member, audit) {
        check_repeats(audit, member, member->binary->search_folders, "an LC_RPATH");
        check_repeats(audit, member, member->binary->needed, "a dependency");
    }
}
