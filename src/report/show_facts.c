/* What `wheelseal show` tells of a wheel. */
#include "binary/gpu/code.h"
#include "binary/gpu/vendor.h"
#include "platform/library.h"
#include "report/facts.h"

static json_t *describe_gpu_targets(const GArray *targets)
{
    json_t *array = json_array();
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets)
        json_array_append_new(array, json_pack("{so so so}", "name", ws_json_text(target->name),
                                               "size", ws_json_count(target->bytes), "count",
                                               ws_json_count(target->count)));
    return array;
}

json_t *ws_fact_of_minimum_system(const WsBinary *binary)
{
    guint level = binary->minimum_system;
    return level ? json_sprintf("%u.%u", level / 100, level % 100) : NULL;
}

json_t *ws_fact_of_machines(WsBinary *binary)
{
    json_t *names = binary->os == WS_OS_LINUX ? NULL : json_array();
    WS_EACH_SLICE (slice, binary)
        json_array_append_new(names, json_string(slice->arch ? slice->arch->name : "other"));
    return names;
}

static json_t *describe_sections(const WsBinary *facts)
{
    json_t *sections = json_array();
    WS_EACH_IN_ARRAY (const WsSection, section, facts->sections)
        if (section->size > 0)
            json_array_append_new(
                sections, json_pack("{so so sb}", "name", ws_json_text(section->name), "size",
                                    ws_json_count(section->size), "executable", section->is_code));
    return sections;
}

static const char *const source_names[] = {
    [WS_DEPENDENCY_FOUND] = "companion",   [WS_DEPENDENCY_SYSTEM] = "system",
    [WS_DEPENDENCY_EXCLUDED] = "excluded", [WS_DEPENDENCY_PROVIDED] = "requirement",
    [WS_DEPENDENCY_HOST] = "driver",       [WS_DEPENDENCY_MISSING] = "missing",
    [WS_DEPENDENCY_DROPPED] = "missing",   [WS_DEPENDENCY_ABSENT] = "missing",
};

static json_t *describe_dependency(const WsTree *tree, const WsDependency *dependency)
{
    const WsObject *target = dependency->target;
    bool is_own = dependency->kind == WS_DEPENDENCY_FOUND && target->wheel == tree->wheel;
    char *how = g_strdup(dependency->how);
    if (dependency->kind == WS_DEPENDENCY_PROVIDED)
        g_strdelimit(how, "_", '-'); /* a project is spelled as on PyPI */
    json_t *tried =
        dependency->kind == WS_DEPENDENCY_MISSING ? ws_json_texts(dependency->tried) : NULL;
    return json_pack("{so sb so* ss so* so* so*}", "name", ws_json_text(dependency->name), "dlopen",
                     dependency->is_dlopen, "optional",
                     dependency->is_optional ? json_true() : NULL, "source",
                     is_own ? "wheel" : source_names[dependency->kind], WS_KEY(member),
                     ws_json_text(target ? ws_object_label(target) : NULL), WS_KEY(how),
                     ws_json_take_text(how), "tried", tried);
}

static void describe_loading(json_t *binary, const WsTree *tree, const WsMapEntry *entry)
{
    WS_EACH_IN_ARRAY (const WsDependency, dependency, entry->dependencies)
        json_array_append_new(ws_fact(binary, needs), describe_dependency(tree, dependency));
    if (!entry->parent || entry->parent->object->wheel != tree->wheel)
        return;
    json_object_set_new(binary, WS_KEY(loaded_by),
                        ws_json_text(entry->parent->object->member_name));
    WS_EACH_IN_ARRAY (const WsDependency, dependency, entry->parent->dependencies)
        if (dependency->target == entry->object && !ws_fact_or_null(binary, how))
            json_object_set_new(binary, WS_KEY(how), ws_json_text(dependency->how));
}

