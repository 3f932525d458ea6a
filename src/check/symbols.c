/* Rules about dynamic symbols. */
#include "binary/demangle.h"
#include "check/audit.h"
#include "check/scopes.h"
#include "platform/exports.h"
#include "platform/interpreter.h"
#include "platform/library.h"

#define MOST_SYMBOLS_SHOWN 5

static void explain_symbols(WsFinding *finding, const GPtrArray *names)
{
    for (guint i = 0; i < MIN(names->len, MOST_SYMBOLS_SHOWN); i++) {
        const char *name = names->pdata[i];
        g_autofree char *mangled = g_strndup(name, strcspn(name, "@"));
        g_autofree char *plain = ws_demangle(mangled);
        ws_finding_explain(finding, "%s%s", plain, name + strlen(mangled));
    }
    if (names->len > MOST_SYMBOLS_SHOWN)
        ws_finding_explain(finding, "and %u more", names->len - MOST_SYMBOLS_SHOWN);
}

static void check_exports(WsAudit *audit, const WsMember *member, const char *glob)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, member->binary->exports)
        if (ws_glob_matches(glob, symbol->name))
            g_ptr_array_add(names, (char *)symbol->name);
    ws_strings_sort(names);
    if (names->len > 0)
        explain_symbols(ws_report(audit, member->name,
                                  "the binary exports %u symbol%s matching --forbid-symbol %s",
                                  names->len, ws_plural(names->len), glob),
                        names);
}

static void find_forbidden(WsAudit *audit)
{
    if (audit->in.options->forbid_symbol->len == 0 || !ws_audit_can_judge_binaries(audit))
        return;
    WS_EACH_NATIVE (member, audit)
        WS_EACH (const char, glob, audit->in.options->forbid_symbol)
            check_exports(audit, member, glob);
}

const WsRule ws_rule_symbol_forbidden = {
    "symbol-forbidden",
    WS_SEVERITY_ERROR,
    "A forbidden symbol is exported",
    "A file exports a symbol that --forbid-symbol matches. Leaked copies of libstdc++, thrust or "
    "spdlog can take the place of another package's. C++ names are matched as they are mangled, so "
    "write *6thrust* for the namespace thrust.",
    "hide it: -fvisibility=hidden, -Wl,--exclude-libs,ALL or a version script",
    find_forbidden,
};

/* What a link map has besides the files that were examined. */
typedef struct {
    WsSystemLibraries system;
    const char *untabled;   /* one of the system's libraries that has no table, or NULL */
    const char *unexamined; /* one from anywhere else, or NULL */
    bool may_have_cxx;      /* one that is not NVIDIA's or the host's, nor only out of reach */
    bool may_leak_cxx;      /* such a one, which users get in the release that was linked */
    bool has_provider;      /* of a requirement that is known */
} Outside;

static bool is_unpinned(const WsSupply *supply, const WsDependency *dependency)
{
    const char *project = dependency->kind == WS_DEPENDENCY_PROVIDED
                              ? dependency->how
                              : ws_supply_guess(supply, dependency->name, NULL);
    return project && g_hash_table_contains(supply->unpinned, project);
}

static Outside look_outside(const WsAudit *audit, const WsLinkMap *map)
{
    Outside outside = {ws_system_at_start(ws_object_is_program(map->entry_point))};
    g_autoptr(GHashTable) names = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH_DEPENDENCY (dependent, dependency, map) {
        if (dependency->kind == WS_DEPENDENCY_SYSTEM) {
            if (!g_hash_table_add(names, dependency->name))
                continue;
            WsSystemLibraries loaded = ws_system_loads(map->libc, dependency->name);
            outside.system |= loaded;
            outside.untabled = loaded ? outside.untabled : dependency->name;
        } else if (dependency->kind != WS_DEPENDENCY_FOUND &&
                   dependency->kind != WS_DEPENDENCY_ABSENT) {
            g_autoptr(GPtrArray) namesakes =
                ws_tree_find_anywhere(audit->tree, dependency->name, false);
            bool is_foreign = dependency->kind != WS_DEPENDENCY_HOST && namesakes->len == 0 &&
                              !ws_library_is_cuda_toolkit(dependency->name);
            if (is_foreign || !outside.unexamined)
                outside.unexamined = dependency->name;
            outside.may_have_cxx |= is_foreign;
            outside.may_leak_cxx |= is_foreign && !is_unpinned(audit->tree->supply, dependency);
            outside.has_provider |=
                is_foreign && ws_supply_provider(audit->tree->supply, dependency->name, true);
        }
    }
    return outside;
}

