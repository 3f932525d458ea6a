/* The link maps of every entry point, as they are and as the user wants them; and from those the
 * libraries and programs that the wheel is to have, each with one answer for each dependency. */
#include "change/repair/steps.h"

static WsProcess *add_process(WsRepair *repair)
{
    WsProcess *process = g_new(WsProcess, 1);
    *process = (WsProcess){repair, .stand_ins = g_hash_table_new(NULL, NULL),
                           .originals = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(repair->processes, process);
    return process;
}

/* `reached` maps each file that is needed to itself, and to NULL one that only stands in or is
 * opened. One of those is an entry point only if it can load alone. */
static bool trace(WsRepair *repair, WsWalk *walk, WsObject *entry_point, GHashTable *reached,
                  GError **error)
{
    guint gaps = repair->gaps;
    WsProcess *process = walk->data = add_process(repair);
    WsLinkMap *map = process->before = ws_link_map_new(walk, entry_point, error);
    if (!map)
        return false;
    if (repair->gaps > gaps && !ws_object_is_entry_point(entry_point) &&
        g_hash_table_contains(reached, entry_point)) {
        g_ptr_array_remove(repair->processes, process);
        return true;
    }
    WS_EACH (const WsMapEntry, entry, map->entries)
        if (entry->parent || ws_object_is_entry_point(entry->object))
            g_hash_table_add(repair->in_use, entry->object->path);
    WS_EACH_DEPENDENCY (dependent, dependency, map) {
        if (dependency->kind != WS_DEPENDENCY_FOUND)
            continue;
        WsObject *file = ws_find_stand_in(process, map, dependent, dependency);
        bool is_needed = file == dependency->target
                             ? !dependency->is_optional
                             : g_hash_table_contains(repair->in_use, file->path);
        g_hash_table_insert(reached, file, is_needed ? file : g_hash_table_lookup(reached, file));
    }
    return true;
}

/* A library that no entry point loads is an entry point too, since Python may open it. */
static bool trace_input(WsRepair *repair, const GPtrArray *preloaded, GError **error)
{
    WsWalk walk = {ws_resolve_input, NULL, repair->in.platform.libc, preloaded, true};
    g_autoptr(GPtrArray) objects = ws_tree_list_top_down(repair->tree, true);
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_ptr_array_set_size(repair->processes, 0);
    g_hash_table_remove_all(repair->in_use);
    WS_EACH (WsObject, object, objects)
        if ((ws_object_is_entry_point(object) || !g_hash_table_lookup(reached, object)) &&
            !trace(repair, &walk, object, reached, error))
            return false;
    return true;
}

const WsMapEntry *ws_entry_before(const WsProcess *process, const WsObject *object)
{
    const WsObject *original = g_hash_table_lookup(process->originals, object);
    return ws_link_map_entry(process->before, original ? original : object);
}

/* A copy that was bundled before needs its dependencies under their hashed names. */
static const WsDependency *find_as_before(const WsRepair *repair, const WsMapEntry *old,
                                          const WsDependency *dependency)
{
    const WsDependency *same = ws_map_entry_find(old, dependency->name);
    if (same || !old)
        return same;
    WS_EACH_IN_ARRAY (const WsDependency, other, old->dependencies) {
        g_autoptr(GPtrArray) namesakes = ws_list_namesakes(repair, other);
        WS_EACH (const WsObject, member, namesakes)
            if (g_str_equal(ws_path_base(member->path), dependency->name))
                return other;
    }
    return NULL;
}

/* Each dependency leads where it led in the input, unless an override says otherwise. */
static bool resolve_wanted(WsLinkMap *map, const WsMapEntry *dependent, WsDependency *dependency,
                           void *data, GError **error)
{
    WsProcess *process = data;
    WsRepair *repair = process->repair;
    WsResolveFunc *resolve = dependent->object->wheel ? ws_resolve_input : ws_resolve_new;
    const WsDependency *old =
        find_as_before(repair, ws_entry_before(process, dependent->object), dependency);
    if (old) {
        ws_dependency_set(dependency, old->kind, old->target, old->how);
        ws_strings_add_all(dependency->tried, old->tried);
    } else if (!resolve(map, dependent, dependency, process, error)) {
        return false;
    }
    if (ws_is_from_companion(repair, dependent->object)) {
        WsObject *heir = ws_successor(repair, ws_dependency_found(dependency));
        if (heir && ws_is_from_companion(repair, heir))
            dependency->target = heir;
        return true;
    }

    /* What one process opens and another links is one library, which is bundled. */
    if (dependency->kind == WS_DEPENDENCY_ABSENT && dependency->target &&
        !strchr(dependency->name, '/') &&
        g_hash_table_contains(repair->in_use, dependency->target->path))
        dependency->kind = WS_DEPENDENCY_FOUND;
    if (dependency->kind == WS_DEPENDENCY_FOUND)
        dependency->target = ws_find_stand_in(process, map, dependent, dependency);
    WsObject *target = dependency->target;
    ws_override(repair, dependent->object, dependency);

    /* The copy that --dedupe keeps takes over from the one that was loaded. */
    const WsObject *kept = dependency->target;
    if (kept != target && target && kept->wheel == repair->in.wheel &&
        ws_is_same_build(repair, kept, target) && !ws_link_map_entry(process->before, kept) &&
        !g_hash_table_contains(process->originals, kept)) {
        WsObject *first = g_hash_table_lookup(process->originals, target);
        g_hash_table_insert(process->originals, (void *)kept, first ? first : target);
    }
    return true;
}

bool ws_is_as_found(const WsRepair *repair, const WsPlanned *planned,
                    const WsDependency *dependency)
{
    return dependency->target && dependency->target->wheel &&
           ws_recall(repair->found, planned->object, dependency) == dependency->target;
}

/* One process settles nothing for another that has two libraries to choose from. A library cannot
 * do without libpython if even one program loads it. */
static guint rank(const WsDependency *dependency)
{
    if (dependency->kind == WS_DEPENDENCY_MISSING)
        return dependency->target ? 4 : ws_library_is_python(dependency->name) ? 2 : 0;
    return dependency->kind == WS_DEPENDENCY_FOUND ? 3 : 1;
}

/* Where processes disagree, the first is followed and the verification tells what comes of it. */
static void merge_dependencies(const WsRepair *repair, WsPlanned *planned, const WsMapEntry *entry)
{
    WS_EACH_IN_ARRAY (WsDependency, dependency, entry->dependencies) {
        if (dependency_index == planned->dependencies->len)
            g_ptr_array_add(planned->dependencies, dependency);
        WsDependency **known = (WsDependency **)&planned->dependencies->pdata[dependency_index];
        if (rank(dependency) > rank(*known))
            *known = dependency;
        else if (ws_dependency_is_member(*known) && ws_dependency_is_member(dependency) &&
                 !ws_is_same_build(repair, dependency->target, (*known)->target))
            g_ptr_array_add(planned->disputed, *known);
    }
}

static WsPlanned *add_planned(const WsRepair *repair, const WsMapEntry *entry)
{
    WsPlanned *planned = ws_own(repair->blocks, g_new(WsPlanned, 1));
    *planned = (WsPlanned){entry->object,
                           entry,
                           .dependencies = ws_own(repair->lists, g_ptr_array_new()),
                           .disputed = ws_own(repair->lists, g_ptr_array_new()),
                           .plug_ins = ws_own(repair->lists, g_ptr_array_new()),
                           .is_bundled = ws_is_source(repair, entry->object),
                           .opened_as = ws_own(repair->lists, ws_strings_new()),
                           .more_names = ws_own(repair->lists, ws_strings_new())};
    g_hash_table_insert(repair->by_object, entry->object, planned);
    return planned;
}

static bool want(WsWalk *walk, WsProcess *process, WsObject *entry_point, GError **error)
{
    const WsRepair *repair = process->repair;
    walk->data = process;
    process->wanted = ws_link_map_new(walk, entry_point, error);
    if (!process->wanted)
        return false;
    g_ptr_array_add(repair->remaining, process);
    WS_EACH (const WsMapEntry, entry, process->wanted->entries) {
        if (ws_is_from_companion(repair, entry->object))
            continue;
        WsPlanned *planned = ws_planned(repair, entry->object);
        planned = planned ? planned : add_planned(repair, entry);
        planned->is_in_program |= ws_object_is_program(entry_point);
        merge_dependencies(repair, planned, entry);
    }
    return true;
}

/* Only a hash shows that a library was bundled for its dependents' sake. Any other may be opened
 * by name. */
static bool want_orphans(WsRepair *repair, WsWalk *tracer, WsWalk *walk, GError **error)
{
    g_autoptr(GPtrArray) objects = ws_tree_list_top_down(repair->tree, true);
    WS_EACH (WsObject, object, objects) {
        if (ws_planned(repair, object) || g_hash_table_contains(repair->successors, object) ||
            ws_library_is_hashed(object->path))
            continue;
        ws_plan_note(repair->plan, "keep", object->member_name,
                     "no binary depends on it any more; --drop it unless dlopen loads it");
        /* Nothing reaches an orphan any more, so trace() keeps its process, as the last. */
        g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
        if (!trace(repair, tracer, object, reached, error) ||
            !want(walk, repair->processes->pdata[repair->processes->len - 1], object, error))
            return false;
    }
    return true;
}

static bool is_spoken_for(const WsRepair *repair, const WsObject *sibling)
{
    const char *soname = ws_object_soname(sibling);
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(repair->tree, soname, false);
    WS_EACH (const WsProcess, process, repair->remaining)
        if (ws_link_map_entry(process->wanted, sibling))
            return true;
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (given->object != sibling && g_str_equal(ws_object_soname(given->object), soname))
            return true;
    const char *left_out = ws_object_match(repair->in.options->drop, sibling);
    left_out = left_out ? left_out : ws_object_match(repair->in.rules->exclude, sibling);
    if (left_out)
        g_hash_table_add(repair->used_options, (char *)left_out);
    WS_EACH (const WsObject, other, namesakes)
        if (!ws_is_from_donor(repair, other))
            return true;
    return left_out;
}

static bool want_family(WsRepair *repair, WsWalk *walk, const WsObject *part, GError **error)
{
    g_autofree char *family = ws_library_family(ws_object_soname(part));
    if (part->wheel || !family)
        return true;
    g_autoptr(GPtrArray) siblings = ws_family_siblings(repair, part, error);
    if (!siblings)
        return false;
    WS_EACH (WsObject, sibling, siblings)
        if (!is_spoken_for(repair, sibling) && !want(walk, add_process(repair), sibling, error))
            return false;
    return true;
}

static bool want_plug_ins(WsRepair *repair, WsWalk *walk, WsPlanned *caller, GError **error)
{
    g_autoptr(GPtrArray) plug_ins = ws_list_plug_ins(repair, caller->object);
    WS_EACH (WsObject, plug_in, plug_ins) {
        if (ws_is_from_donor(repair, plug_in) && !ws_planned(repair, plug_in) &&
            !is_spoken_for(repair, plug_in) && !want(walk, add_process(repair), plug_in, error))
            return false;
        WsPlanned *planned = ws_planned(repair, plug_in);
        if (plug_in == caller->object || (!planned && ws_is_from_donor(repair, plug_in)))
            continue;
        g_ptr_array_add(caller->plug_ins, plug_in);
        if (planned)
            ws_strings_add_once(planned->opened_as, ws_path_base(plug_in->path));
    }
    return true;
}

static bool want_all(WsRepair *repair, const GPtrArray *preloaded, GError **error)
{
    g_autoptr(GPtrArray) successors = g_ptr_array_new();
    WS_EACH (WsObject, object, preloaded)
        if (ws_successor(repair, object))
            g_ptr_array_add(successors, ws_successor(repair, object));
    WsWalk tracer = {ws_resolve_input, NULL, repair->in.platform.libc, preloaded, true};
    WsWalk walk = {resolve_wanted, NULL, repair->in.platform.libc, successors, true};

    WS_EACH (WsProcess, process, repair->processes) {
        WsObject *entry_point = ws_successor(repair, process->before->entry_point);
        if (entry_point && !ws_is_from_companion(repair, entry_point) &&
            !want(&walk, process, entry_point, error))
            return false;
    }
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (given->file_name && !ws_planned(repair, given->object) &&
            !want(&walk, add_process(repair), given->object, error))
            return false;
    if (!want_orphans(repair, &tracer, &walk, error))
        return false;
    WS_EACH (const WsProcess, process, repair->remaining) {
        WS_EACH (const WsMapEntry, entry, process->wanted->entries) {
            WsPlanned *planned = ws_planned(repair, entry->object);
            if (planned && planned->entry == entry &&
                (!want_family(repair, &walk, entry->object, error) ||
                 !want_plug_ins(repair, &walk, planned, error)))
                return false;
        }
    }
    return true;
}

static WsPlanned *enlist(const WsRepair *repair, GHashTable *listed, const WsObject *object)
{
    WsPlanned *planned = ws_planned(repair, object);
    if (planned && g_hash_table_add(listed, planned))
        g_ptr_array_add(repair->planned, planned);
    return planned;
}

static gboolean is_unlisted(void *object, void *planned, void *listed)
{
    (void)object;
    return !g_hash_table_contains(listed, planned);
}

/* Leaves out a source that only a companion, or an answer which was not followed, leads to. */
static void list_planned(const WsRepair *repair)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsObject, object, repair->tree->objects)
        enlist(repair, listed, object);
    WS_EACH (const WsProcess, process, repair->remaining)
        WS_EACH (const WsMapEntry, entry, process->wanted->entries)
            if (!entry->parent)
                enlist(repair, listed, entry->object);
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (given->file_name)
            enlist(repair, listed, given->object);
    WS_EACH (const WsPlanned, dependent, repair->planned) {
        WS_EACH (const WsDependency, dependency, dependent->dependencies) {
            WsPlanned *target = enlist(repair, listed, ws_dependency_found(dependency));
            if (target && dependency->is_dlopen)
                ws_strings_add_once(target->opened_as, ws_dependency_is_pattern(dependency)
                                                           ? ws_object_soname(target->object)
                                                           : ws_path_base(dependency->name));
            else if (target)
                target->is_linked = true;
        }
        WS_EACH (const WsObject, plug_in, dependent->plug_ins)
            enlist(repair, listed, plug_in);
    }
    g_hash_table_foreach_remove(repair->by_object, is_unlisted, listed);
}

