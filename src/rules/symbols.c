/* Rules about dynamic symbols. */
#include "base/text.h"
#include "platform/library.h"
#include "rules/audit.h"

#include <string.h>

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
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, member->binary->elf->exports)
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
    WS_EACH_NATIVE (member, audit)
        WS_EACH (const char, glob, audit->in.settings->forbid_symbol)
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

/* The outermost scope of a mangled name, such as the "3c10" of _ZNK3c105Error4whatEv; or NULL.
 * Those of the C++ runtime are left out: std is spelled without a length, and the others are
 * reserved. */
static char *outer_scope(const char *name)
{
    if (!g_str_has_prefix(name, "_Z"))
        return NULL;
    const char *at = name + strlen("_Z");
    if (at[0] == 'T' && at[1] && strchr("VTIS", at[1]))
        at += 2;
    if (*at++ != 'N')
        return NULL;
    at += strspn(at, "rVKRO");
    gsize digits = strspn(at, "0123456789");
    guint64 length = digits > 0 && digits < 4 ? g_ascii_strtoull(at, NULL, 10) : 0;
    if (length == 0 || strlen(at + digits) < length || g_str_has_prefix(at + digits, "__"))
        return NULL;
    return g_strndup(at, digits + length);
}

static bool uses_cxx11_abi(const char *name)
{
    return strstr(name, "St7__cxx11") || strstr(name, "B5cxx11");
}

typedef struct {
    const WsObject *object;
    guint count; /* of its strong exports in the scope */
    bool uses_cxx11_abi;
} Owner;

typedef struct {
    WsAudit *audit;
    const WsLoad *load;
    const WsLoaded *user;
    GHashTable *owners; /* scope to Owner, whose object is NULL if there is none */
} Binding;

static Owner weigh_owner(const WsObject *object, const char *scope)
{
    Owner owner = {object};
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, object->binary->elf->exports) {
        /* Weak ones are inline functions and templates, which every user has a copy of. */
        g_autofree char *own =
            !symbol->is_weak && strstr(symbol->name, scope) ? outer_scope(symbol->name) : NULL;
        if (g_strcmp0(own, scope) == 0) {
            owner.count++;
            owner.uses_cxx11_abi |= uses_cxx11_abi(symbol->name);
        }
    }
    return owner;
}

/* NVIDIA's libraries have C interfaces, and hold nobody else's C++. */
static bool has_unexamined_links(const WsLoad *load)
{
    WS_EACH_LINK (user, link, load)
        if (link->kind != WS_LINK_FOUND && link->kind != WS_LINK_SYSTEM &&
            link->kind != WS_LINK_DRIVER && !ws_library_is_cuda_toolkit(link->name))
            return true;
    return false;
}

/* The library that defines most of a scope, unless the user has a share in it too. */
static const Owner *find_owner(const Binding *binding, const char *scope)
{
    Owner *best = g_hash_table_lookup(binding->owners, scope);
    if (best)
        return best;
    best = g_new0(Owner, 1);
    g_hash_table_insert(binding->owners, g_strdup(scope), best);
    if (has_unexamined_links(binding->load) || weigh_owner(binding->user->object, scope).count > 0)
        return best;
    WS_EACH (const WsLoaded, loaded, binding->load->loaded) {
        Owner owner = weigh_owner(loaded->object, scope);
        if (owner.count > best->count)
            *best = owner;
    }
    return best;
}

static bool is_bound(const Binding *binding, const WsElfSymbol *symbol)
{
    const char *version = binding->audit->platform.libc == WS_LIBC_MUSL ? NULL : symbol->version;
    WS_EACH (const WsLoaded, loaded, binding->load->loaded)
        if (ws_elf_provides(loaded->object->binary->elf, symbol->name, version))
            return true;
    return false;
}

/* The library that should have had it. NULL if it is bound, or might come from anywhere else. */
static const WsObject *find_debtor(const Binding *binding, const WsElfSymbol *symbol)
{
    if (symbol->is_weak)
        return NULL;
    if (symbol->file) {
        WS_EACH_IN_ARRAY (const WsLink, link, binding->user->links)
            if (link->kind == WS_LINK_FOUND && g_str_equal(link->name, symbol->file))
                return is_bound(binding, symbol) ? NULL : link->target;
        return NULL;
    }
    g_autofree char *scope = outer_scope(symbol->name);
    return scope && !is_bound(binding, symbol) ? find_owner(binding, scope)->object : NULL;
}

/* "Ss" is how the old ABI spells std::string. */
static void explain_abi(const Binding *binding, WsFinding *finding, const GPtrArray *names)
{
    WS_EACH (const char, name, names) {
        g_autofree char *scope = outer_scope(name);
        const Owner *owner = scope ? g_hash_table_lookup(binding->owners, scope) : NULL;
        bool is_new = uses_cxx11_abi(name);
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
    bool is_essential = ws_object_is_entry_point(binding->load->first);
    WsFinding *finding =
        ws_report_as(binding->audit, is_essential ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING,
                     binding->user->object->member_name, "it needs %u symbol%s that %s lacks",
                     names->len, ws_plural(names->len), ws_object_label(debtor));
    ws_strings_sort(names);
    explain_symbols(finding, names);
    explain_abi(binding, finding, names);
    if (!is_essential)
        ws_finding_explain(finding, "no extension module or program is affected");
}

static void check_imports(WsAudit *audit, const WsLoad *load, const WsLoaded *user)
{
    g_autoptr(GHashTable) owners = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) debts =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Binding binding = {audit, load, user, owners};
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, user->object->binary->elf->imports) {
        const WsObject *debtor = find_debtor(&binding, symbol);
        if (!debtor)
            continue;
        if (!g_hash_table_contains(debts, debtor))
            g_hash_table_insert(debts, (WsObject *)debtor, ws_strings_new());
        g_ptr_array_add(g_hash_table_lookup(debts, debtor),
                        g_strjoin("@", symbol->name, symbol->version, NULL));
    }
    WS_EACH (const WsLoaded, loaded, load->loaded)
        if (g_hash_table_contains(debts, loaded->object))
            report_debt(&binding, loaded->object, g_hash_table_lookup(debts, loaded->object));
}

/* A library is bound once, when it is first loaded. */
static void find_missing(WsAudit *audit)
{
    g_autoptr(GHashTable) bound = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsLoad, load, audit->loads)
        WS_EACH (const WsLoaded, loaded, load->loaded)
            if (g_hash_table_add(bound, loaded->object))
                check_imports(audit, load, loaded);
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