typedef struct {
    WsAudit *audit;
    GHashTable *scopes;
    GHashTable *definers; /* from a name to a file that exports it; empty until it is needed */
    GHashTable *levels;   /* of the members that tag-floor reports, so that they are judged there */
    const WsLinkMap *map;
    Outside outside;
    const WsMapEntry *dependent;
    GHashTable *providers; /* that it was bound to: true until a process has been without one */
} Binding;

/* Says whether `provider` is one. */
static bool note_provider(const Binding *binding, const WsObject *provider)
{
    if (provider && !g_hash_table_contains(binding->providers, provider))
        g_hash_table_insert(binding->providers, (void *)provider, GINT_TO_POINTER(true));
    return provider != NULL;
}

static bool binds(const Binding *binding, const WsSymbol *symbol)
{
    return note_provider(binding, ws_link_map_bind(binding->map, binding->dependent, symbol));
}

/* Symbols that one file lacks for one cause. */
typedef struct {
    char *cause; /* follows "it needs 3 symbols" */
    char *doubt; /* why it may load all the same, or NULL */
    bool is_from_system;
    bool is_unavoidable; /* with the usual build images */
    bool is_lazy;
    GPtrArray *names;
} Lack;

static void clear_lack(void *pointer)
{
    Lack *lack = pointer;
    g_free(lack->cause);
    g_free(lack->doubt);
    g_clear_pointer(&lack->names, g_ptr_array_unref);
}

static const WsScopeShare *find_owner(const Binding *binding, const char *name)
{
    return ws_scopes_find_owner(binding->scopes, binding->map, binding->dependent->object, name);
}

static const WsObject *find_definer(const Binding *binding, const char *name)
{
    const WsTree *tree = binding->audit->tree;
    if (g_hash_table_add(binding->definers, ""))
        for (guint i = 0; i < 2; i++)
            WS_EACH (WsObject, object, (i ? tree->objects : tree->foreign))
                WS_EACH_IN_ARRAY (const WsSymbol, symbol, object->binary->exports)
                    if (!symbol->file)
                        g_hash_table_insert(binding->definers, (char *)symbol->name, object);
    return *name ? g_hash_table_lookup(binding->definers, name) : NULL;
}

/* Which release has which of the stable ABI is for its own rule. The table is of Linux. */
static bool is_from_interpreter(const WsAudit *audit, const char *name)
{
    const GPtrArray *abis = audit->in.wheel->name->tags[WS_TAG_ABI];
    bool is_tabled = abis->len == 1 && ws_audit_os(audit) == WS_OS_LINUX;
    return ws_python_exports(is_tabled ? abis->pdata[0] : "none", name);
}

static Lack lacked_by(const WsObject *library)
{
    return (Lack){g_strdup_printf("that %s lacks", ws_object_label(library))};
}

static Lack blame_system(const Binding *binding, const WsSystemSymbol *found)
{
    const Outside *outside = &binding->outside;
    if (outside->has_provider)
        return (Lack){0};
    WsPlatform platform = binding->audit->platform;
    g_autofree char *tag = ws_platform_format(platform);
    Lack lack = {.is_from_system = true};
    if (found->unloaded)
        lack.cause = g_strdup_printf("from %s, and does not link that library", found->unloaded);
    else if (found->level == WS_LEVEL_NONE)
        lack.cause = g_strdup_printf("that a recent %s offers only with a version", found->library);
    else
        lack.cause = g_strdup_printf("that %s lacks on %s", found->library, tag);
    /* Any library may load another. One in C++ may have parts of a newer runtime in it, but by
     * accident, so that its next release may not. */
    const char *other = found->unloaded || outside->may_leak_cxx ? outside->unexamined : NULL;
    if (found->unloaded && !other)
        other = outside->untabled;
    if (other)
        lack.doubt = g_strdup_printf("%s was not examined, and may supply what is missing", other);
    return lack;
}

