/* Rules about dynamic symbols. */
#include "check/audit.h"
#include "check/scopes.h"
#include "platform/library.h"

#define MOST_SYMBOLS_SHOWN 5

static void explain_symbols(WsFinding *finding, const GPtrArray *names)
{
    for (guint i = 0; i < MIN(names->len, MOST_SYMBOLS_SHOWN); i++)
        ws_finding_explain(finding, "%s", (const char *)names->pdata[i]);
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
                                  "it exports %u symbol%s against --forbid-symbol %s", names->len,
                                  ws_plural(names->len), glob),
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

typedef struct {
    WsAudit *audit;
    GHashTable *scopes;
    const WsLinkMap *map;
    bool is_wholly_examined;
    const WsMapEntry *dependent;
} Binding;

/* NVIDIA's libraries have C interfaces, and hold nobody else's C++. */
static bool has_unexamined_links(const WsLinkMap *map)
{
    WS_EACH_DEPENDENCY (dependent, dependency, map)
        if (dependency->kind != WS_DEPENDENCY_FOUND && dependency->kind != WS_DEPENDENCY_SYSTEM &&
            dependency->kind != WS_DEPENDENCY_HOST && !ws_library_is_cuda_toolkit(dependency->name))
            return true;
    return false;
}

static const WsScopeShare *find_owner(const Binding *binding, const char *name)
{
    return ws_scopes_find_owner(binding->scopes, binding->map, binding->dependent->object, name);
}

static bool is_bound(const Binding *binding, const WsSymbol *symbol)
{
    return ws_link_map_bind(binding->map, binding->dependent, symbol) != NULL;
}

/* The library that should have had it. NULL if it is bound, or might come from anywhere else. */
static const WsObject *find_debtor(const Binding *binding, const WsSymbol *symbol)
{
    if (symbol->is_weak)
        return NULL;
    if (symbol->file) {
        WS_EACH_IN_ARRAY (const WsDependency, dependency, binding->dependent->dependencies)
            if (dependency->kind == WS_DEPENDENCY_FOUND &&
                g_str_equal(dependency->name, symbol->file))
                return is_bound(binding, symbol) ? NULL : dependency->target;
        return NULL;
    }
    if (!binding->is_wholly_examined || is_bound(binding, symbol))
        return NULL;
    const WsScopeShare *owner = find_owner(binding, symbol->name);
    return owner ? owner->object : NULL;
}

/* "Ss" is how the old ABI spells std::string. */
static void explain_abi(const Binding *binding, WsFinding *finding, const GPtrArray *names)
{
    WS_EACH (const char, name, names) {
        const WsScopeShare *owner = find_owner(binding, name);
        bool is_new = ws_symbol_uses_cxx11_abi(name);
        if (owner && is_new != owner->uses_cxx11_abi && (is_new || strstr(name, "Ss"))) {
            ws_finding_explain(
                finding,
                "it seems to be built with _GLIBCXX_USE_CXX11_ABI=%d, and the library with %d",
                is_new, !is_new);
            return;
        }
    }
}

static void report_debt(const Binding *binding, const WsObject *debtor, GPtrArray *names)
{
    bool is_essential = ws_object_is_entry_point(binding->map->entry_point);
    WsFinding *finding =
        ws_report_as(binding->audit, is_essential ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING,
                     binding->dependent->object->member_name, "it needs %u symbol%s that %s lacks",
                     names->len, ws_plural(names->len), ws_object_label(debtor));
    ws_strings_sort(names);
    explain_symbols(finding, names);
    explain_abi(binding, finding, names);
    if (!is_essential)
        ws_finding_explain(finding, "no extension module or program is affected");
}

static void check_imports(const Binding *binding)
{
    g_autoptr(GHashTable) debts =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binding->dependent->object->binary->imports) {
        const WsObject *debtor = find_debtor(binding, symbol);
        if (!debtor)
            continue;
        if (!g_hash_table_contains(debts, debtor))
            g_hash_table_insert(debts, (WsObject *)debtor, ws_strings_new());
        g_ptr_array_add(g_hash_table_lookup(debts, debtor),
                        g_strjoin("@", symbol->name, symbol->version, NULL));
    }
    WS_EACH (const WsMapEntry, loaded, binding->map->entries)
        if (g_hash_table_contains(debts, loaded->object))
            report_debt(binding, loaded->object, g_hash_table_lookup(debts, loaded->object));
}

/* A library is bound once, when it is first loaded. */
static void find_missing(WsAudit *audit)
{
    g_autoptr(GHashTable) bound = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) scopes = ws_scopes_new();
    WS_EACH (const WsLinkMap, map, audit->maps) {
        bool is_wholly_examined = !has_unexamined_links(map);
        WS_EACH (const WsMapEntry, loaded, map->entries)
            if (g_hash_table_add(bound, loaded->object))
                check_imports(&(Binding){audit, scopes, map, is_wholly_examined, loaded});
    }
}

const WsRule ws_rule_symbol_missing = {
    "symbol-missing",
    WS_SEVERITY_ERROR,
    "A library lacks a symbol that is needed from it",
    "A strong symbol is in none of the libraries that are loaded with its user, though one of them "
    "should have it: the symbol's version names that library, or the symbol is in a C++ namespace "
    "that only those libraries define. This is how a build against another release of torch, or "
    "with the other C++11 ABI, shows under --with. It is a warning if no extension module or "
    "program is affected.",
    "build against the release of the library that will be installed, with the same ABI flags",
    find_missing,
};