static char *list_places(const WsRepair *repair, const WsDependency *dependency)
{
    g_autoptr(GPtrArray) places = ws_strings_new();
    WS_EACH (const char, place, dependency->tried) {
        bool is_usual = !repair->in.verbose && !repair->in.options->ldpaths &&
                        ws_strings_contain(repair->machine.system_folders, place);
        ws_strings_add_once(places, is_usual ? "the system's folders" : place);
    }
    return places->len ? ws_strings_join(places, ", ") : g_strdup("no folder");
}

static bool refuse_missing(const WsRepair *repair, const WsPlanned *dependent,
                           const WsDependency *dependency, GError **error)
{
    g_autofree char *chain = ws_map_entry_chain(dependent->entry);
    const char *verb = dependency->is_dlopen ? "opens" : "needs";
    if (dependency->target)
        return ws_refuse(error, &ws_rule_lib_conflict, "%s %s %s, and %s", chain, verb,
                         dependency->name, dependency->how);
    if (ws_library_is_python(dependency->name))
        return ws_refuse(error, &ws_rule_lib_not_found,
                         "the program %s needs %s, which many builds of Python lack; link it "
                         "statically, or --exclude it",
                         chain, dependency->name);
    g_autoptr(GPtrArray) others = ws_strings_new();
    WS_EACH (const WsPlanned, planned, repair->planned)
        WS_EACH (const WsDependency, other, planned->dependencies)
            if (other->kind == WS_DEPENDENCY_MISSING && !other->target &&
                !g_str_equal(other->name, dependency->name))
                g_ptr_array_add(others, g_strdup(other->name));
    ws_strings_remove_repeats(others);
    g_autofree char *tried = list_places(repair, dependency);
    g_autofree char *also = ws_strings_summarize(others, 6);
    return ws_refuse(
        error, &ws_rule_lib_not_found,
        "%s %s %s, which cannot be found (tried: %s)%s%s; add its folder to --library-path, pass "
        "its wheel with --with, or --exclude it if the user's system provides it",
        chain, verb, dependency->name, tried, others->len ? ", nor can " : "", also);
}

bool ws_graph_build(WsRepair *repair, GError **error)
{
    g_autoptr(GPtrArray) preloaded =
        ws_tree_list_preloaded(repair->tree, repair->in.rules->preload);
    if (!trace_input(repair, preloaded, error))
        return false;
    /* What ld.so misses in one process it may find in a later one, and that beats a guess. */
    g_hash_table_remove_all(repair->guessed);
    if ((repair->gaps > 0 && !trace_input(repair, preloaded, error)) ||
        !want_all(repair, preloaded, error))
        return false;
    list_planned(repair);
    WS_EACH (const WsPlanned, planned, repair->planned)
        WS_EACH (const WsDependency, dependency, planned->dependencies)
            if (dependency->kind == WS_DEPENDENCY_MISSING)
                return refuse_missing(repair, planned, dependency, error);
    return true;
}
