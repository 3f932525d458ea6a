#include "repair/invariant.h"

#include "loader/standin.h"

/* One entry point's process, with and without the orders. */
typedef struct {
    const WsPlan *plan;
    GPtrArray *scope; /* WsObject: all that is loaded after */
    GPtrArray *lost;  /* WsObject: what was loaded only before */
} Comparison;

/* With the system's libraries, as far as the root has them. */
static GPtrArray *list_scope(const WsLoad *load)
{
    GPtrArray *scope = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(scope, load->first);
    WS_EACH (const WsLoaded, loaded, load->loaded)
        WS_EACH_IN_ARRAY (const WsLink, link, loaded->links)
            if (link->target && link->kind != WS_LINK_DROPPED && !link->is_dlopen &&
                g_hash_table_add(seen, link->target))
                g_ptr_array_add(scope, link->target);
    return scope;
}

/* A program is no provider of a variable that it copies. */
static const WsObject *find_provider(const GPtrArray *scope, const WsLoaded *user, const char *name,
                                     const char *version)
{
    WS_EACH (const WsObject, object, scope)
        if (object != user->object && ws_elf_provides(object->binary->elf, name, version))
            return object;
    return NULL;
}

static const WsLink *find_link(const WsLoaded *user, const char *name)
{
    WS_EACH_IN_ARRAY (const WsLink, link, user->links)
        if (g_strcmp0(link->name, name) == 0)
            return link;
    return NULL;
}

static bool is_unresolved(const Comparison *comparison, const WsLoaded *user,
                          const WsElfSymbol *symbol)
{
    if (symbol->is_weak || g_str_has_prefix(symbol->name, "Py") ||
        g_str_has_prefix(symbol->name, "_Py"))
        return false;
    const WsLink *home = find_link(user, symbol->file);
    if (home && home->kind != WS_LINK_FOUND && home->kind != WS_LINK_DROPPED)
        return false;
    /* A dropped library takes its version needs along, and musl heeds none. */
    bool has_version = home && home->kind == WS_LINK_FOUND &&
                       comparison->plan->site->platform.libc != WS_LIBC_MUSL;
    return !find_provider(comparison->scope, user, symbol->name,
                          has_version ? symbol->version : NULL);
}

static bool check_lost(const Comparison *comparison, const WsLoaded *user, GError **error)
{
    const WsObject *owner = NULL;
    g_autoptr(GPtrArray) names = ws_strings_new();
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, user->object->binary->elf->imports) {
        const WsObject *provider =
            find_provider(comparison->lost, user, symbol->name, symbol->version);
        if (provider && (!owner || provider == owner) && is_unresolved(comparison, user, symbol)) {
            owner = provider;
            g_ptr_array_add(names, g_strjoin("@", symbol->name, symbol->version, NULL));
        }
    }
    if (!owner)
        return true;
    ws_strings_sort(names);
    g_autofree char *listed = ws_strings_summarize(names, 3);
    return ws_fail(error, WS_ERROR_REFUSED,
                   "%s needs %s, which %s had and nothing would provide; keep that library, or "
                   "replace it with one that has %s",
                   ws_object_label(user->object), listed, ws_object_label(owner),
                   names->len == 1 ? "it" : "them");
}

static void warn_of_unresolved(const Comparison *comparison, const WsLoaded *user,
                               const WsLink *link)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, user->object->binary->elf->imports)
        if (is_unresolved(comparison, user, symbol))
            g_ptr_array_add(names, (char *)symbol->name);
    ws_strings_sort(names);
    g_autofree char *listed = ws_strings_summarize(names, 3);
    if (names->len > 0)
        ws_journal_warn(comparison->plan->repair->journal,
                        "%s needs %s, which no library that was found provides; the old %s, which "
                        "was not found, may have",
                        ws_object_label(user->object), listed, link->name);
}

/* `old` is NULL if the user is new to this process. */
static bool check_link(const Comparison *comparison, const WsLoaded *user, const WsLink *old,
                       const WsLink *link, GError **error)
{
    bool is_dropped = link->kind == WS_LINK_DROPPED;
    bool is_unchanged =
        old && (old->kind == WS_LINK_DROPPED || (!is_dropped && link->target == old->target));
    bool has_before = (old ? old : link)->target != NULL;
    if (link->is_dlopen || is_unchanged || (is_dropped && has_before))
        return true;
    if (!is_dropped && link->kind != WS_LINK_FOUND)
        return true;
    const WsElf *library = link->target ? link->target->binary->elf : NULL;
    const char *version = comparison->plan->site->platform.libc == WS_LIBC_MUSL && !is_dropped
                              ? NULL
                              : ws_find_lacking_version(user->object->binary->elf, link->name,
                                                        is_dropped ? NULL : library);
    if (version && is_dropped)
        return ws_fail(error, WS_ERROR_REFUSED,
                       "%s needs version %s of %s, which cannot be found, so nothing shows that it "
                       "can be dropped; give its folder in --library-path",
                       ws_object_label(user->object), version, link->name);
    if (version)
        return ws_fail(error, WS_ERROR_REFUSED,
                       "%s needs version %s of %s, which %s does not define; replace it with a "
                       "build that does",
                       ws_object_label(user->object), version, link->name,
                       ws_object_label(link->target));
    if (!has_before)
        warn_of_unresolved(comparison, user, link);
    return true;
}

static const WsLoaded *find_loaded(const WsLoad *load, const WsObject *object)
{
    WS_EACH (const WsLoaded, loaded, load->loaded)
        if (loaded->object == object)
            return loaded;
    return NULL;
}

static bool check_user(const Comparison *comparison, const WsLoaded *user, const WsLoad *before,
                       GError **error)
{
    if (comparison->lost->len > 0 && !check_lost(comparison, user, error))
        return false;
    const WsLoaded *old = find_loaded(before, user->object);
    WS_EACH_IN_ARRAY (const WsLink, link, user->links) {
        const WsLink *old_link = old ? &g_array_index(old->links, WsLink, link_index) : NULL;
        if (!check_link(comparison, user, old_link, link, error))
            return false;
    }
    return true;
}

static bool check_load(const WsPlan *plan, const WsLoad *after, GError **error)
{
    g_autoptr(WsLoad) before = ws_load(&plan->as_built, after->first, error);
    if (!before)
        return false;
    g_autoptr(GPtrArray) scope = list_scope(after);
    g_autoptr(GPtrArray) lost = list_scope(before);
    /* The needs of a replacement can be dropped too. */
    WS_EACH (const WsLoaded, loaded, after->loaded)
        WS_EACH_IN_ARRAY (const WsLink, link, loaded->links)
            if (link->kind == WS_LINK_DROPPED && link->target &&
                !g_ptr_array_find(lost, link->target, NULL))
                g_ptr_array_add(lost, link->target);
    WS_EACH (WsObject, object, scope)
        g_ptr_array_remove(lost, object);
    WS_EACH (const WsLoaded, user, after->loaded)
        if (!check_user(&(Comparison){plan, scope, lost}, user, before, error))
            return false;
    return true;
}

bool ws_plan_check_symbols(const WsPlan *plan, GError **error)
{
    WS_EACH (const WsLoad, load, plan->loads)
        if (!check_load(plan, load, error))
            return false;
    return true;
}
