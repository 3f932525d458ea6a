/* Where each dependency of the input comes from: from where ld.so takes it on this machine, unless
 * it is somebody else's to provide. Only where ld.so would fail is there a choice, and then the
 * symbols decide. */
#include "change/repair/steps.h"

#include "platform/policy.h"

/* One dependency, while it is resolved. */
typedef struct {
    WsRepair *repair;
    WsProcess *process;
    WsLinkMap *map;
    const WsMapEntry *dependent;
    WsDependency *dependency;
} Question;

WsObject *ws_recall(GHashTable *table, const WsObject *dependent, const WsDependency *dependency)
{
    g_autofree char *key = g_strdup_printf("%p %s", (const void *)dependent, dependency->name);
    return g_hash_table_lookup(table, key);
}

static void remember(GHashTable *table, const Question *q)
{
    const WsObject *dependent = q->dependent->object;
    if (!ws_recall(table, dependent, q->dependency))
        g_hash_table_insert(table, g_strdup_printf("%p %s", (void *)dependent, q->dependency->name),
                            q->dependency->target);
}

/* Where the loader of a machine finds it, leaving the question as it is. */
static WsObject *look(const Question *q, const WsMachine *machine)
{
    WsDependency probe = {q->dependency->name, q->dependency->is_dlopen};
    ws_search(machine, q->map, q->dependent, &probe, NULL);
    return probe.target;
}

static bool provides(const WsObject *library, const WsSymbol *import)
{
    return library && !import->is_weak &&
           ws_binary_provides(library->binary, import->name, import->version);
}

/* Has `other` all that the dependent takes from the file that was found, if there is one? */
static bool is_as_good(const Question *q, const WsObject *other)
{
    const WsObject *dependent = q->dependent->object;
    WS_EACH_IN_ARRAY (const WsSymbol, import, dependent->binary->imports)
        if (provides(q->dependency->target, import) && !provides(other, import))
            return false;
    return other != dependent && !ws_find_lacking_version(dependent, q->dependency->name, other);
}

static bool search_alone(WsLinkMap *map, const WsMapEntry *dependent, WsDependency *dependency,
                         void *machine, GError **error)
{
    if (!ws_link_map_reuse(map, dependency) &&
        !ws_search(machine, map, dependent, dependency, error))
        return false;
    if (!dependency->target) /* nobody asks where it was sought */
        dependency->kind = WS_DEPENDENCY_ABSENT;
    return true;
}

const WsLinkMap *ws_unaided_map(WsProcess *process, WsObject *entry_point)
{
    WsWalk walk = {search_alone, &process->repair->machine, process->repair->in.platform.libc};
    if (!process->unaided)
        process->unaided = ws_link_map_new(&walk, entry_point, NULL);
    return process->unaided;
}

/* Does the input fail with the file that was found, for a symbol that this member has? */
static bool is_needed_instead(const Question *q, const WsObject *member)
{
    if (!is_as_good(q, member))
        return false;
    WS_EACH_IN_ARRAY (const WsSymbol, import, q->dependent->object->binary->imports) {
        if (!provides(member, import) || provides(q->dependency->target, import))
            continue;
        const WsLinkMap *unaided = ws_unaided_map(q->process, q->map->entry_point);
        const WsMapEntry *entry = ws_link_map_entry(unaided, q->dependent->object);
        if (!entry || !ws_link_map_bind(unaided, entry, import))
            return true;
    }
    return false;
}

static void refuse_to_choose(const Question *q, WsObject *one, const WsObject *other,
                             const char *remedy)
{
    g_autofree char *how = g_strdup_printf("%s and %s differ; %s", ws_object_label(one),
                                           ws_object_label(other), remedy);
    ws_dependency_set(q->dependency, WS_DEPENDENCY_MISSING, one, how);
}

static guint rank(const Question *q, const WsObject *candidate)
{
    guint symbols = 0;
    WS_EACH_IN_ARRAY (const WsSymbol, import, q->dependent->object->binary->imports)
        symbols += provides(candidate, import);
    return 1 + 4 * symbols + 2U * (candidate->wheel == q->repair->in.wheel) +
           g_str_equal(ws_path_base(candidate->path), ws_path_base(q->dependency->name));
}