static Lack blame_nobody(const Binding *binding, const WsSymbol *symbol)
{
    const Outside *outside = &binding->outside;
    const WsAudit *audit = binding->audit;
    const WsScopeShare *owner = outside->may_have_cxx ? NULL : find_owner(binding, symbol->name);
    if (owner)
        return lacked_by(owner->object);
    /* The system's libraries that have no table are all in C. */
    if ((outside->untabled && !g_str_has_prefix(symbol->name, "_Z")) || outside->unexamined ||
        !ws_system_has_table(audit->platform))
        return (Lack){0};
    bool is_program = ws_object_is_program(binding->map->entry_point);
    if (!is_program && ws_python_exports("none", symbol->name))
        return (Lack){g_strdup("that the tag's Python lacks")};
    Lack lack = {g_strdup("that nothing defines")};
    if (audit->platform.level > WS_NEWEST_TABLE && audit->platform.level != WS_LEVEL_NONE)
        lack.doubt = g_strdup("the tag is for a newer system than wheelseal has symbol lists for");
    else if (!is_program && ws_supply_may_define(audit->tree->supply, symbol->name))
        lack.doubt =
            g_strdup("if a requirement loads a provider first, pass its wheel with --with");
    return lack;
}

/* Python code may have loaded any library with RTLD_GLOBAL, and a plug-in has its host. */
static Lack blame_unlinked(const Binding *binding, const WsObject *definer)
{
    if (!binding->map->entry_point->is_extension || binding->outside.unexamined)
        return (Lack){0};
    return (Lack){g_strdup_printf("from %s, and does not link that file", ws_object_label(definer)),
                  g_strdup("if Python loads that file first, name it in --preload")};
}

/* On macOS and Windows an import names its library, and the system's are taken on trust. Python
 * loads all that it imports into the one scope where macOS looks for the rest, and every process
 * has the runtime of Objective-C. */
static Lack blame_named_library(const Binding *binding, const WsSymbol *symbol)
{
    const WsDependency *home = ws_map_entry_find(binding->dependent, symbol->file);
    const WsObject *library = home ? ws_dependency_found(home) : NULL;
    if (note_provider(binding, library) && !(library->binary->features & WS_FEATURE_REEXPORTS) &&
        !ws_binary_provides(library->binary, symbol->name, NULL)) {
        Lack lack = lacked_by(library);
        lack.doubt =
            home->is_optional && symbol->is_lazy ? g_strdup("only a call to them fails") : NULL;
        return lack;
    }
    if (home || (binding->dependent->object->binary->features & WS_FEATURE_FLAT_NAMESPACE) ||
        is_from_interpreter(binding->audit, symbol->name) ||
        g_str_has_prefix(symbol->name, "objc_") || binding->outside.unexamined ||
        find_definer(binding, symbol->name))
        return (Lack){0};
    return (Lack){g_strdup("from no library, as if Python had them"),
                  g_strdup("-undefined dynamic_lookup hides a library that was not linked")};
}

/* glibc refuses a library that has versions and not this one, whatever the symbols. */
static bool lacks_version(const WsBinary *user, const WsSymbol *symbol, const WsBinary *library)
{
    if (library->versions->len == 0 || ws_strings_contain(library->versions, symbol->version))
        return false;
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, user->version_needs)
        if (g_str_equal(need->version, symbol->version) && g_str_equal(need->file, symbol->file))
            return !need->is_weak;
    return false;
}

static Lack blame_versioned(const Binding *binding, const WsSymbol *symbol, bool is_needed)
{
    const WsMapEntry *user = binding->dependent;
    const WsDependency *home = ws_map_entry_find(user, symbol->file);
    bool is_lacking = home && home->kind == WS_DEPENDENCY_FOUND &&
                      ((is_needed && !binds(binding, symbol)) ||
                       lacks_version(user->object->binary, symbol, home->target->binary));
    return is_lacking ? lacked_by(home->target) : (Lack){0};
}

