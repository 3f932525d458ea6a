/* --dedupe, as a user's loader sees the wheel: of identical libraries one that is linked stays, and
 * those that needed another are led to it. */
#include "change/shrink/steps.h"
#include "platform/loader/load.h"
#include "platform/loader/search.h"
#include "platform/target.h"
#include "wheel/scheme.h"

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+-"

struct WsLoading {
    GHashTable *digests; /* the name of each binary, to its SHA-256 in the input */
    GHashTable *links;   /* a set of texts from describe_links() */
};

typedef struct {
    const WsShrinkRequest *request;
    WsPlan *plan;
    GPtrArray *maps;    /* WsLinkMap */
    GHashTable *linked; /* a set of WsObject */
    GHashTable *named;  /* a set of file names that Python code or a dlopen may ask for */
    GHashTable *heirs;  /* a WsObject that goes, to the one in its place */
} Merger;

static GPtrArray *load(const WsShrinkRequest *request, const WsTree *tree, GError **error)
{
    return ws_load_all(&(WsLoader){tree, request->rules->exclude, request->rules->preload}, error);
}

/* The same for all copies of a library. */
static const char *identify(const WsLoading *loading, const WsObject *object)
{
    const char *digest = g_hash_table_lookup(loading->digests, ws_object_label(object));
    return digest ? digest : ws_object_label(object);
}

/* Adds a text for each link between two files that loading the entry point makes. */
static void describe_links(const WsLoading *loading, const WsLinkMap *map, GHashTable *links)
{
    WS_EACH_DEPENDENCY (dependent, dependency, map)
        g_hash_table_add(
            links,
            g_strjoin("\n", ws_object_label(map->entry_point), identify(loading, dependent->object),
                      dependency->target ? identify(loading, dependency->target) : dependency->name,
                      NULL));
}

static WsLoading *new_loading(const WsTree *tree, const GPtrArray *maps)
{
    WsLoading *loading = g_new(WsLoading, 1);
    *loading = (WsLoading){ws_table_new(g_free), ws_table_new(NULL)};
    WS_EACH (const WsObject, object, tree->objects)
        g_hash_table_insert(loading->digests, g_strdup(object->member_name),
                            ws_sha256_hex(&object->sha256));
    WS_EACH (const WsLinkMap, map, maps)
        describe_links(loading, map, loading->links);
    return loading;
}

void ws_loading_free(WsLoading *loading)
{
    g_hash_table_unref(loading->digests);
    g_hash_table_unref(loading->links);
    g_free(loading);
}

bool ws_loading_verify(const WsLoading *before, const WsShrinkRequest *request, GError **error)
{
    g_autoptr(WsTree) tree =
        ws_tree_new(request->wheel, request->companions, ws_wheel_platform(request->wheel));
    g_autoptr(GPtrArray) maps = load(request, tree, error);
    if (!maps)
        return false;
    WS_EACH (const WsLinkMap, map, maps) {
        g_autoptr(GHashTable) links = ws_table_new(NULL);
        describe_links(before, map, links);
        g_autofree char **texts = (char **)g_hash_table_get_keys_as_array(links, NULL);
        for (char **text = texts; *text; text++)
            if (!g_hash_table_contains(before->links, *text))
                return ws_refuse(error, &ws_rule_lib_conflict,
                                 "without the copies, %s would load other libraries than it does "
                                 "now; leave out --dedupe, or --remove the copies that can go",
                                 ws_object_label(map->entry_point));
    }
    return true;
}

static bool is_name_letter(char letter)
{
    return letter && strchr(NAME_LETTERS, letter);
}

/* Adds each word that has ".so" in it. */
static void add_library_words(GHashTable *named, const char *text)
{
    for (const char *end = text; (end = strstr(end, ".so"));) {
        const char *start = end;
        while (start > text && is_name_letter(start[-1]))
            start--;
        end += strspn(end, NAME_LETTERS);
        g_hash_table_add(named, g_strndup(start, (gsize)(end - start)));
    }
}

static bool find_names(const Merger *merger, GError **error)
{
    const WsWheel *wheel = merger->request->wheel;
    WS_EACH (const WsMember, member, wheel->members) {
        for (guint i = 0; member->binary && i < member->binary->library_names->len; i++)
            add_library_words(merger->named, member->binary->library_names->pdata[i]);
        if (!g_str_has_suffix(member->name, ".py") || member->size > WS_MAX_METADATA_BYTES)
            continue;
        g_autofree char *text = ws_wheel_read_text(wheel, member, WS_MAX_METADATA_BYTES, error);
        if (!text)
            return false;
        add_library_words(merger->named, text);
    }
    WS_EACH (const WsLinkMap, map, merger->maps)
        WS_EACH_DEPENDENCY (dependent, dependency, map)
            if (dependency->is_dlopen || dependent->object->wheel != wheel)
                add_library_words(merger->named,
                                  dependency->target ? dependency->target->path : "");
            else if (ws_dependency_found(dependency))
                g_hash_table_add(merger->linked, dependency->target);
    return true;
}

static bool is_named(const Merger *merger, const WsObject *copy)
{
    return g_hash_table_contains(merger->named, ws_path_base(copy->path)) ||
           ws_object_is_preloaded(merger->request->rules->preload, copy);
}

