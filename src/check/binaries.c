/* Rules about one binary at a time. */
#include "check/audit.h"
#include "wheel/scheme.h"

/* Alpine's crti.o and crtn.o bring about 660 bytes into every library, whatever its flags. */
#define MUSL_START_FILES_DEBUG_BYTES 1024
#define HEAVY_DEBUG_BYTES (4 * WS_MIB) /* in a whole wheel */

static const char *entry_hazard(const char *entry, WsLibc libc)
{
    if (ws_entry_after_origin(entry) || (!*entry && libc == WS_LIBC_MUSL))
        return NULL;
    if (!*entry)
        return "an empty entry, which stands for the working directory";
    return *entry == '/' ? "an absolute entry, which leads outside the wheel"
                         : "a relative entry, which starts from the working directory";
}

static void check_search_paths(WsAudit *audit)
{
    if (ws_audit_os(audit) == WS_OS_MACOS) {
        ws_check_dyld_search_paths(audit);
        return;
    }
    WS_EACH_NATIVE (member, audit) {
        const WsBinary *binary = member->binary;
        const char *kind = binary->runpath ? "RUNPATH" : "RPATH";
        g_autoptr(GPtrArray) entries = ws_search_path_entries(binary, audit->platform.libc);
        if (entries->len == 0 && *ws_binary_search_path(binary))
            ws_report(audit, member->name,
                      "musl ignores the %s, which has a token other than $ORIGIN", kind);
        g_autoptr(GHashTable) findings = g_hash_table_new(NULL, NULL);
        WS_EACH (const char, entry, entries) {
            const char *hazard = entry_hazard(entry, audit->platform.libc);
            if (hazard && !g_hash_table_contains(findings, hazard))
                g_hash_table_insert(findings, (char *)hazard,
                                    ws_report(audit, member->name, "the %s has %s", kind, hazard));
            if (hazard && *entry)
                ws_finding_explain((WsFinding *)g_hash_table_lookup(findings, hazard), "%s", entry);
        }
    }
}

const WsRule ws_rule_rpath_unsafe = {
    "rpath-unsafe",
    WS_SEVERITY_WARNING,
    "A search path entry does not start with $ORIGIN or @loader_path",
    "An absolute entry names a folder of the build machine, and a relative or empty one depends on "
    "where Python was started. Whoever can write there on the user's machine chooses which library "
    "is loaded. On macOS, only an entry that dyld tries before one of the wheel's counts.",
    "link with paths that start with $ORIGIN; `wheelseal repair` removes the others from the files "
    "that it edits, as `delocate-wheel` does on macOS",
    check_search_paths,
};

static void check_alignment(WsAudit *audit)
{
    WS_EACH_NATIVE (member, audit) {
        guint64 page_size = audit->platform.arch->page_size;
        if (member->binary->largest_page < page_size)
            ws_finding_explain(ws_report(audit, member->name,
                                         "the binary does not load on systems with %s pages",
                                         ws_size_brief(page_size).text),
                               "%s", member->binary->limiting_segment);
    }
}

const WsRule ws_rule_page_size = {
    "page-size",
    WS_SEVERITY_ERROR,
    "A segment is not aligned for the largest common page size",
    "Each LOAD segment must be aligned to the page, and its offset and address must agree modulo "
    "the page. Many aarch64 and ppc64le systems have pages of 64 KiB, where a file made for 4 KiB "
    "fails to load. Old releases of patchelf cause this, and so does stripping a file that it has "
    "edited.",
    "link with -Wl,-z,max-page-size=65536, and strip before any tool edits the file",
    check_alignment,
};

/* A program, and what it loads as it starts, may still ask for such a stack. */
static void check_stacks(WsAudit *audit)
{
    if (audit->platform.libc != WS_LIBC_GLIBC)
        return;
    g_autoptr(GHashTable) opened = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsLinkMap, map, audit->maps)
        if (!ws_object_is_program(map->entry_point))
            WS_EACH (const WsMapEntry, entry, map->entries)
                g_hash_table_add(opened, entry->object);
    WS_EACH (const WsObject, object, audit->tree->objects) {
        const WsBinary *binary = object->binary;
        if (!g_hash_table_contains(opened, object) || !binary->needs_executable_stack)
            continue;
        WsFinding *finding =
            ws_report(audit, object->member_name,
                      "the library needs an executable stack, which glibc 2.41 refuses");
        if (!binary->declares_stack)
            ws_finding_explain(finding, "without a GNU_STACK header, the stack is executable on %s",
                               audit->platform.arch->name);
    }
}

const WsRule ws_rule_exec_stack = {
    "exec-stack",
    WS_SEVERITY_ERROR,
    "A library needs an executable stack",
    "Since glibc 2.41, dlopen refuses such a library, so the import fails. The usual cause is an "
    "assembly file without a .note.GNU-stack section, and the library then does not really need "
    "one. Programs, and libraries that only they load, are exempt.",
    "link with -Wl,-z,noexecstack, or use `wheelseal repair --clear-execstack`",
    check_stacks,
};