/* Without a cause if the symbol has a provider, or if another rule tells of the doubt. */
static Lack blame(const Binding *binding, const WsSymbol *symbol)
{
    const WsLinkMap *map = binding->map;
    bool is_program = ws_object_is_program(map->entry_point);
    bool is_linux = ws_audit_os(binding->audit) == WS_OS_LINUX;
    bool is_needed = !symbol->is_weak && !symbol->is_unused;
    if (is_linux && symbol->file && map->libc != WS_LIBC_MUSL)
        return blame_versioned(binding, symbol, is_needed);
    if (!is_needed)
        return (Lack){0};
    if (!is_linux)
        return blame_named_library(binding, symbol);
    if ((!is_program && is_from_interpreter(binding->audit, symbol->name)) ||
        binds(binding, symbol))
        return (Lack){0};

    WsPlatform platform = binding->audit->platform;
    WsSystemSymbol found = ws_system_find(platform, binding->outside.system, symbol->name, NULL);
    const WsMinimum *minimum =
        g_hash_table_lookup(binding->levels, binding->dependent->object->binary);
    if (found.level != WS_LEVEL_NONE && found.level <= (minimum ? minimum->level : platform.level))
        return !*found.release || minimum
                   ? (Lack){0}
                   : (Lack){g_strdup_printf("that musl lacks before %s", found.release),
                            g_strdup("the tag also allows older releases, and no tag is stricter"),
                            .is_unavoidable = true};
    const WsObject *definer = is_program ? NULL : find_definer(binding, symbol->name);
    if (definer)
        return blame_unlinked(binding, definer);
    return found.library ? blame_system(binding, &found) : blame_nobody(binding, symbol);
}

/* "Ss" is how the old ABI spells std::string. */
static void explain_abi(const Binding *binding, WsFinding *finding, const GPtrArray *names)
{
    WS_EACH (const char, name, names) {
        const WsScopeShare *owner = find_owner(binding, name);
        bool is_new = ws_symbol_uses_cxx11_abi(name);
        if (owner && is_new != owner->uses_cxx11_abi && (is_new || strstr(name, "Ss"))) {
            ws_finding_explain(finding,
                               "the binary seems to be built with _GLIBCXX_USE_CXX11_ABI=%d, and "
                               "the library with %d",
                               is_new, !is_new);
            return;
        }
    }
}

static bool has_entry_point(const WsAudit *audit)
{
    return ws_object_is_entry_point(((const WsLinkMap *)audit->maps->pdata[0])->entry_point);
}

/* Python and ctypes bind every symbol at once. A program with glibc may leave functions until they
 * are called. A library that nothing needs may be the plug-in of a host that has its symbols; but
 * if the wheel has only libraries, they are what it is for, and no host makes up for the system. */
static void report_lack(const Binding *binding, const Lack *lack)
{
    const WsObject *entry_point = binding->map->entry_point;
    const char *doubt = lack->doubt;
    if (!doubt && !ws_audit_is_essential(binding->audit, binding->map) &&
        (!lack->is_from_system || has_entry_point(binding->audit)))
        doubt = "no extension module or program is affected";
    if (!doubt && lack->is_lazy && ws_object_is_program(entry_point) &&
        binding->map->libc != WS_LIBC_MUSL)
        doubt = "the program starts, and dies when it calls such a function";
    WsSeverity severity = lack->is_unavoidable ? WS_SEVERITY_NOTE
                          : doubt              ? WS_SEVERITY_WARNING
                                               : WS_SEVERITY_ERROR;
    WsFinding *finding =
        ws_report_as(binding->audit, severity, binding->dependent->object->member_name,
                     "the binary needs %u symbol%s %s", lack->names->len,
                     ws_plural(lack->names->len), lack->cause);
    ws_strings_sort(lack->names);
    explain_symbols(finding, lack->names);
    explain_abi(binding, finding, lack->names);
    if (doubt)
        ws_finding_explain(finding, "%s", doubt);
}

static void check_imports(const Binding *binding)
{
    g_autoptr(GArray) lacks = ws_array_new(sizeof(Lack), clear_lack);
    g_autoptr(GHashTable) places = g_hash_table_new(ws_hash_text, g_str_equal); /* from 1 on */
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binding->dependent->object->binary->imports) {
        Lack new = blame(binding, symbol);
        if (!new.cause)
            continue;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, new.cause));
        if (place) {
            clear_lack(&new);
        } else {
            new.names = ws_strings_new();
            new.is_lazy = true;
            place = g_array_append_val(lacks, new)->len;
            g_hash_table_insert(places, new.cause, GUINT_TO_POINTER(place));
        }
        Lack *lack = &g_array_index(lacks, Lack, place - 1);
        lack->is_lazy &= symbol->is_lazy;
        g_ptr_array_add(lack->names, g_strjoin("@", symbol->name, symbol->version, NULL));
    }
    WS_EACH_IN_ARRAY (const Lack, lack, lacks)
        report_lack(binding, lack);
    if (lacks->len > 0) /* or it would be reported again */
        g_hash_table_remove_all(binding->providers);
}