/* One that must stay anyway is the best heir, and then one that needs no edit of its dependents. */
static const WsObject *choose_heir(const Merger *merger, const GPtrArray *copies)
{
    const WsObject *heir = NULL;
    guint best = 0;
    WS_EACH (const WsObject, copy, copies) {
        guint rank = 1U + ws_object_has_own_name(copy) + 2U * is_named(merger, copy);
        if (g_hash_table_contains(merger->linked, copy) && rank > best) {
            heir = copy;
            best = rank;
        }
    }
    return heir;
}

/* Why a copy cannot go; or NULL. A library that nothing links is there to be opened by its path,
 * unless it is one more name in the heir's folder, as a symbolic link becomes. */
static const char *find_obstacle(const Merger *merger, const WsObject *copy, const WsObject *heir)
{
    if (is_named(merger, copy))
        return "the wheel's code refers to it by name";
    if (!heir ||
        (!g_hash_table_contains(merger->linked, copy) && !g_str_equal(copy->origin, heir->origin)))
        return "it may be opened by its path";
    if (!g_str_equal(copy->origin, heir->origin) &&
        (copy->binary->can_dlopen || ws_binary_asks_for_its_place(copy->binary)))
        return "it may look for files beside itself";
    return NULL;
}

static void merge(const Merger *merger, const GPtrArray *copies, GHashTable *edits)
{
    const WsObject *heir = choose_heir(merger, copies);
    WS_EACH (WsObject, copy, copies) {
        const char *obstacle = find_obstacle(merger, copy, heir);
        if (copy == heir)
            continue;
        if (obstacle) {
            ws_plan_note(merger->plan, "keep", copy->member_name, "%s", obstacle);
            continue;
        }
        ws_plan_add(merger->plan, WS_OP_REMOVE, "remove", copy->member_name, "replaced by %s",
                    heir->member_name)
            ->destination = g_strdup(heir->member_name);
        g_hash_table_insert(merger->heirs, copy, (void *)heir);
        g_hash_table_remove(edits, ws_wheel_find(merger->request->wheel, copy->member_name));
    }
}

static void lead_to_heir(WsRelink *relink, const WsObject *dependent,
                         const WsDependency *dependency, const WsObject *heir)
{
    const char *name = ws_path_base(heir->path);
    if (!g_str_equal(dependency->name, name))
        g_hash_table_insert(relink->dependencies, g_strdup(dependency->name), g_strdup(name));
    if (g_str_equal(heir->origin, dependency->target->origin))
        return;
    g_autofree char *entry = ws_entry_to(dependent->origin, heir->origin);
    const char *path =
        relink->search_path ? relink->search_path : ws_binary_search_path(dependent->binary);
    g_autoptr(GPtrArray) entries = ws_strings_split(path, ":");
    if (ws_strings_contain(entries, entry))
        return;
    g_autofree char *old = relink->search_path;
    relink->search_path = g_strconcat(path, *path ? ":" : "", entry, NULL);
    relink->as_runpath = dependent->binary->runpath != NULL;
}

static void relink_dependents(const Merger *merger, GHashTable *edits)
{
    const WsWheel *wheel = merger->request->wheel;
    WS_EACH (const WsLinkMap, map, merger->maps) {
        WS_EACH_DEPENDENCY (dependent, dependency, map) {
            const WsObject *heir = g_hash_table_lookup(merger->heirs, dependency->target);
            WsOperation *edit =
                heir ? g_hash_table_lookup(edits,
                                           ws_wheel_find(wheel, dependent->object->member_name))
                     : NULL;
            if (!edit)
                continue;
            edit->relink = edit->relink ? edit->relink : ws_relink_new();
            lead_to_heir(edit->relink, dependent->object, dependency, heir);
        }
    }
}

/* Each is an array of identical libraries. Outside site-packages, the way to one is not known. */
static GPtrArray *find_copies(const WsTree *tree)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_digest = ws_index_new();
    WS_EACH (WsObject, object, tree->objects) {
        if (ws_object_is_entry_point(object) ||
            !ws_scheme_is_site(ws_scheme_of(object->member_name, NULL)))
            continue;
        g_autofree char *digest = ws_sha256_hex(&object->sha256);
        ws_index_add(by_digest, digest, object);
        GPtrArray *copies = g_hash_table_lookup(by_digest, digest);
        if (copies->len == 2)
            g_ptr_array_add(groups, g_ptr_array_ref(copies));
    }
    return groups;
}

bool ws_plan_dedupe(const WsShrinkRequest *request, GHashTable *edits, WsPlan *plan,
                    WsLoading **before, GError **error)
{
    g_autoptr(WsTree) tree =
        ws_tree_new(request->wheel, request->companions, ws_wheel_platform(request->wheel));
    g_autoptr(GPtrArray) groups = find_copies(tree);
    if (groups->len == 0)
        return true;
    g_autoptr(GPtrArray) maps = load(request, tree, error);
    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) named = ws_table_new(NULL);
    g_autoptr(GHashTable) heirs = g_hash_table_new(NULL, NULL);
    Merger merger = {request, plan, maps, linked, named, heirs};
    if (!maps || !find_names(&merger, error))
        return false;
    WS_EACH (const GPtrArray, copies, groups)
        merge(&merger, copies, edits);
    relink_dependents(&merger, edits);
    *before = new_loading(tree, maps);
    return true;
}
