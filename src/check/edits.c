/* The warnings and refusals of the planners and the executor: any change's, and then `repair`'s. */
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
    "The input did not match its RECORD, and the new RECORD hides that",
    "A member of the input was changed, added or lost after its RECORD was written. `repair` and "
    "`reseal` write a new RECORD, after which nothing shows that. An unpacked folder is expected "
    "to differ from its RECORD, and gets no warning.",
    "build the wheel again; if the change is yours, --ignore record-mended",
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
    "An edited binary lost a note's header, or is unsafe to strip",
    "A binary had no free program header for its new segment. It loads, but either a PT_NOTE "
    "header was reused, or the program headers moved to the end of the file, where strip would "
    "break them.",
    "strip the binary before the repair, or with --strip",
};

const WsRule ws_rule_cache_unwritable = {
    "cache-unwritable",
    WS_SEVERITY_WARNING,
    "The folder of --cache-dir cannot be written",
    "The wheel is the same with or without the cache. The next run will have to compress its "
    "libraries again.",
    "name a folder that you can write to, on a disk that has room",
};

const WsRule ws_rule_repair_caveat = {
    "repair-caveat",
    WS_SEVERITY_WARNING,
    "An alias in --ignore for several warnings of repair and reseal",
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

const WsRule ws_rule_runtime_lookup = {
    "runtime-lookup",
    WS_SEVERITY_WARNING,
    "A binary may look for plug-ins or data that the wheel lacks",
    "When a binary passes dlopen a name that can be read from the file, that library is bundled "
    "under that name. Other run-time look-ups can only be suspected: from a path of the build "
    "machine, a dlopen whose folder is no longer searched, or a call to dladdr. GStreamer, NSS, "
    "OpenSSL's providers, SASL and libmagic work this way.",
    "add the files with --add-lib or --add and tell the library where they are, or --exclude the "
    "library; if the package does not use them, --ignore runtime-lookup",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_symbol_unverified = {
    "symbol-unverified",
    WS_SEVERITY_WARNING,
    "No library that was found defines a needed symbol",
    "A dependency was dropped, replaced or taken from the wheel, and the library that the binary "
    "was linked against is not on this machine to compare with. Unless something loads a provider "
    "first, the import fails.",
    "add the original library's folder to --library-path",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_rpath_unverified = {
    "rpath-unverified",
    WS_SEVERITY_WARNING,
    "A search path may not lead to a library",
    "A binary's search path leads from .data to site-packages or back, which works only in a "
    "virtual environment.",
    "move the binary into the package",
    .flags = WS_RULE_CAVEAT,
};

const WsRule ws_rule_lib_not_found = {
    "lib-not-found",
    WS_SEVERITY_ERROR,
    "A library to bundle cannot be found",
    "A dependency is not in the wheel, not allowed by the tag's policy and not on this machine. A "
    "member that has its name but none of its symbols does not count. For --unbundle, no --with "
    "wheel has the library.",
    "add the library's folder to --library-path, pass its wheel with --with, or --exclude it",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_lib_conflict = {
    "lib-conflict",
    WS_SEVERITY_ERROR,
    "Two libraries compete for one name",
    "After a repair, each extension module and program must load the same libraries as it does on "
    "this machine. Here it would get another build or a second copy, or the files do not show "
    "which of two builds is meant.",
    "choose one with --replace or --rpath, or --remove the other",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_lib_unreachable = {
    "lib-unreachable",
    WS_SEVERITY_ERROR,
    "No search path can lead to a library",
    "The relative path from a binary to its dependency differs between versions of Python, has a "
    "character that a search path cannot hold, or is not known.",
    "move the binary or the library, or give a path with --rpath",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_symbol_lost = {
    "symbol-lost",
    WS_SEVERITY_ERROR,
    "Dropping or replacing a library would leave a symbol undefined",
    "Each symbol that resolves before the repair must resolve afterwards, at the same version. "
    "Weak symbols and those that Python provides are exempt.",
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
