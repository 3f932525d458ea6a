#include "platform/loader/map.h"

#define STEPS_PER_MISS 16  /* for the finding that it leads to */
#define SHARED_PER_STEP 16 /* dependencies that take no memory, since another map has them */

void ws_dependency_set(WsDependency *dependency, WsDependencyKind kind, WsObject *target,
                       const char *how)
{
    g_autofree char *old = dependency->how;
    dependency->kind = kind;
    dependency->target = target;
    dependency->how = dependency->tried ? g_strdup(how) : NULL;
}

bool ws_dependency_is_pattern(const WsDependency *dependency)
{
    return dependency->is_dlopen && strchr(dependency->name, '*');
}

static void clear_dependency(void *pointer)
{
    WsDependency *dependency = pointer;
    g_free(dependency->how);
    g_clear_pointer(&dependency->tried, g_ptr_array_unref);
}

static void free_entry(void *entry)
{
    g_clear_pointer(&((WsMapEntry *)entry)->dependencies, g_array_unref);
    g_free(entry);
}

bool ws_walk_count(WsWalk *walk, WsLinkMap *map, guint64 steps, GError **error)
{
    walk->steps += map->steps + steps;
    map->steps = 0;
    return walk->steps <= WS_MAX_LOADER_STEPS ||
           ws_fail(error, WS_ERROR_LIMIT,
                   "%s: following the wheel's dependencies, search paths and symbols takes more "
                   "than %s steps, which is the limit",
                   ws_object_label(map->entry_point), ws_count_text(WS_MAX_LOADER_STEPS).text);
}

static char *identify(const WsObject *object)
{
    return object->inode ? object->inode : object->path;
}

static void remember_name(WsLinkMap *map, const char *name, WsObject *object)
{
    /* On macOS, what such a name means depends on the file that has it. */
    if (!g_str_has_prefix(name, "@loader_path/") && !g_hash_table_contains(map->by_name, name))
        g_hash_table_insert(map->by_name, (char *)name, object);
}

/* A file is loaded once, by whichever way it is reached first. Returns that object. */
static WsObject *add_entry(WsLinkMap *map, WsObject *object, const WsMapEntry *parent,
                           bool is_opened)
{
    const WsMapEntry *known = ws_link_map_entry(map, object);
    if (known)
        return known->object;
    WsMapEntry *entry = g_new(WsMapEntry, 1);
    *entry = (WsMapEntry){object, parent, is_opened, parent ? parent->depth + 1 : 0};
    g_ptr_array_add(map->entries, entry);
    g_ptr_array_add(map->scope, object);
    g_hash_table_insert(map->by_file, identify(object), entry);
    /* musl never reads a SONAME. */
    if (object->binary->soname && map->libc != WS_LIBC_MUSL)
        remember_name(map, object->binary->soname, object);
    return object;
}

/* A member may hand a name to a file that calls dlopen(). Where that one searches is not known, but
 * a library that is loaded is found by its name. The machine's libraries hold names for other ends:
 * GnuTLS lists those it checks for FIPS. */
static void pass_on(const WsLinkMap *map, const WsMapEntry *dependent, WsDependency *dependency)
{
    const WsObject *loaded = g_hash_table_lookup(map->by_name, dependency->name);
    if (!loaded || loaded == dependent->object || !dependent->object->wheel)
        return;
    for (guint i = 0; i < map->entries->len; i++)
        if (((WsMapEntry *)map->entries->pdata[i])->object->binary->can_dlopen)
            ws_link_map_reuse(map, dependency);
}

