#include "repair/invariant.h"

#include "loader/search.h"
#include "loader/standin.h"
#include "platform/library.h"
#include "repair/reuse.h"

/* One entry point's process, with and without the orders. */
typedef struct {
    const WsPlan *plan;
    GPtrArray *scope; /* WsObject: all that is loaded after */
    GPtrArray *lost;  /* WsObject: what was loaded only before */
    GPtrArray
        *shadowed; /* those of them that a bundled library had, and that a member now stands for */
} Comparison;

/* With the system's libraries, as far as the root has them. */
static GPtrArray *list_scope(const WsLoad *load)
{
    GPtrArray *scope = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(scope, load->first);
    WS_EACH_LINK (user, link, load)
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
    if (symbol->is_weak)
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

/* The interpreter has the symbols of a library that holds a copy of it. */
static bool is_interpreters(const char *name, const WsObject *provider)
{
    return (g_str_has_prefix(name, "Py") || g_str_has_prefix(name, "_Py")) &&
           (!provider || ws_library_is_python(ws_object_soname(provider)) ||
            ws_elf_provides(provider->binary->elf, "Py_Initialize", NULL));
}

static bool check_lost(const Comparison *comparison, const WsLoaded *user, GError **error)
{
    const WsObject *owner = NULL;
    g_autoptr(GPtrArray) names = ws_strings_new();
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, user->object->binary->elf->imports) {
        const WsObject *provider =
            find_provider(comparison->lost, user, symbol->name, symbol->version);
        if (provider && (!owner || provider == owner) && !is_interpreters(symbol->name, provider) &&
            is_unresolved(comparison, user, symbol)) {
            owner = provider;
            g_ptr_array_add(names, g_strjoin("@", symbol->name, symbol->version, NULL));
        }
    }
    if (!owner)
        return true;
    ws_strings_sort(names);
    g_autofree char *listed = ws_strings_summarize(names, 3);
    if (g_ptr_array_find(comparison->shadowed, owner, NULL))
        return ws_fail(
            error, WS_ERROR_REFUSED,
            "%s needs %s, which %s has and the wheel's copy of it lacks; --replace that copy too",
            ws_object_label(user->object), listed, ws_object_label(owner));
    return ws_fail(error, WS_ERROR_REFUSED,
                   "%s needs %s, which %s had and nothing would provide; keep that library, or "
                   "replace it with one that has %s",
                   ws_object_label(user->object), listed, ws_object_label(owner),
                   names->len == 1 ? "it" : "them");
}

/* NULL if there is none. */
static char *list_unresolved(const Comparison *comparison, const WsLoaded *user)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, user->object->binary->elf->imports)
        if (!is_interpreters(symbol->name, NULL) && is_unresolved(comparison, user, symbol))
            g_ptr_array_add(names, (char *)symbol->name);
    ws_strings_sort(names);
    return names->len ? ws_strings_summarize(names, 3) : NULL;
}

static void warn_of_unresolved(const Comparison *comparison, const WsLoaded *user,
                               const WsLink *link)
{
    g_autofree char *listed = list_unresolved(comparison, user);
    if (listed)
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

static bool is_wholly_known(const WsLoad *load)
{
    WS_EACH_LINK (user, link, load)
        if (!link->target && link->kind != WS_LINK_DROPPED)
            return false;
    return true;
}

/* A replacement had no "before" in this process. */
static void warn_of_newcomers(const Comparison *comparison, const WsLoad *before,
                              const WsLoad *after)
{
    if (!is_wholly_known(after))
        return;
    WS_EACH (const WsLoaded, user, after->loaded) {
        bool is_new = !user->object->wheel && !find_loaded(before, user->object);
        g_autofree char *listed = is_new ? list_unresolved(comparison, user) : NULL;
        if (listed)
            ws_journal_warn(comparison->plan->repair->journal,
                            "%s needs %s, which nothing that is loaded with it provides",
                            ws_object_label(user->object), listed);
    }
}

/* Two copies in one process would each have their own state. */
static bool require_single_copies(const Comparison *comparison, const WsLoad *after, GError **error)
{
    WS_EACH_LINK (user, link, after) {
        if (link->kind != WS_LINK_FOUND || link->target->wheel)
            continue;
        g_autoptr(GPtrArray) copies =
            ws_copies_find(comparison->plan->orders->copies, link->name, link->target);
        WS_EACH (const WsObject, copy, copies)
            if (g_ptr_array_find(comparison->scope, copy, NULL))
                return ws_fail(error, WS_ERROR_REFUSED,
                               "%s needs %s, and %s is an older copy that is still in use; "
                               "--replace that copy with it",
                               ws_object_label(user->object), link->target->path,
                               copy->member_name);
    }
    return true;
}

/* What the bundled libraries get on this machine, where the wheel gives them a member instead. */
static bool find_shadowed(const WsPlan *plan, const WsLoad *after, GPtrArray *shadowed,
                          GError **error)
{
    WS_EACH_LINK (user, link, after) {
        if (user->object->wheel || link->kind != WS_LINK_FOUND || !link->target->wheel)
            continue;
        g_autoptr(GPtrArray) tried = ws_strings_new();
        WsLink own = {link->name, link->is_dlopen, WS_LINK_MISSING, .tried = tried};
        bool is_searched = ws_search_root(&plan->as_built, user, &own, error);
        g_free(own.how);
        if (!is_searched)
            return false;
        if (own.target && !g_ptr_array_find(shadowed, own.target, NULL))
            g_ptr_array_add(shadowed, own.target);
    }
    return true;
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
    g_autoptr(GPtrArray) shadowed = g_ptr_array_new();
    if (!find_shadowed(plan, after, shadowed, error))
        return false;
    WS_EACH (WsObject, object, shadowed)
        if (!g_ptr_array_find(lost, object, NULL))
            g_ptr_array_add(lost, object);
    /* The needs of a replacement can be dropped too. */
    WS_EACH_LINK (user, link, after)
        if (link->kind == WS_LINK_DROPPED && link->target &&
            !g_ptr_array_find(lost, link->target, NULL))
            g_ptr_array_add(lost, link->target);
    WS_EACH (WsObject, object, scope)
        g_ptr_array_remove(lost, object);
    Comparison comparison = {plan, scope, lost, shadowed};
    WS_EACH (const WsLoaded, user, after->loaded)
        if (!check_user(&comparison, user, before, error))
            return false;
    warn_of_newcomers(&comparison, before, after);
    return require_single_copies(&comparison, after, error);
}

bool ws_plan_check_symbols(const WsPlan *plan, GError **error)
{
    WS_EACH (const WsLoad, load, plan->loads)
        if (!check_load(plan, load, error))
            return false;
    return true;
}