static bool has_lost_provider(const Binding *binding)
{
    bool has_lost = false;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, binding->providers);
    for (void *provider, *is_watched; g_hash_table_iter_next(&iterator, &provider, &is_watched);) {
        if (is_watched && !ws_link_map_entry(binding->map, provider)) {
            g_hash_table_iter_replace(&iterator, GINT_TO_POINTER(false));
            has_lost = true;
        }
    }
    return has_lost;
}

/* A library is bound where it is first loaded, and again where one of its providers is not. */
static void find_missing(WsAudit *audit)
{
    g_autoptr(GHashTable) bound =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) scopes = ws_scopes_new();
    g_autoptr(GHashTable) definers = g_hash_table_new(ws_hash_text, g_str_equal);
    g_autoptr(GHashTable) levels = g_hash_table_new(NULL, NULL);
    WS_EACH_IN_ARRAY (WsMinimum, minimum, audit->minimums)
        if (!minimum->is_weak && minimum->level > audit->platform.level)
            g_hash_table_insert(levels, minimum->member->binary, minimum);
    WS_EACH (const WsLinkMap, map, audit->maps) {
        Binding binding = {audit, scopes, definers, levels, map, look_outside(audit, map)};
        WS_EACH (const WsMapEntry, loaded, map->entries) {
            binding.dependent = loaded;
            binding.providers = g_hash_table_lookup(bound, loaded->object);
            if (!binding.providers) {
                binding.providers = g_hash_table_new(NULL, NULL);
                g_hash_table_insert(bound, loaded->object, binding.providers);
            } else if (!has_lost_provider(&binding)) {
                continue;
            }
            check_imports(&binding);
        }
    }
}

const WsRule ws_rule_symbol_missing = {
    "symbol-missing",
    WS_SEVERITY_ERROR,
    "Nothing provides a symbol",
    "On the oldest system that the tag allows, neither Python nor any library that is loaded with "
    "the binary defines a symbol that it needs. The usual cause is a library or source file that "
    "was left out of the link. With --with, it may be a build against another release of torch, or "
    "with the other C++11 ABI. It is a warning if no extension module or program is affected, if a "
    "program would only fail when it calls the function, if another file of the wheel defines it, "
    "or if something that was not examined might. On macOS and Windows each import names its "
    "library, which must have it if it is in the wheel; one that names none and is not the "
    "interpreter's is a warning.",
    "link the library that defines it, in the release that will be installed and with the same ABI "
    "flags",
    find_missing,
};

static bool has_unknown_import(const WsAudit *audit, const WsLinkMap *map, const WsMapEntry *entry)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, entry->object->binary->imports)
        if (!symbol->is_weak && !symbol->version && !is_from_interpreter(audit, symbol->name) &&
            !ws_system_find(audit->platform, 0, symbol->name, NULL).library &&
            !ws_link_map_bind(map, entry, symbol))
            return true;
    return false;
}

static void find_unchecked(WsAudit *audit)
{
    WsPlatform platform = audit->platform;
    if (ws_audit_os(audit) != WS_OS_LINUX)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL); /* names, each one file's own */
    g_autoptr(GPtrArray) untabled = ws_strings_new();
    WS_EACH (const WsLinkMap, map, audit->maps)
        WS_EACH_DEPENDENCY (dependent, dependency, map)
            if (dependency->kind == WS_DEPENDENCY_SYSTEM &&
                g_hash_table_add(asked, dependency->name) &&
                !ws_system_loads(map->libc, dependency->name) &&
                g_hash_table_add(seen, dependent->object) &&
                has_unknown_import(audit, map, dependent))
                ws_strings_add_once(untabled, dependency->name);
    ws_strings_sort(untabled);
    g_autofree char *names = ws_strings_summarize(untabled, 3);
    if (untabled->len > 0)
        ws_report(audit, NULL,
                  "some symbols were not checked, since wheelseal has no symbol list for %s",
                  names);
    if (audit->maps->len > 0 && !ws_system_has_table(platform))
        ws_report(audit, NULL, "wheelseal has no symbol list for %s on %s",
                  ws_libc_name(platform.libc), platform.arch->name);
    else if (audit->maps->len > 0 && platform.libc == WS_LIBC_MUSL && platform.level < 2)
        ws_report(audit, NULL, "wheelseal has no symbol list for musl 1.1, and used that of 1.2");
}

