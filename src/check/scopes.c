#include "check/scopes.h"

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

bool ws_symbol_uses_cxx11_abi(const char *name)
{
    return strstr(name, "St7__cxx11") || strstr(name, "B5cxx11");
}

GHashTable *ws_scopes_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
}

static GHashTable *index_shares(const WsObject *object)
{
    GHashTable *shares = ws_table_new(g_free);
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, object->binary->exports) {
        /* Weak ones are inline functions and templates, which every user has a copy of. */
        g_autofree char *scope = symbol->is_weak ? NULL : outer_scope(symbol->name);
        if (!scope)
            continue;
        WsScopeShare *share = g_hash_table_lookup(shares, scope);
        if (!share) {
            share = g_memdup2(&(WsScopeShare){object}, sizeof *share);
            g_hash_table_insert(shares, g_steal_pointer(&scope), share);
        }
        share->count++;
        share->uses_cxx11_abi |= ws_symbol_uses_cxx11_abi(symbol->name);
    }
    return shares;
}

static const WsScopeShare *find_share(GHashTable *scopes, const WsObject *object, const char *scope)
{
    if (!g_hash_table_contains(scopes, object))
        g_hash_table_insert(scopes, (WsObject *)object, index_shares(object));
    return g_hash_table_lookup(g_hash_table_lookup(scopes, object), scope);
}

const WsScopeShare *ws_scopes_find_owner(GHashTable *scopes, const WsLinkMap *map,
                                         const WsObject *dependent, const char *symbol)
{
    g_autofree char *scope = outer_scope(symbol);
    if (!scope || find_share(scopes, dependent, scope))
        return NULL;
    const WsScopeShare *largest = NULL;
    WS_EACH (const WsMapEntry, loaded, map->entries) {
        const WsScopeShare *share = find_share(scopes, loaded->object, scope);
        if (share && (!largest || share->count > largest->count))
            largest = share;
    }
    return largest;
}
