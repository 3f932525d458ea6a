/* The warnings and refusals of the planner of `repair`. */
#include "check/table.h"

const WsRule ws_rule_runtime_lookup = {
    "runtime-lookup",
    WS_SEVERITY_WARNING,
    "A binary may look for plug-ins or data that the wheel lacks",
    "A library that is opened by a name which the file shows is bundled under that name. For other "
    "run-time look-ups the file shows only a sign: a path of the build machine, a call to dlopen "
    "with a folder that is no longer searched, or a call to dladdr. GStreamer, NSS, OpenSSL's "
    "providers, SASL and libmagic work this way.",
    "add the files with --add-lib or --add and tell the library where they are, or --exclude the "
    "library; if the package does not use them, waive the rule",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_symbol_unverified = {
    "symbol-unverified",
    WS_SEVERITY_WARNING,
    "Nothing that was found provides a symbol",
    "A dependency was dropped, replaced or taken from the wheel, and the library that the binary "
    "was linked against is not on this machine to compare with. Unless something loads a provider "
    "first, the import fails.",
    "give the folder of the original library in --library-path",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_rpath_unverified = {
    "rpath-unverified",
    WS_SEVERITY_WARNING,
    "A search path may not lead to a library",
    "A binary needs a library of a requirement, and nothing tells where that lies; or its path "
    "crosses between .data and site-packages, which holds only in a virtual environment.",
    "give the requirement's wheel with --with, or move the binary into the package",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_requirement_missing = {
    "requirement-missing",
    WS_SEVERITY_WARNING,
    "A library is left to a wheel that is not required",
    "A --with wheel provides a library, but no Requires-Dist names that project, so installers "
    "will not bring it.",
    "add the project to the wheel's dependencies",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_lib_not_found = {
    "lib-not-found",
    WS_SEVERITY_ERROR,
    "A library to bundle cannot be found",
    "A dependency is not in the wheel, not allowed by the tag's policy and not on this machine. A "
    "member that has its name but none of its symbols does not count.",
    "give its folder in --library-path, its wheel in --with, or --exclude it",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_lib_conflict = {
    "lib-conflict",
    WS_SEVERITY_ERROR,
    "Two libraries compete for one name",
    "After a repair, each entry point must load the same libraries as it does on this machine. "
    "Here it would get another build or a second copy, or the files do not show which of two "
    "builds is meant.",
    "choose one with --replace or --rpath, or --remove the other",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_lib_unreachable = {
    "lib-unreachable",
    WS_SEVERITY_ERROR,
    "No search path can lead to a library",
    "The way from a binary to its dependency differs between versions of Python, has a character "
    "that a search path cannot hold, or is not known.",
    "move the binary or the library, or give a path with --rpath",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_symbol_lost = {
    "symbol-lost",
    WS_SEVERITY_ERROR,
    "A drop or a replacement takes away a symbol that is needed",
    "Each strong symbol that is bound in the input must be bound afterwards, at the version that "
    "is needed. Weak symbols and the interpreter's are exempt.",
    "keep the library, or replace it with a build that has the symbol",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_edit_forbidden = {
    "edit-forbidden",
    WS_SEVERITY_ERROR,
    "An option forbids what the repair has to do",
    "A library would come from a path that --forbid-source matches, or a binary must be edited and "
    "--patcher is none.",
    "take the library from elsewhere with --replace, or leave out the option",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_nothing_to_repair = {
    "nothing-to-repair",
    WS_SEVERITY_ERROR,
    "The wheel has no Linux binary",
    "`repair` is for wheels with a Linux library or program. In a wheel that should have one, this "
    "usually means that the extension was not built.",
    "check the build; --allow-pure-python-wheel copies a pure wheel",
    .flags = WS_RULE_REFUSAL,
};