typedef bool Fits(const Question *q, const WsObject *candidate);

/* Takes the namesake that has most of the dependent's symbols. Says whether any fits. */
static bool choose(const Question *q, Fits *fits)
{
    g_autoptr(GPtrArray) namesakes = ws_list_namesakes(q->repair, q->dependency);
    WsObject *best = NULL;
    const WsObject *equal = NULL;
    guint best_rank = 0;
    q->map->steps += namesakes->len;
    WS_EACH (WsObject, candidate, namesakes) {
        guint own = fits(q, candidate) ? rank(q, candidate) : 0;
        if (own > best_rank) {
            best = candidate;
            best_rank = own;
            equal = NULL;
        } else if (best && own == best_rank && !ws_is_same_build(q->repair, best, candidate)) {
            equal = candidate;
        }
    }
    if (equal)
        refuse_to_choose(q, best, equal, "point to one with --rpath, or --remove the other");
    else if (best)
        ws_dependency_set(q->dependency, WS_DEPENDENCY_FOUND, best, "by its symbols");
    return best != NULL;
}

/* To give another wheel is an order to take from it what this wheel does not have itself. */
static bool beats_machine_file(const Question *q, const WsObject *candidate)
{
    return ws_is_foreign(q->repair, candidate) ? is_as_good(q, candidate)
                                               : is_needed_instead(q, candidate);
}

static bool is_offered(const Question *q, const WsObject *candidate)
{
    return ws_is_from_donor(q->repair, candidate);
}

static WsDependencyKind classify(const Question *q)
{
    const WsRepair *repair = q->repair;
    const char *name = q->dependency->name;
    const GPtrArray *patterns = repair->in.rules->exclude;
    WsDependencyKind kind =
        ws_loader_classify(&(WsLoader){repair->tree, patterns}, name, repair->in.platform.level);
    bool is_excluded = ws_use_patterns(repair, patterns, name, q->dependency->target);
    if (is_excluded && kind == WS_DEPENDENCY_MISSING)
        ws_strings_add_once(repair->excluded, name);
    return is_excluded && kind != WS_DEPENDENCY_SYSTEM ? WS_DEPENDENCY_EXCLUDED : kind;
}

/* A version that the policy knows is for the tag to answer for. */
static bool would_be_missed(const Question *q, const WsMapEntry *importer,
                            const WsObject *system_file)
{
    WS_EACH_IN_ARRAY (const WsSymbol, import, importer->object->binary->imports)
        if (ws_binary_provides(q->dependency->target->binary, import->name, import->version) &&
            !ws_binary_provides(system_file->binary, import->name, import->version) &&
            !(import->version &&
              ws_policy_version_level(q->repair->in.platform.arch, import->version)))
            return true;
    return false;
}

/* The policy allows a library for the sake of the system's build, and not of any that has its name.
 * One that the rest of the process shares is still left to the system if that will do. */
static bool is_private_build(const Question *q)
{
    const WsRepair *repair = q->repair;
    const WsObject *file = q->dependency->target;
    const char *name = q->dependency->name;
    if (!file || ws_library_is_c_runtime(name) || ws_library_must_match_host(name) ||
        ws_object_match(repair->in.rules->exclude, file) ||
        ws_is_system_folder(repair, file->origin))
        return false;
    const WsObject *system_file = ws_find_in_system(repair, name);
    if (!system_file || ws_is_same_build(repair, file, system_file))
        return false;
    if (ws_library_is_self_contained(name) || would_be_missed(q, q->dependent, system_file))
        return true;
    const WsLinkMap *unaided = ws_unaided_map(q->process, q->map->entry_point);
    if (unaided)
        WS_EACH (const WsMapEntry, importer, unaided->entries)
            if (would_be_missed(q, importer, system_file))
                return true;
    return false;
}

/* What dlopen() finds among the system's libraries, or a GPU vendor's, is an optional feature of
 * the user's machine. What it finds anywhere else belongs to the build. */