/* A package may choose among builds of its helper, but a script is simply run. */
static void check_other_libc(WsAudit *audit)
{
    bool has_program = false;
    WS_EACH_NATIVE (member, audit)
        has_program |= member->binary->kind == WS_BINARY_PROGRAM;
    /* Without any binary of its own, the wheel's tag is at fault. */
    if (audit->natives->len == 0)
        return;
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        const WsBinary *binary = member->binary;
        if (binary && binary->kind == WS_BINARY_PROGRAM && binary->interpreter &&
            binary->arch == audit->platform.arch && !ws_platform_runs(audit->platform, binary) &&
            (!has_program || ws_scheme_of(member->name, NULL) == WS_SCHEME_SCRIPTS))
            ws_report(audit, member->name, "the program's interpreter is %s, which %s systems lack",
                      binary->interpreter, ws_libc_name(audit->platform.libc));
    }
}

static void check_interpreters(WsAudit *audit)
{
    check_other_libc(audit);
    WS_EACH_NATIVE (member, audit) {
        const WsBinary *binary = member->binary;
        if (binary->kind != WS_BINARY_PROGRAM || !binary->interpreter)
            continue;
        bool is_musl = binary->libc == WS_LIBC_MUSL;
        g_autofree char *standard =
            is_musl ? g_strdup_printf("/lib/ld-musl-%s.so.1", binary->arch->musl_name)
                    : g_strdup(binary->arch->glibc_interpreter);
        /* A helper for Android or NetBSD has that system's loader, and is data here. */
        bool is_for_linux = is_musl || ws_strings_contain(binary->needed, "libc.so.6") ||
                            g_str_equal(ws_path_base(binary->interpreter), ws_path_base(standard));
        if (is_for_linux && !g_str_equal(binary->interpreter, standard))
            ws_report(audit, member->name,
                      "the program's interpreter is %s, and %s systems have %s",
                      binary->interpreter, ws_libc_name(binary->libc), standard);
    }
}

const WsRule ws_rule_interpreter_foreign = {
    "interpreter-foreign",
    WS_SEVERITY_ERROR,
    "A program's interpreter is not the platform's loader",
    "The kernel starts a program with the loader at the path in its PT_INTERP, and does not "
    "search. The toolchains of Nix, Homebrew, Spack and Yocto write a path of the build machine "
    "there, so elsewhere the program fails with \"No such file or directory\". A library's "
    "interpreter is not used when it is loaded, so libraries are exempt.",
    "build in a manylinux or musllinux image, or link with -Wl,--dynamic-linker and the standard "
    "path",
    check_interpreters,
};

static int compare_debug_bytes(const void *a, const void *b)
{
    return WS_COMPARE(ws_member_debug_bytes(*(const WsMember *const *)b),
                      ws_member_debug_bytes(*(const WsMember *const *)a));
}

/* A static library or an object file. GPU code and other machines' files are data. */
static bool is_for_linking(const WsAudit *audit, const WsMember *member)
{
    return member->binary ? member->binary->kind == WS_BINARY_OBJECT &&
                                member->binary->arch == audit->platform.arch
                          : member->archived.arch == audit->platform.arch;
}

static bool has_debug_sections(const WsAudit *audit, const WsMember *member)
{
    guint64 bytes = ws_member_debug_bytes(member);
    if (ws_platform_runs(audit->platform, ws_binary_slice(member->binary, audit->platform.arch)))
        return bytes > (audit->platform.libc == WS_LIBC_MUSL ? MUSL_START_FILES_DEBUG_BYTES : 0);
    return bytes > 0 && audit->platform.arch && is_for_linking(audit, member);
}

/* The worst comes first, since a report gives the details of only one. */
static void find_debug_sections(WsAudit *audit)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    WS_EACH (WsMember, member, audit->in.wheel->members)
        if (has_debug_sections(audit, member))
            g_ptr_array_add(members, member);
    g_ptr_array_sort(members, compare_debug_bytes);
    guint64 total = 0;
    WS_EACH (const WsMember, member, members)
        total += ws_member_debug_bytes(member);
    WsSeverity severity = total < HEAVY_DEBUG_BYTES ? WS_SEVERITY_NOTE : WS_SEVERITY_WARNING;
    WS_EACH (const WsMember, member, members) {
        WsFinding *finding =
            ws_report_as(audit, severity, member->name, "the binary has debug sections");
        ws_finding_explain(finding, "debug sections take %s of the file's %s",
                           ws_size_exact(ws_member_debug_bytes(member)).text,
                           ws_size_brief(member->size).text);
        if (is_for_linking(audit, member))
            ws_finding_explain(
                finding,
                "wheelseal does not strip static libraries and object files; use `strip -g`");
    }
}

const WsRule ws_rule_debug_info = {
    "debug-info",
    WS_SEVERITY_WARNING,
    "A binary has debug sections",
    "They are never loaded, and are often several times the size of the code. Static libraries and "
    "object files count too. Less than 4 MiB in the whole wheel is only a note.",
    "build without -g, or use `wheelseal shrink` with --split-debug DIR or --strip-debug",
    find_debug_sections,
};