static bool follow(WsWalk *walk, WsLinkMap *map, WsMapEntry *dependent, WsDependency asked,
                   GError **error)
{
    GArray *all = g_array_append_val(dependent->dependencies, asked);
    WsDependency *dependency = &g_array_index(all, WsDependency, all->len - 1);

    if (g_hash_table_lookup_extended(map->from_system, dependency->name, NULL,
                                     (void **)&dependency->target)) {
        dependency->kind = WS_DEPENDENCY_SYSTEM;
        return ws_walk_count(walk, map, 1, error);
    }
    dependency->tried = ws_strings_new();
    if (asked.is_dlopen && asked.is_optional && !dependent->object->binary->can_dlopen)
        pass_on(map, dependent, dependency);
    else if (!walk->resolve(map, dependent, dependency, walk->data, error))
        return false;
    if (dependency->kind == WS_DEPENDENCY_MISSING && dependency->is_optional)
        dependency->kind = WS_DEPENDENCY_ABSENT;

    bool is_missing = dependency->kind == WS_DEPENDENCY_MISSING;
    if (is_missing)
        ws_strings_remove_repeats(dependency->tried);
    else
        g_clear_pointer(&dependency->tried, g_ptr_array_unref);
    if (dependency->kind == WS_DEPENDENCY_SYSTEM)
        g_hash_table_insert(map->from_system, dependency->name, dependency->target);
    if (dependency->kind == WS_DEPENDENCY_PROVIDED)
        g_hash_table_insert(map->from_requirement, dependency->name, g_strdup(dependency->how));
    if (dependency->kind == WS_DEPENDENCY_FOUND) {
        dependency->target = add_entry(map, dependency->target, dependent, asked.is_dlopen);
        remember_name(map, dependency->name, dependency->target);
    } else if (dependency->target && !is_missing && dependency->kind < WS_DEPENDENCY_DROPPED) {
        g_ptr_array_add(map->scope, dependency->target);
    }
    if (dependent->depth == WS_MAX_DEPENDENCY_DEPTH && dependency->kind == WS_DEPENDENCY_FOUND)
        return ws_fail(error, WS_ERROR_LIMIT,
                       "the dependencies of %s go more than %d deep, which is the limit",
                       ws_object_label(map->entry_point), WS_MAX_DEPENDENCY_DEPTH);
    return ws_walk_count(walk, map, is_missing ? STEPS_PER_MISS : 1, error);
}

/* Loads what an answer of another map leads to, if it holds in this one. */
static bool replay(const WsWalk *walk, WsLinkMap *map, const WsMapEntry *dependent,
                   const WsDependency *known)
{
    bool is_from_system = g_hash_table_contains(map->from_system, known->name);
    if (is_from_system || known->kind == WS_DEPENDENCY_SYSTEM)
        return is_from_system && known->kind == WS_DEPENDENCY_SYSTEM;
    if (known->kind == WS_DEPENDENCY_MISSING ||
        (known->kind == WS_DEPENDENCY_PROVIDED &&
         g_strcmp0(known->how, ws_link_map_provider(map, known->name)) != 0))
        return false;
    const WsObject *loaded = g_hash_table_lookup(map->by_name, known->name);
    if (loaded)
        return loaded == known->target;
    WsDependency probe = {known->name};
    if (!walk->resolve(map, dependent, &probe, walk->data, NULL) || probe.kind != known->kind ||
        probe.target != known->target)
        return false;
    if (known->target)
        remember_name(map, known->name, add_entry(map, known->target, dependent, false));
    return true;
}

/* Most libraries get the same answers in every process that loads them, so one array serves all.
 * What this has loaded before it gives up would have been loaded first anyway. */
static bool replay_all(const WsWalk *walk, WsLinkMap *map, WsMapEntry *entry)
{
    GArray *answers = entry->object->answers;
    if (!walk->is_pure || !answers || answers->len != entry->object->binary->needed->len ||
        entry->depth == WS_MAX_DEPENDENCY_DEPTH)
        return false;
    WS_EACH_IN_ARRAY (const WsDependency, known, answers)
        if (!replay(walk, map, entry, known))
            return false;
    entry->dependencies = g_array_ref(answers);
    return true;
}

