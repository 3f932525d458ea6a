/* Rules about what Python, or a package's own code, will find wrong with the binaries. */
#include "check/audit.h"
#include "platform/interpreter.h"
#include "wheel/scheme.h"

#define MOST_SYMBOLS_SHOWN 5
#define FIRST_WITH_EXPORT_HOOK 15 /* PyModExport_, of PEP 793 */

/* The minor version of the oldest CPython that the tags name, or 0. */
static guint oldest_cpython(const WsAudit *audit)
{
    guint oldest = 0;
    WS_EACH (const char, tag, audit->in.wheel->name->tags[WS_TAG_PYTHON]) {
        guint minor = ws_tag_cpython_minor(tag);
        oldest = minor && (!oldest || minor < oldest) ? minor : oldest;
    }
    return oldest;
}

/* The first symbol that has `part` in its name, or NULL. */
static const char *find_symbol(const GArray *symbols, const char *part)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, symbols)
        if (strstr(symbol->name, part))
            return symbol->name;
    return NULL;
}

/* Neither ctypes nor a constructor could put it to use. Old linkers export their own marks. */
static bool is_inert(const WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->exports)
        if (!ws_text_matches("_+(init|fini|edata|end|bss_start|bss_end)_*", symbol->name))
            return false;
    return binary->constructors <= (binary->os == WS_OS_LINUX) &&
           (!binary->next_slice || is_inert(binary->next_slice));
}

/* setuptools gives a module's suffix to libraries for ctypes too, so the name proves nothing. One
 * that registers operators as it is loaded often has a token init function as well. */
static bool is_meant_for_import(const WsBinary *binary, const WsBinary *whole)
{
    if (find_symbol(binary->imports, "_ZN5torch7Library") ||
        find_symbol(binary->imports, "Library@torch@") ||
        find_symbol(binary->imports, "torch_library_"))
        return false;
    return find_symbol(binary->exports, "PyInit_") ||
           find_symbol(binary->exports, "PyModExport_") ||
           find_symbol(binary->imports, "Module_Create2") ||
           find_symbol(binary->imports, "ModuleDef_Init") || is_inert(whole);
}

static void check_init_function(WsAudit *audit, const WsLinkMap *map)
{
    const WsObject *object = map->entry_point;
    const char *name = object->member_name;
    g_autofree char *module = ws_module_name(name);
    guint oldest = oldest_cpython(audit);
    const char *suffix = ws_module_suffix(name);
    bool is_tagged = ws_suffix_is_tagged(suffix) || g_str_equal(suffix, ".pyd");
    bool has_init = find_symbol(object->binary->exports, "PyInit");
    bool has_hook = find_symbol(object->binary->exports, "PyModExport");
    if (object->is_extension && oldest && !has_init &&
        (has_hook ? oldest < FIRST_WITH_EXPORT_HOOK : is_tagged))
        ws_report(audit, name, "the module has only %s, which Python 3.%u does not call",
                  has_hook ? "PyModExport_" : "the init function of Python 2 or PyPy", oldest);

    /* dlsym also searches a library's dependencies. */
    WS_EACH (const WsMapEntry, entry, map->entries)
        if (ws_binary_is_extension(entry->object->binary, name))
            return;
    bool may_be_module = g_str_equal(suffix, ".so") && !g_str_has_prefix(module, "lib") &&
                         (has_init || !object->binary->soname);
    const WsBinary *whole = ws_wheel_find(audit->in.wheel, name)->binary; /* a slice may be empty */
    if (ws_object_is_program(object) || !(is_tagged || may_be_module) ||
        !is_meant_for_import(object->binary, whole ? whole : object->binary))
        return;
    WsFinding *finding = ws_report_as(audit, is_tagged ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING,
                                      name, "the module does not export its init function");
    const char *other = find_symbol(object->binary->exports, "PyInit");
    ws_finding_explain(finding, "Python looks for PyInit%s%s%s%s",
                       g_str_is_ascii(module) ? "_" : "U_ and the Punycode of ", module,
                       other ? ", and the file has " : "", other ? other : "");
}

