/* The warnings and refusals that any change to a wheel can meet. */
#include "check/table.h"

const WsRule ws_rule_option_unused = {
    "option-unused",
    WS_SEVERITY_WARNING,
    "An option, a pattern or a variable has no effect",
    "A pattern matches nothing, an option needs another that was not given, or a WHEELSEAL_ "
    "variable names no option. What was asked for has not happened. It is only a note where the "
    "setting may be meant for another wheel, as in a recipe or a run on several wheels.",
    "correct the option, or leave it out",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_record_mended = {
    "record-mended",
    WS_SEVERITY_WARNING,
    "The new RECORD vouches for a change that the old one did not",
    "A member of the input was changed, added or lost after the wheel was sealed. `repair` and "
    "`reseal` write a new RECORD, after which nothing shows that. An unpacked folder is expected "
    "to differ from its RECORD, and gets no warning.",
    "build the wheel again, or waive the rule if the change is yours",
};

const WsRule ws_rule_strip_skipped = {
    "strip-skipped",
    WS_SEVERITY_WARNING,
    "A binary is not stripped, since strip would harm it",
    "strip lays a file out afresh. That cuts off data appended to a program, and can break a file "
    "that patchelf has edited. Such a file keeps its symbols and debug information.",
    "strip the file before any other tool edits it, or try another --strip-program",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_strip_unsafe = {
    "strip-unsafe",
    WS_SEVERITY_NOTE,
    "An edit had to give something up",
    "A binary had no free program header for its new segment. It loads, but has lost the header of "
    "a note, or has its headers at its end, where strip would break it.",
    "strip the binary before the repair, or with --strip",
};

const WsRule ws_rule_repair_caveat = {
    "repair-caveat",
    WS_SEVERITY_WARNING,
    "Stands for a group of warnings in --ignore",
    "The warnings of `repair` and `reseal` once shared this id. `--ignore repair-caveat` waives "
    "each warning whose explanation says so.",
    "give --ignore the id of the one warning that you have checked",
};

const WsRule ws_rule_file_unsupported = {
    "file-unsupported",
    WS_SEVERITY_ERROR,
    "A file is of a kind that no wheel can hold",
    "A wheel holds regular files with UTF-8 names. A link to another of its files becomes a copy. "
    "Any other link, a device or a pipe cannot be packed.",
    "remove the file, or put a regular file in its place",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_member_conflict = {
    "member-conflict",
    WS_SEVERITY_ERROR,
    "Two files would get the same name",
    "A member has to move, as when purelib is merged into the root or .data is renamed, and "
    "another member is there already. One of the two would be lost.",
    "--remove one of the two",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_relink_unsafe = {
    "relink-unsafe",
    WS_SEVERITY_ERROR,
    "A binary cannot be edited safely",
    "The binary needs other dependencies or another search path, but its layout leaves no safe way "
    "to write them, or the edited file did not pass verification.",
    "link the binary again with the right search path, or --exclude the library that it needs",
    .flags = WS_RULE_REFUSAL,
};