static bool follow_all(WsWalk *walk, WsLinkMap *map, WsMapEntry *entry, GError **error)
{
    if (replay_all(walk, map, entry))
        return ws_walk_count(walk, map, 1 + entry->dependencies->len / SHARED_PER_STEP, error);
    const WsBinary *binary = entry->object->binary;
    entry->dependencies = ws_array_new(sizeof(WsDependency), clear_dependency);
    for (guint is_optional = 0; is_optional < 2; is_optional++)
        WS_EACH (char, name, is_optional ? binary->optional : binary->needed)
            if (!follow(walk, map, entry, (WsDependency){name, false, is_optional}, error))
                return false;
    return true;
}

/* Loads what the entries from `first` on need, breadth first. */
static bool load_needed(WsWalk *walk, WsLinkMap *map, guint first, GError **error)
{
    for (guint i = first; i < map->entries->len; i++)
        if (!follow_all(walk, map, map->entries->pdata[i], error))
            return false;
    for (guint i = first; i < map->entries->len; i++)
        ((WsMapEntry *)map->entries->pdata[i])->scope_length = map->scope->len;
    return true;
}

bool ws_link_map_lacks_library(const WsLinkMap *map, guint first)
{
    for (guint i = first; i < map->entries->len; i++) {
        const WsMapEntry *entry = map->entries->pdata[i];
        WS_EACH_IN_ARRAY (const WsDependency, dependency, entry->dependencies)
            if (dependency->kind == WS_DEPENDENCY_MISSING)
                return true;
    }
    return false;
}

static gboolean is_unloaded(void *name, void *object, void *map)
{
    (void)name;
    return !ws_link_map_entry(map, object);
}

/* A dlopen() that fails leaves nothing behind. */
static void unload(WsLinkMap *map, guint first, guint scope_length)
{
    for (guint i = first; i < map->entries->len; i++)
        g_hash_table_remove(map->by_file, identify(((WsMapEntry *)map->entries->pdata[i])->object));
    g_ptr_array_set_size(map->entries, (gint)first);
    g_ptr_array_set_size(map->scope, (gint)scope_length);
    g_hash_table_foreach_remove(map->by_name, is_unloaded, map);
}

static bool open_library(WsWalk *walk, WsLinkMap *map, WsMapEntry *caller, WsDependency asked,
                         GError **error)
{
    guint first = map->entries->len;
    guint scope_length = map->scope->len;
    if (!follow(walk, map, caller, asked, error) || !load_needed(walk, map, first, error))
        return false;
    if (asked.is_optional && ws_link_map_lacks_library(map, first)) {
        unload(map, first, scope_length);
        g_array_index(caller->dependencies, WsDependency, caller->dependencies->len - 1).kind =
            WS_DEPENDENCY_ABSENT;
    }
    return true;
}

static bool open_libraries(WsWalk *walk, WsLinkMap *map, WsMapEntry *caller, GError **error)
{
    const GPtrArray *parts = ws_object_parts(caller->object);
    WS_EACH (char, name, parts)
        if (!open_library(walk, map, caller, (WsDependency){name, true, false}, error))
            return false;
    WS_EACH (char, name, caller->object->binary->library_names)
        if (walk->follows_names &&
            !open_library(walk, map, caller, (WsDependency){name, true, true}, error))
            return false;
    return true;
}

static bool load(WsWalk *walk, WsLinkMap *map, WsObject *object, GError **error)
{
    guint first = map->entries->len;
    add_entry(map, object, NULL, false);
    if (!load_needed(walk, map, first, error))
        return false;
    for (guint i = first; i < map->entries->len; i++)
        if (!open_libraries(walk, map, map->entries->pdata[i], error))
            return false;
    return true;
}

static bool are_alike(const GArray *these, const GArray *those)
{
    if (!those || these->len != those->len)
        return false;
    WS_EACH_IN_ARRAY (const WsDependency, one, these) {
        const WsDependency *other = &g_array_index(those, WsDependency, one_index);
        if (one->kind != other->kind || one->target != other->target ||
            one->kind == WS_DEPENDENCY_MISSING ||
            (one->kind != WS_DEPENDENCY_FOUND && g_strcmp0(one->how, other->how) != 0))
            return false;
    }
    return true;
}