/* Files for other systems may lie beside the wheel's own, and musl does open a PIE. */
static const char *find_module_fault(const WsAudit *audit, const WsMember *member)
{
    static const char *const unlike[] = {"is not an ELF shared library", "is not a Mach-O library",
                                         "is not a DLL"};
    WsOs os = ws_audit_os(audit);
    const WsBinary *binary = ws_binary_slice(member->binary, audit->platform.arch);
    const char *suffix = ws_module_suffix(member->name);
    bool is_named = (ws_suffix_is_tagged(suffix) || g_str_equal(suffix, ".pyd")) &&
                    ws_suffix_is_for(suffix, os);
    /* A module of another system under this name is for tag-mismatch to report. */
    if (!binary || binary->os != os)
        return is_named && !member->damage &&
                       !(binary && ws_binary_is_extension(binary, member->name))
                   ? unlike[os]
                   : NULL;
    if (binary->kind == WS_BINARY_LIBRARY ||
        !(is_named || ws_binary_is_extension(binary, member->name)))
        return NULL;
    if (binary->kind != WS_BINARY_PROGRAM)
        return unlike[os];
    return audit->platform.libc == WS_LIBC_MUSL && ws_binary_is_extension(binary, member->name)
               ? NULL
               : "is a program, which dlopen refuses";
}

static void check_modules(WsAudit *audit)
{
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        const char *fault =
            audit->platform.arch && !(member->binary_fault && member->os == ws_audit_os(audit))
                ? find_module_fault(audit, member)
                : NULL;
        if (fault)
            ws_report(audit, member->name, "the file is named as a module, but %s", fault);
    }
    WS_EACH (const WsLinkMap, map, audit->maps)
        check_init_function(audit, map);
}

const WsRule ws_rule_module_invalid = {
    "module-invalid",
    WS_SEVERITY_ERROR,
    "A file is named as an extension module, and cannot be imported",
    "The file is empty, a Git LFS pointer or a program, or its PyInit_ function is hidden, mangled "
    "or named for another module. A library for ctypes, cffi or torch.ops may have a module's "
    "suffix, so a file without that function is reported only if it creates a module, has another "
    "init function, or exports nothing. With a plain .so, that is a warning.",
    "link the module with -shared, and declare PyInit_ and the file's name as PyMODINIT_FUNC",
    check_modules,
    WS_RULE_ON_RETAG,
};

static bool is_wholly_examined(const WsLinkMap *map)
{
    WS_EACH_DEPENDENCY (dependent, dependency, map)
        if (dependency->kind != WS_DEPENDENCY_FOUND && dependency->kind != WS_DEPENDENCY_SYSTEM)
            return false;
    return true;
}

static void add_symbol(GPtrArray *list, const char *name, guint since, const char *never)
{
    if (since == WS_PYTHON_NEVER)
        ws_strings_add(list, "%s, %s", name, never);
    else
        ws_strings_add(list, "%s, from 3.%u on", name, since);
}

static void check_python_symbols(WsAudit *audit, const WsLinkMap *map, const WsMapEntry *entry,
                                 guint oldest)
{
    g_autoptr(GPtrArray) absent = ws_strings_new();
    g_autoptr(GPtrArray) unpromised = ws_strings_new();
    bool is_examined = is_wholly_examined(map);
    bool is_linux = ws_audit_os(audit) == WS_OS_LINUX; /* whose exports the table has */
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, entry->object->binary->imports) {
        const char *name = symbol->name;
        WsPythonSymbol known;
        /* Other projects start names with Py too. */
        if (symbol->is_weak || !g_str_has_prefix(name + (*name == '_'), "Py") ||
            (!ws_python_find_symbol(name, &known) && !is_examined) ||
            MAX(known.stable_since, is_linux ? known.exported_since : 0) <= oldest ||
            ws_link_map_bind(map, entry, symbol))
            continue;
        if (known.exported_since > oldest)
            add_symbol(absent, name, known.exported_since, "not in the latest release");
        else
            add_symbol(unpromised, name, known.stable_since, "not in any stable ABI");
    }
    guint count = absent->len + unpromised->len;
    if (count == 0)
        return;
    bool fails = absent->len > 0 && map->entry_point->is_extension;
    WsFinding *finding = ws_report_as(
        audit, fails ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING, entry->object->member_name,
        absent->len ? "the binary needs symbols that some Python from 3.%u on lacks"
                    : "the binary needs symbols outside the stable ABI of Python 3.%u",
        oldest);
    GPtrArray *names = absent->len ? absent : unpromised;
    ws_strings_sort(names);
    for (guint i = 0; i < MIN(names->len, MOST_SYMBOLS_SHOWN); i++)
        ws_finding_explain(finding, "%s", (const char *)names->pdata[i]);
    if (count > finding->details->len)
        ws_finding_explain(finding, "and %u more outside that ABI", count - finding->details->len);
}