static json_t *describe_binary(const WsAudit *audit, const char *name, const WsBinary *facts)
{
    const WsWheel *wheel = audit->in.wheel;
    WsBinary *whole = ws_wheel_find(wheel, name)->binary;
    json_int_t span = (json_int_t)MIN(facts->mapped_span, G_MAXINT64);
    const char *kind = ws_binary_is_extension(facts, name) ? "extension"
                       : facts->kind == WS_BINARY_PROGRAM  ? "program"
                                                           : "library";
    json_t *binary = json_pack(
        "{so ss so* so* so* so* so* sI sI s[] so so}", "member", ws_json_text(name), "kind", kind,
        WS_KEY(machines), whole ? ws_fact_of_machines(whole) : NULL, WS_KEY(minimum_system),
        ws_fact_of_minimum_system(facts), WS_KEY(soname), ws_json_text(facts->soname),
        WS_KEY(rpath), ws_json_text(facts->rpath), WS_KEY(runpath), ws_json_text(facts->runpath),
        "mapped_span", span, "headroom", (json_int_t)WS_REACH_BYTES - span, WS_KEY(needs),
        WS_KEY(sections), describe_sections(facts), WS_KEY(gpu_targets),
        describe_gpu_targets(facts->gpu_targets));
    ws_add_cpu_needs(binary, audit->startup, name, facts);
    return binary;
}

static void add_link_map(json_t *binaries, GHashTable *described, const WsAudit *audit,
                         const WsLinkMap *map)
{
    const WsTree *tree = audit->tree;
    WS_EACH (const WsMapEntry, entry, map->entries) {
        const WsObject *object = entry->object;
        if (object->wheel != tree->wheel || !g_hash_table_add(described, object->member_name))
            continue;
        json_t *binary = describe_binary(audit, object->member_name, object->binary);
        describe_loading(binary, tree, entry);
        json_array_append_new(binaries, binary);
    }
}

/* In the order in which the loader meets them, starting from the extension modules. */
static json_t *describe_binaries(const WsAudit *audit)
{
    json_t *binaries = json_array();
    g_autoptr(GHashTable) described = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsLinkMap, map, audit->maps)
        if (map->entry_point->is_extension)
            add_link_map(binaries, described, audit, map);
    WS_EACH (const WsLinkMap, map, audit->maps)
        add_link_map(binaries, described, audit, map);
    WS_EACH_NATIVE (member, audit)
        if (g_hash_table_add(described, member->name))
            json_array_append_new(binaries, describe_binary(audit, member->name, member->binary));
    return binaries;
}

/* A binary is told of once, as its first slice has it, with what the others need besides. */
static void add_machine(json_t *binaries, const WsAudit *other)
{
    json_auto_t *by_member = json_object();
    WS_EACH_IN_JSON (binary, binaries)
        json_object_set(by_member, ws_fact_text(binary, member), binary);
    json_auto_t *more = describe_binaries(other);
    WS_EACH_IN_JSON (binary, more) {
        const json_t *first = json_object_get(by_member, ws_fact_text(binary, member));
        if (!first) {
            json_array_append(binaries, binary);
            continue;
        }
        json_auto_t *known = json_object();
        WS_EACH_IN_JSON (need, ws_fact(first, needs))
            json_object_set(known, ws_fact_text(need, name), ws_fact(need, source));
        WS_EACH_IN_JSON (need, ws_fact(binary, needs)) {
            if (json_equal(json_object_get(known, ws_fact_text(need, name)), ws_fact(need, source)))
                continue;
            json_object_set_new(need, WS_KEY(machine), json_string(other->platform.arch->name));
            json_array_append(ws_fact(first, needs), need);
        }
    }
}

typedef struct {
    const char *name;
    const char *libraries; /* a LIB pattern */
    const char *symbol;    /* part of a name that only it exports */
} Runtime;