/* Answers that had to be sought again can be shared too, and then count for little. */
static void share_answers(WsWalk *walk, WsMapEntry *entry)
{
    WsObject *object = entry->object;
    if (entry->dependencies == object->answers)
        return;
    if (are_alike(entry->dependencies, object->answers)) {
        g_array_unref(entry->dependencies);
        entry->dependencies = g_array_ref(object->answers);
        walk->steps -= object->answers->len - object->answers->len / SHARED_PER_STEP;
    } else {
        g_clear_pointer(&object->answers, g_array_unref);
        object->answers = g_array_ref(entry->dependencies);
    }
}

WsLinkMap *ws_link_map_new(WsWalk *walk, WsObject *entry_point, GError **error)
{
    g_autoptr(WsLinkMap) map = g_new(WsLinkMap, 1);
    *map = (WsLinkMap){
        .entry_point = entry_point,
        .libc = walk->libc,
        .entries = g_ptr_array_new_with_free_func(free_entry),
        .scope = g_ptr_array_new(),
        .by_name = g_hash_table_new(ws_hash_text, g_str_equal),
        .by_file = g_hash_table_new(ws_hash_text, g_str_equal),
        .from_system = g_hash_table_new(ws_hash_text, g_str_equal),
        .from_requirement = g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, g_free),
    };
    /* A program has a process of its own. */
    if (!ws_object_is_program(entry_point))
        WS_EACH (WsObject, object, walk->preloaded)
            if (!load(walk, map, object, error))
                return NULL;
    if (!load(walk, map, entry_point, error))
        return NULL;
    WS_EACH (WsMapEntry, entry, map->entries)
        share_answers(walk, entry);
    return g_steal_pointer(&map);
}

void ws_link_map_free(WsLinkMap *map)
{
    if (!map)
        return;
    g_ptr_array_unref(map->entries);
    g_ptr_array_unref(map->scope);
    g_hash_table_unref(map->by_name);
    g_hash_table_unref(map->by_file);
    g_hash_table_unref(map->from_system);
    g_hash_table_unref(map->from_requirement);
    g_free(map);
}

bool ws_link_map_reuse(const WsLinkMap *map, WsDependency *dependency)
{
    WsObject *loaded = g_hash_table_lookup(map->by_name, dependency->name);
    if (loaded)
        ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, loaded, "already loaded");
    return loaded != NULL;
}

const char *ws_link_map_provider(const WsLinkMap *map, const char *name)
{
    return g_hash_table_lookup(map->from_requirement, name);
}

const WsMapEntry *ws_link_map_entry(const WsLinkMap *map, const WsObject *object)
{
    return map ? g_hash_table_lookup(map->by_file, identify(object)) : NULL;
}

const WsObject *ws_link_map_bind(const WsLinkMap *map, const WsMapEntry *dependent,
                                 const WsSymbol *import)
{
    /* A dropped library takes its version needs along, and musl heeds none. */
    const WsDependency *home = ws_map_entry_find(dependent, import->file);
    bool has_version = map->libc != WS_LIBC_MUSL && home && home->kind != WS_DEPENDENCY_DROPPED;
    for (guint i = 0; i < dependent->scope_length; i++) {
        const WsObject *object = map->scope->pdata[i];
        /* A program is no provider of a variable that it copies. */
        if (object != dependent->object &&
            ws_binary_provides(object->binary, import->name, has_version ? import->version : NULL))
            return object;
    }
    return NULL;
}

const WsDependency *ws_map_entry_find(const WsMapEntry *entry, const char *name)
{
    if (entry && name)
        WS_EACH_IN_ARRAY (const WsDependency, dependency, entry->dependencies)
            if (g_str_equal(dependency->name, name))
                return dependency;
    return NULL;
}

char *ws_map_entry_chain(const WsMapEntry *entry)
{
    GString *chain = g_string_new(ws_object_label(entry->object));
    for (const WsMapEntry *above = entry->parent; above; above = above->parent)
        g_string_prepend(g_string_prepend(chain, " -> "), ws_object_label(above->object));
    return g_string_free(chain, false);
}