/* Only python3.dll serves every release. */
static bool check_python_dll(WsAudit *audit, const WsLinkMap *map, const WsObject *object)
{
    WS_EACH (const char, name, object->binary->needed) {
        if (ws_text_matches("python3\\d+t?\\.dll", name)) {
            ws_report_as(
                audit, map->entry_point->is_extension ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING,
                object->member_name,
                "the binary needs %s, which only one Python has, and not python3.dll", name);
            return false;
        }
    }
    return true;
}

/* A module for one version may lie beside the stable one, and a program brings its own Python. */
static void check_stable_abi(WsAudit *audit)
{
    guint oldest = oldest_cpython(audit);
    if (!oldest || !ws_wheel_name_has_stable_abi(audit->in.wheel->name))
        return;
    g_autoptr(GHashTable) judged = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsLinkMap, map, audit->maps) {
        if (ws_object_is_program(map->entry_point) ||
            g_str_has_prefix(ws_module_suffix(map->entry_point->path), ".cp"))
            continue;
        WS_EACH (const WsMapEntry, entry, map->entries)
            if (entry->object->wheel == audit->in.wheel &&
                g_hash_table_add(judged, entry->object) &&
                check_python_dll(audit, map, entry->object))
                check_python_symbols(audit, map, entry, oldest);
    }
}

const WsRule ws_rule_stable_abi = {
    "stable-abi",
    WS_SEVERITY_ERROR,
    "An abi3 wheel uses more than the stable ABI of its oldest Python",
    "A wheel tagged cp39-abi3 installs on every CPython from 3.9 on. A symbol that one of those "
    "releases does not export is an error, since the import fails there. One that they all export, "
    "though the stable ABI of 3.9 does not promise it, is a warning: the wheel works today, and "
    "may not on the next release. With --strict, both fail, as they do in abi3audit. "
    "On Windows a module must link python3.dll, and not the DLL of one release.",
    "define Py_LIMITED_API as the tag's version, or raise the tag with `reseal --python-tag`",
    check_stable_abi,
};

static void check_binaries_exist(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    /* A linux_* wheel has yet to go through `repair`, which refuses one without a binary. */
    if (!audit->platform.arch || audit->in.mode != WS_AUDIT_CHECK ||
        (ws_audit_os(audit) == WS_OS_LINUX && ws_wheel_platform(wheel).level == WS_LEVEL_NONE))
        return;
    WS_EACH (const WsMember, member, wheel->members)
        if (member->binary || member->binary_fault || member->damage ||
            g_str_has_suffix(member->name, ".a") || g_str_has_suffix(member->name, ".lib") ||
            g_str_has_suffix(member->name, ".pyd") ||
            ws_suffix_is_tagged(ws_module_suffix(member->name)))
            return;
    bool has_abi = !ws_strings_contain(wheel->name->tags[WS_TAG_ABI], "none");
    ws_report_as(audit, has_abi ? WS_SEVERITY_WARNING : WS_SEVERITY_NOTE, NULL,
                 "the wheel is tagged for %s, but holds no binary", audit->platform.arch->name);
}

const WsRule ws_rule_binary_missing = {
    "binary-missing",
    WS_SEVERITY_WARNING,
    "A wheel for one platform holds no binary",
    "A build whose compiler failed, or that left its output in another folder, can still write a "
    "wheel with a platform's tags. With the ABI tag none it is a note, since such a wheel may be "
    "meant to hold only headers, data or requirements.",
    "look in the build's log for the module; if there is to be none, tag the wheel py3-none-any",
    check_binaries_exist,
};

static void check_program_modes(WsAudit *audit)
{
    WS_EACH_NATIVE (member, audit) {
        if (member->binary->kind != WS_BINARY_PROGRAM || member->is_executable ||
            member->binary->os == WS_OS_WINDOWS || member->binary->is_debug_file ||
            g_str_has_suffix(member->name, ".so"))
            continue;
        bool is_script = ws_scheme_of(member->name, NULL) == WS_SCHEME_SCRIPTS;
        ws_report_as(audit, is_script ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING, member->name,
                     "the program is not marked as executable");
    }
}

const WsRule ws_rule_program_mode = {
    "program-mode",
    WS_SEVERITY_WARNING,
    "A program is not marked as executable",
    "pip takes the mode from the archive, so running the program fails with \"Permission denied\". "
    "The artifacts of CI jobs and some ways to copy a file lose the mode. In .data/scripts it is "
    "an error; elsewhere the package's code might set the mode, if it may write there.",
    "run `chmod +x` on the program before the wheel is packed",
    check_program_modes,
};