static bool is_plug_in(const Question *q)
{
    const WsDependency *dependency = q->dependency;
    return !strchr(dependency->name, '/') && !ws_library_is_gpu_vendor(dependency->name) &&
           !ws_library_is_python(dependency->name) &&
           !ws_supply_provider(q->repair->tree->supply, dependency->name, true) &&
           !ws_is_system_folder(q->repair, dependency->target->origin);
}

/* The dependency holds the machine's file, or none. Says whether that is the last word. */
static bool leave_outside(const Question *q)
{
    WsDependency *dependency = q->dependency;
    WsDependencyKind kind = classify(q);
    bool is_ours =
        kind == WS_DEPENDENCY_MISSING || (kind == WS_DEPENDENCY_SYSTEM && is_private_build(q));
    if (dependency->is_optional && dependency->is_dlopen) {
        if (is_ours && choose(q, is_offered))
            return true;
        if (!is_ours || !dependency->target || !is_plug_in(q))
            dependency->kind = WS_DEPENDENCY_ABSENT;
        return true;
    }
    if (kind == WS_DEPENDENCY_SYSTEM && dependency->target && choose(q, is_needed_instead))
        return true;
    if (!is_ours)
        dependency->kind = kind;
    return !is_ours || dependency->is_optional;
}

/* The linker went along the RUNPATH of the files above, though the loader does not. */
static bool search_further(const Question *q, GError **error)
{
    WsDependency *dependency = q->dependency;
    WsObject *known = ws_recall(q->repair->found, q->dependent->object, dependency);
    known = known ? known : ws_recall(q->repair->guessed, q->dependent->object, dependency);
    if (known)
        ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, known, "as for another module");
    for (const WsMapEntry *above = q->dependent->parent;
         above && !dependency->target && !strchr(dependency->name, '/'); above = above->parent)
        if (!ws_search_path_of(&q->repair->machine, q->map, above->object, dependency, error))
            return false;
    return true;
}

/* Says whether a member, a requirement or the interpreter takes the place of the machine's file. */
static bool find_substitute(const Question *q)
{
    const WsSupply *supply = q->repair->tree->supply;
    WsDependency *dependency = q->dependency;
    /* An optional requirement is reason to doubt a fault, but not to leave a library out. */
    const WsProvider *provider = ws_supply_provider(supply, dependency->name, false);
    bool is_python = ws_library_is_python(dependency->name);
    Fits *fits = dependency->target && !provider && !is_python ? beats_machine_file : is_as_good;
    if ((dependency->target && dependency->target->wheel) || choose(q, fits))
        return true;
    if (provider)
        ws_dependency_set(dependency, WS_DEPENDENCY_PROVIDED, dependency->target,
                          provider->project);
    /* A library takes these symbols from the interpreter that loads it. A program has none to take
     * them from, and a copy would not match the installed Python. */
    else if (is_python && ws_object_is_program(q->map->entry_point))
        ws_dependency_set(dependency, WS_DEPENDENCY_MISSING, NULL, NULL);
    else if (is_python)
        ws_dependency_set(dependency, WS_DEPENDENCY_DROPPED, NULL, NULL);
    return provider || is_python;
}

/* Its wheel was published without what it lacks, as NVSHMEM is without MPI, so that is for those
 * who use the plug-in to install. */
static bool is_published_plug_in(const Question *q)
{
    const WsObject *object = q->dependent->object;
    return (q->dependent->is_opened || !q->dependent->parent) && !q->dependency->is_dlopen &&
           (ws_is_from_donor(q->repair, object) ||
            ws_sbom_is_from_wheel(q->repair->sbom, object->member_name));
}

/* Whoever is to provide a library that the loader does not find in the wheel. */
static bool settle(const Question *q, GError **error)
{
    WsRepair *repair = q->repair;
    WsDependency *dependency = q->dependency;
    const WsObject *found_by_loader = dependency->target;
    if (leave_outside(q)) {
        if (dependency->kind == WS_DEPENDENCY_FOUND && dependency->target == found_by_loader)
            remember(repair->found, q);
        return true;
    }
    repair->gaps += !found_by_loader;
    if (!found_by_loader && !search_further(q, error))
        return false;
    /* A file that only the further search has found may be somebody else's too. */
    bool has_substitute = find_substitute(q);
    if (!has_substitute && is_published_plug_in(q)) {
        dependency->kind = WS_DEPENDENCY_EXCLUDED;
        ws_strings_add_once(repair->excluded, dependency->name);
    } else if (!has_substitute && !found_by_loader && dependency->target) {
        leave_outside(q);
    }
    if (dependency->kind == WS_DEPENDENCY_FOUND)
        remember(dependency->target == found_by_loader ? repair->found : repair->guessed, q);
    return true;
}