/* Builds put prefixes and suffixes on the names, as in scipy_openblas_get_config64_. */
static const Runtime blases[] = {
    {"OpenBLAS", "lib*openblas*", "openblas_get_config"},
    {"MKL", "libmkl_*", "mkl_blas_dgemm"},
    {"BLIS", "libblis*", "bli_dgemm"},
    {"ArmPL", "libarmpl*", "armplversion"},
    {"NVPL", "libnvpl_blas*", "nvpl_blas_get_version"},
    {"FlexiBLAS", "libflexiblas*", "flexiblas_get_version"},
    {"Accelerate", "/System/*/Accelerate"},
    {"generic", "libblas", "cblas_dgemm"},
    {NULL},
};

static const Runtime openmps[] = {
    {"GNU", "libgomp"},     {"LLVM", "libomp"},          {"LLVM", "libomp140*"},
    {"Intel", "libiomp5*"}, {"Microsoft", "libvcomp1*"}, {NULL},
};

static const char *exported_blas(WsBinary *binary, const char *path G_GNUC_UNUSED)
{
    for (const Runtime *blas = blases; blas->name; blas++)
        WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->exports)
            if (blas->symbol && strstr(symbol->name, blas->symbol))
                return blas->name;
    return NULL;
}

static void add_runtime(json_t *found, const char *name, const char *key, const char *place)
{
    json_array_append_new(found, json_pack("{ss so}", "name", name, key, ws_json_text(place)));
}

static json_t *find_runtimes(const WsAudit *audit, const Runtime *runtimes,
                             const char *(*identify)(WsBinary *binary, const char *path))
{
    json_t *found = json_array();
    WS_EACH_NATIVE (member, audit) {
        const char *name = identify(member->binary, member->name);
        if (name)
            add_runtime(found, name, "member", member->name);
    }
    /* Those that come from outside the wheel can only be told by their names. */
    g_autoptr(GHashTable) seen = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsLinkMap, map, audit->maps)
        WS_EACH (const WsMapEntry, entry, map->entries)
            WS_EACH_IN_ARRAY (const WsDependency, dependency, entry->dependencies) {
                bool is_own = dependency->target && dependency->target->wheel == audit->in.wheel;
                if (is_own || !g_hash_table_add(seen, dependency->name))
                    continue;
                for (const Runtime *runtime = runtimes; runtime->name; runtime++)
                    if (ws_library_matches(runtime->libraries, dependency->name))
                        add_runtime(found, runtime->name, "needed", dependency->name);
            }
    return found;
}

static void add_linkage(json_t *found, WsVendor vendor, const WsMember *member)
{
    const WsBinary *binary = member->binary;
    g_autoptr(GPtrArray) evidence = ws_strings_new();
    WsLinkage linkage = ws_vendor_linkage(vendor, binary, evidence);
    g_autofree char *own_names = g_strconcat(ws_vendor_library(vendor), "*", NULL);
    if (linkage == WS_LINKAGE_NONE)
        return;
    bool is_itself = ws_library_matches(own_names, binary->soname ? binary->soname : member->name);
    json_array_append_new(found, json_pack("{ss so ss so}", "library", ws_vendor_name(vendor),
                                           "member", ws_json_text(member->name), "linkage",
                                           is_itself ? "itself" : ws_linkage_name(linkage),
                                           "evidence", ws_json_texts(evidence)));
}

static int rank_concern(const void *place)
{
    const char *linkage = ws_fact_text(*(const json_t *const *)place, linkage);
    if (g_str_equal(linkage, "static") || g_str_equal(linkage, "both"))
        return 0;
    return g_str_equal(linkage, "unknown") ? 1 : 2;
}

static int compare_concerns(const void *a, const void *b)
{
    return rank_concern(a) - rank_concern(b);
}

/* A static copy comes first, so that no cut list hides it. */
static json_t *describe_cuda_linkage(const WsAudit *audit)
{
    json_auto_t *found = json_array();
    for (WsVendor vendor = 0; vendor < WS_VENDOR_COUNT; vendor++)
        WS_EACH_NATIVE (member, audit)
            add_linkage(found, vendor, member);
    return ws_json_sorted(found, compare_concerns);
}

