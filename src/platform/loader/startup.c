#include "platform/loader/startup.h"

#include "platform/target.h"

/* As in faiss/_swigfaiss_avx2.abi3.so, pkg/sve/_core.so and glibc-hwcaps/x86-64-v3/liba.so. A
 * package may be called fma_tools, so the short words count only below its folder. */
static bool names_variant(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    const char *slash = strchr(lower, '/');
    return ws_text_matches(
               ".*(avx2|avx512|x86[-_]?64[-_]?v[34]|armv8[._]?\\d|armv9|neoverse|haswell"
               "|skylake|icelake).*",
               lower) ||
           ws_text_matches(
               "(.*[^a-z])?(avx|fma|f16c|bmi|amx|vnni|znver|zen\\d|sve|sme|lse|fp16|bf16"
               "|i8mm|dotprod)([^a-z].*)?",
               slash ? slash : lower);
}

static WsStartKind classify(const char *path, bool is_entry_point)
{
    return names_variant(path) ? WS_START_VARIANT
           : is_entry_point    ? WS_START_ALWAYS
                               : WS_START_PERHAPS;
}

static WsCpuLoad *add_load(WsStartup *startup, const char *entry_point, WsStartKind kind)
{
    WsCpuLoad load = {ws_array_new(sizeof(WsCpuFile), NULL), entry_point};
    g_array_append_val(startup->loads, load);
    g_array_append_val(startup->kinds, kind);
    return &g_array_index(startup->loads, WsCpuLoad, startup->loads->len - 1);
}

/* The code of companions is not kept, and is for a check of their own. */
static void add_map(WsStartup *startup, const WsTree *tree, const WsLinkMap *map, WsStartKind kind)
{
    const WsObject *first = map->entry_point;
    WsCpuLoad *load = add_load(startup, first->member_name, kind);
    load->module = first->is_extension ? ws_module_name(first->member_name) : NULL;
    load->is_program = ws_object_is_program(first);
    WS_EACH (const WsMapEntry, entry, map->entries)
        if (entry->object->wheel == tree->wheel)
            g_array_append_vals(
                load->files, &(WsCpuFile){entry->object->member_name, entry->object->content}, 1);
}

static void add_loads(WsStartup *startup, const WsTree *tree, const GPtrArray *maps,
                      WsStartKind kind)
{
    WS_EACH (const WsLinkMap, map, maps)
        if (classify(map->entry_point->member_name, ws_object_is_entry_point(map->entry_point)) ==
            kind)
            add_map(startup, tree, map, kind);
    WS_EACH (const WsMember, member, tree->wheel->members) {
        if (!ws_platform_runs(tree->platform, member->binary) || member->binary->is_dynamic ||
            classify(member->name, true) != kind)
            continue;
        WsCpuLoad *load = add_load(startup, member->name, kind);
        load->is_program = true;
        g_array_append_vals(load->files, &(WsCpuFile){member->name, member->content}, 1);
    }
}

static void clear_load(void *pointer)
{
    WsCpuLoad *load = pointer;
    g_array_unref(load->files);
    g_free(load->module);
}

WsStartup *ws_startup_new(const WsTree *tree, const GPtrArray *maps)
{
    WsStartup *startup = g_new(WsStartup, 1);
    *startup = (WsStartup){ws_cpu_family(tree->platform.arch), NULL,
                           ws_array_new(sizeof(WsCpuLoad), clear_load),
                           ws_array_new(sizeof(WsStartKind), NULL), ws_index_new()};
    for (WsStartKind kind = WS_START_ALWAYS; kind <= WS_START_VARIANT; kind++)
        add_loads(startup, tree, maps, kind);
    return startup;
}

bool ws_startup_walk(WsStartup *startup, GError **error)
{
    startup->walk = ws_cpu_walk(startup->family, startup->loads, error);
    if (!startup->walk)
        return false;
    WS_EACH_IN_ARRAY (WsCpuUse, use, startup->walk->uses)
        ws_index_add(startup->by_file, use->file, use);
    return true;
}

void ws_startup_free(WsStartup *startup)
{
    if (!startup)
        return;
    ws_cpu_walk_free(startup->walk);
    g_array_unref(startup->loads);
    g_array_unref(startup->kinds);
    g_hash_table_unref(startup->by_file);
    g_free(startup);
}

const GPtrArray *ws_startup_uses(const WsStartup *startup, const char *member)
{
    return g_hash_table_lookup(startup->by_file, member);
}

WsStartKind ws_startup_kind(const WsStartup *startup, const WsCpuUse *use)
{
    return g_array_index(startup->kinds, WsStartKind, use->load);
}

/* What only some paths of a program use is for some of its jobs, and not for its start. */
static WsCpuFeatures need_of(const WsStartup *startup, const WsCpuUse *use)
{
    bool is_needed =
        use->is_certain || !g_array_index(startup->loads, WsCpuLoad, use->load).is_program;
    return is_needed ? WS_BIT(use->extension) : 0;
}

WsCpuFeatures ws_startup_needs(const WsStartup *startup, const char *member)
{
    WsCpuFeatures features = 0;
    if (member) {
        const GPtrArray *uses = ws_startup_uses(startup, member);
        WS_EACH (const WsCpuUse, use, uses)
            features |= need_of(startup, use);
        return features;
    }
    WS_EACH_IN_ARRAY (const WsCpuUse, use, startup->walk->uses)
        if (ws_startup_kind(startup, use) != WS_START_VARIANT)
            features |= need_of(startup, use);
    return features;
}