/* The parts of one release of cuDNN or nvrtc lie together, and must not be mixed with another's. A
 * library that asks where it lies opens what lies there. */
static bool search_machine(const Question *q, GError **error)
{
    const WsMachine *machine = &q->repair->machine;
    const WsObject *caller = q->dependent->object;
    WsDependency *dependency = q->dependency;
    g_autofree char *beside = caller->wheel ? NULL : ws_path_parent(caller->path);
    g_autofree char *family = ws_library_family(dependency->name);
    bool is_part =
        !dependency->is_optional &&
        (dependency->is_dlopen || (family && ws_glob_matches(family, ws_object_soname(caller))));
    if (beside && is_part && !ws_search_folder(machine, beside, NULL, dependency, error))
        return false;
    if (!dependency->target && !ws_search(machine, q->map, q->dependent, dependency, error))
        return false;
    return dependency->target || !beside || !dependency->is_dlopen ||
           !ws_binary_imports(caller->binary, "dladdr") ||
           ws_search_folder(machine, caller->origin, NULL, dependency, error);
}

/* The user's loader would take `member`, and this machine's takes another file first. */
static void weigh_shadowed(const Question *q, WsObject *member)
{
    WsDependency *dependency = q->dependency;
    WsObject *file = dependency->target;
    if (classify(q) != WS_DEPENDENCY_MISSING || ws_is_foreign(q->repair, member) ||
        ws_is_foreign(q->repair, q->dependent->object) || is_needed_instead(q, member))
        ws_dependency_set(dependency, WS_DEPENDENCY_FOUND, member, "by its search path");
    else if (g_strcmp0(dependency->how, WS_BY_LIBRARY_PATH) == 0 &&
             !ws_is_same_build(q->repair, file, member))
        refuse_to_choose(q, member, file,
                         "LD_LIBRARY_PATH makes the loader prefer the second; unset it to keep the "
                         "wheel's copy, or choose with --replace");
}

bool ws_resolve_input(WsLinkMap *map, const WsMapEntry *dependent, WsDependency *dependency,
                      void *data, GError **error)
{
    WsRepair *repair = ((WsProcess *)data)->repair;
    Question q = {repair, data, map, dependent, dependency};
    bool is_loaded = ws_link_map_reuse(map, dependency);
    WsObject *member = is_loaded ? NULL : look(&q, &(WsMachine){repair->tree});
    if (!is_loaded && !member) {
        if (!search_machine(&q, error))
            return false;
        if (!ws_is_from_companion(repair, dependent->object))
            return settle(&q, error);
        /* What a companion lacks is its own business. */
        bool is_from_system = classify(&q) == WS_DEPENDENCY_SYSTEM;
        dependency->kind = is_from_system ? WS_DEPENDENCY_SYSTEM : WS_DEPENDENCY_EXCLUDED;
        return true;
    }
    /* --library-path says where else to look, and ld.so knows nothing of it. */
    if (member && !ws_search(&repair->real, map, dependent, dependency, error))
        return false;
    if (member && dependency->target != member)
        weigh_shadowed(&q, member);
    else if (repair->in.rules->exclude->len > 0)
        classify(&q); /* an --exclude that names it has matched */
    if (dependency->kind == WS_DEPENDENCY_FOUND)
        remember(repair->found, &q);
    return true;
}

static bool is_in_process(const Question *q, const WsObject *candidate)
{
    return ws_link_map_entry(q->process->before, candidate) && is_as_good(q, candidate);
}

static bool is_in_use(const Question *q, const WsObject *candidate)
{
    return (g_hash_table_contains(q->repair->in_use, candidate->path) ||
            ws_library_is_hashed(candidate->path)) &&
           is_as_good(q, candidate);
}