const WsRule ws_rule_symbol_unchecked = {
    "symbol-unchecked",
    WS_SEVERITY_NOTE,
    "Some symbols of system libraries could not be checked",
    "wheelseal has symbol lists for glibc, libstdc++, libgcc, libatomic, zlib and musl 1.2. A "
    "symbol that only another of the tag's libraries, such as libX11 or libGL, could provide is "
    "assumed to exist, as are musl's on an architecture that has no list.",
    "import the wheel on the oldest system that it is for",
    find_unchecked,
};

/* Of a file that is not yet `checked`. Nearly every file links all that it needs versions of. */
static bool has_unlinked_version(const WsLinkMap *map, GHashTable *checked)
{
    WS_EACH (const WsMapEntry, entry, map->entries) {
        if (g_hash_table_contains(checked, entry->object))
            continue;
        WS_EACH_IN_ARRAY (const WsVersionNeed, need, entry->object->binary->version_needs)
            if (!ws_map_entry_find(entry, need->file))
                return true;
        g_hash_table_add(checked, entry->object);
    }
    return false;
}

/* Python has libm on every system, but libpthread and the like only before glibc 2.34. */
static void check_version_files(WsAudit *audit, const WsLinkMap *map, GHashTable *checked)
{
    if (!has_unlinked_version(map, checked))
        return;
    g_autoptr(GHashTable) names = g_hash_table_new(ws_hash_text, g_str_equal);
    WsSystemLibraries system = ws_system_loads(
        map->libc, ws_object_is_program(map->entry_point) ? "libc.so.6" : "libm.so.6");
    WS_EACH_DEPENDENCY (dependent, dependency, map) {
        g_hash_table_add(names, dependency->name);
        g_hash_table_add(names, (char *)ws_object_soname(dependent->object));
        system |= ws_system_loads(map->libc, dependency->name);
    }
    WS_EACH (const WsMapEntry, entry, map->entries) {
        if (!g_hash_table_add(checked, entry->object))
            continue;
        WS_EACH_IN_ARRAY (const WsVersionNeed, need, entry->object->binary->version_needs) {
            if (!g_hash_table_add(names, (char *)need->file))
                continue;
            WsSystemLibraries wanted = ws_system_loads(map->libc, need->file);
            if (wanted && (wanted & ~system) == 0)
                continue;
            Outside outside = look_outside(audit, map);
            const char *other = outside.unexamined ? outside.unexamined : outside.untabled;
            WsFinding *finding =
                ws_report_as(audit,
                             ws_audit_is_essential(audit, map) && !other ? WS_SEVERITY_ERROR
                                                                         : WS_SEVERITY_WARNING,
                             entry->object->member_name,
                             "the binary needs version %s of %s, and does not link that library",
                             need->version, need->file);
            if (other)
                ws_finding_explain(finding, "%s was not examined, and may load it", other);
        }
    }
}

static void find_unlinked_versions(WsAudit *audit)
{
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsLinkMap, map, audit->maps)
        if (map->libc != WS_LIBC_MUSL)
            check_version_files(audit, map, checked);
}

const WsRule ws_rule_version_unlinked = {
    "version-unlinked",
    WS_SEVERITY_ERROR,
    "A symbol version is needed from a library that is not loaded",
    "A file asks a library for symbol versions, but nothing loads that library, so glibc's loader "
    "ends the process with a failed assertion. `patchelf --remove-needed` leaves files in this "
    "state. It is a warning if no extension module or program is affected, or if a library that "
    "was not examined might load the missing one.",
    "link the library again, or remove it from the original file with `wheelseal repair --drop`",
    find_unlinked_versions,
};