static json_t *describe_minimum_tags(const WsAudit *audit, const GArray *all)
{
    json_t *minimums = json_array();
    WS_EACH_IN_ARRAY (const WsMinimum, minimum, all) {
        WsPlatform platform = audit->platform;
        platform.level = minimum->level;
        g_autofree char *tag = ws_platform_format(ws_platform_round_up(platform));
        json_array_append_new(minimums,
                              json_pack("{so ss so}", "member", ws_json_text(minimum->member->name),
                                        "tag", tag, "reason", ws_json_text(minimum->reason)));
    }
    return minimums;
}

static json_t *describe_members(const WsWheel *wheel)
{
    json_t *members = json_array();
    g_autoptr(GPtrArray) by_size = ws_wheel_members_by_size(wheel, false);
    WS_EACH (const WsMember, member, by_size)
        json_array_append_new(members, json_pack("{so so so}", "name", ws_json_text(member->name),
                                                 "size", ws_json_count(member->size), "packed_size",
                                                 ws_json_count(ws_member_packed_size(member))));
    return members;
}

json_t *ws_show_facts(const WsAudit *audit, const WsWheel *repaired)
{
    g_autoptr(GArray) minimums =
        ws_wheel_minimums(repaired, audit->platform, ws_allowed_isa_level(audit->in.options));
    const WsWheel *wheel = audit->in.wheel;
    g_autoptr(GPtrArray) requirements = ws_headers_get_all(wheel->metadata, "Requires-Dist");
    json_t *binaries = describe_binaries(audit);
    json_t *floors = describe_minimum_tags(audit, minimums);
    g_autoptr(GPtrArray) tags = ws_strings_new();
    if (json_array_size(binaries) > 0)
        g_ptr_array_add(tags, ws_platform_format(ws_platform_best(audit->platform, minimums)));
    WS_EACH (const WsAudit, other, audit->others) {
        add_machine(binaries, other);
        json_auto_t *more = describe_minimum_tags(other, other->minimums);
        json_array_extend(floors, more);
        if (other->natives->len > 0)
            g_ptr_array_add(tags,
                            ws_platform_format(ws_platform_best(other->platform, other->minimums)));
    }
    g_autofree char *best = tags->len ? ws_strings_join(tags, ".") : NULL;
    g_autoptr(GArray) targets = ws_gpu_targets_new();
    WS_EACH_NATIVE (member, audit)
        ws_gpu_targets_add(targets, member->binary->gpu_targets);
    json_t *facts = json_object();
    json_object_set_new(facts, WS_KEY(project), ws_json_text(wheel->name->project));
    json_object_set_new(facts, WS_KEY(version), ws_json_text(wheel->name->version));
    json_object_set_new(facts, "size", ws_json_count(ws_content_size(wheel->zip->content)));
    json_object_set_new(facts, "unpacked_size", ws_json_count(ws_wheel_unpacked_size(wheel)));
    json_object_set_new(facts, WS_KEY(requirements), ws_json_texts(requirements));
    json_object_set_new(facts, "platform_tags", ws_json_texts(wheel->name->tags[WS_TAG_PLATFORM]));
    json_object_set_new(facts, WS_KEY(earned_tag), ws_json_text(best));
    json_object_set_new(facts, "floors", floors);
    ws_add_cpu_needs(facts, json_array_size(binaries) ? audit->startup : NULL, NULL, NULL);
    json_object_set_new(facts, "cuda_linkage", describe_cuda_linkage(audit));
    json_object_set_new(facts, "openmp", find_runtimes(audit, openmps, ws_library_openmp_runtime));
    json_object_set_new(facts, "blas", find_runtimes(audit, blases, exported_blas));
    json_object_set_new(facts, WS_KEY(gpu_targets), describe_gpu_targets(targets));
    json_object_set_new(facts, "binaries", binaries);
    json_object_set_new(facts, "members", describe_members(wheel));
    return facts;
}