static bool take_if_as_good(const Question *q, WsObject *copy)
{
    bool fits = copy && is_as_good(q, copy);
    if (fits)
        ws_dependency_set(q->dependency, WS_DEPENDENCY_FOUND, copy, NULL);
    return fits;
}

static bool reuse_if_as_good(const Question *q, const WsLinkMap *map)
{
    WsDependency probe = {q->dependency->name};
    return map && ws_link_map_reuse(map, &probe) && take_if_as_good(q, probe.target);
}

/* A process keeps one copy of each library, so the one that is there beats the machine's. */
bool ws_resolve_new(WsLinkMap *map, const WsMapEntry *dependent, WsDependency *dependency,
                    void *data, GError **error)
{
    WsProcess *process = data;
    WsRepair *repair = process->repair;
    Question q = {repair, process, map, dependent, dependency};
    /* The file that it was built with is the measure for a member, and hides none. */
    WsObject *member = look(&q, &(WsMachine){repair->tree});
    WsMapEntry alone = {dependent->object};
    if (!search_machine(member ? &(Question){repair, process, map, &alone, dependency} : &q, error))
        return false;
    if (reuse_if_as_good(&q, map) || reuse_if_as_good(&q, process->before) ||
        choose(&q, is_in_process) || take_if_as_good(&q, member))
        return true;
    return (!dependency->is_optional && classify(&q) == WS_DEPENDENCY_MISSING &&
            choose(&q, is_in_use)) ||
           settle(&q, error);
}

/* A member that can load alone must go on loading what it does. */
static bool has_same_dependencies(const Question *q, WsObject *member)
{
    const GPtrArray *needed = q->dependency->target->binary->needed;
    if (member->binary->needed->len != needed->len)
        return false;
    WS_EACH (const char, name, member->binary->needed)
        if (!g_str_equal(name, needed->pdata[name_index]) && !ws_library_is_hashed(name))
            return false;
    const WsMapEntry *file = ws_link_map_entry(q->process->before, q->dependency->target);
    if (!file)
        return true;
    WS_EACH_IN_ARRAY (WsDependency, theirs, file->dependencies) {
        Question own = {q->repair, q->process, q->map, &(WsMapEntry){member}, theirs};
        const WsObject *found =
            ws_dependency_found(theirs) ? look(&own, &q->repair->machine) : NULL;
        if (found && !ws_is_same_build(q->repair, found, theirs->target))
            return false;
    }
    return true;
}

/* Two copies that the input loads stay two, unless one was bundled to take the other's place. */
static bool can_stand_in(const Question *q, WsObject *member)
{
    return member && member->wheel == q->repair->in.wheel &&
           !g_hash_table_contains(q->process->originals, member) &&
           ws_is_same_build(q->repair, member, q->dependency->target) &&
           (ws_library_is_hashed(member->path) ||
            (!ws_link_map_entry(q->process->before, member) && has_same_dependencies(q, member)));
}

WsObject *ws_find_stand_in(WsProcess *process, WsLinkMap *map, const WsMapEntry *dependent,
                           const WsDependency *dependency)
{
    Question q = {process->repair, process, map, dependent, (WsDependency *)dependency};
    WsObject *file = dependency->target;
    WsObject *member =
        !ws_is_source(process->repair, file) ? file : g_hash_table_lookup(process->stand_ins, file);
    if (member)
        return member;
    /* First the one that the dependent's own path leads to. */
    member = look(&q, &(WsMachine){process->repair->tree});
    member = can_stand_in(&q, member) ? member : NULL;
    if (member && !dependency->is_optional)
        g_hash_table_add(process->repair->in_use, member->path);
    g_autoptr(GPtrArray) namesakes = ws_list_namesakes(process->repair, dependency);
    WS_EACH (WsObject, other, namesakes)
        if (!member && ws_is_in_site(other->member_name) && can_stand_in(&q, other))
            member = other;
    if (member && !ws_link_map_entry(process->before, member))
        g_hash_table_insert(process->originals, member, file);
    g_hash_table_insert(process->stand_ins, file, member ? member : file);
    return member ? member : file;
}
