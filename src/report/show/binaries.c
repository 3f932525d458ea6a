#include "report/show/binaries.h"

#include "base/hash.h"
#include "binary/gpu/code.h"

json_t *ws_show_gpu_targets(const GArray *targets)
{
    json_t *array = json_array();
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets)
        json_array_append_new(array, json_pack("{so so so}", "name", ws_json_text(target->name),
                                               "size", ws_json_count(target->bytes), "count",
                                               ws_json_count(target->count)));
    return array;
}

static json_t *describe_sections(const WsBinary *facts)
{
    json_t *sections = json_array();
    WS_EACH_IN_ARRAY (const WsSection, section, facts->sections)
        if (section->size > 0)
            json_array_append_new(sections,
                                  json_pack("{so so}", "name", ws_json_text(section->name), "size",
                                            ws_json_count(section->size)));
    return sections;
}

static const char *name_source(const WsTree *tree, const WsDependency *dependency)
{
    switch (dependency->kind) {
    case WS_DEPENDENCY_FOUND:
        return dependency->target->wheel == tree->wheel ? "wheel" : "companion";
    case WS_DEPENDENCY_SYSTEM:
        return "system";
    case WS_DEPENDENCY_EXCLUDED:
        return "excluded";
    case WS_DEPENDENCY_PROVIDED:
        return "requirement";
    case WS_DEPENDENCY_DRIVER:
        return "driver";
    default:
        return "missing";
    }
}

static json_t *describe_how(const WsDependency *dependency)
{
    /* A project is spelled as on PyPI. */
    return dependency->kind == WS_DEPENDENCY_PROVIDED
               ? ws_json_take_text(g_strdelimit(g_strdup(dependency->how), "_", '-'))
               : ws_json_text(dependency->how);
}

static json_t *describe_needs(const WsTree *tree, const WsMapEntry *loaded)
{
    json_t *needs = json_array();
    WS_EACH_IN_ARRAY (const WsDependency, dependency, loaded->dependencies) {
        json_t *need = json_pack("{so sb ss}", "name", ws_json_text(dependency->name), "dlopen",
                                 dependency->is_dlopen, "source", name_source(tree, dependency));
        if (dependency->target)
            json_object_set_new(need, "member", ws_json_text(ws_object_label(dependency->target)));
        json_object_set_new(need, "how", describe_how(dependency));
        if (dependency->kind == WS_DEPENDENCY_MISSING)
            json_object_set_new(need, "tried", ws_json_texts(dependency->tried));
        json_array_append_new(needs, need);
    }
    return needs;
}

static void describe_loading(json_t *binary, const WsTree *tree, const WsMapEntry *loaded)
{
    json_object_set_new(binary, "needs", describe_needs(tree, loaded));
    if (!loaded->parent || loaded->parent->object->wheel != tree->wheel)
        return;
    json_object_set_new(binary, "loaded_by", ws_json_text(loaded->parent->object->member_name));
    WS_EACH_IN_ARRAY (const WsDependency, dependency, loaded->parent->dependencies)
        if (dependency->target == loaded->object && !json_object_get(binary, "how"))
            json_object_set_new(binary, "how", ws_json_text(dependency->how));
}

static json_t *describe_binary(const char *name, const WsBinary *facts)
{
    guint64 span = MIN(facts->mapped_span, G_MAXINT64);
    const char *kind = ws_binary_is_extension(facts, name) ? "extension"
                       : facts->kind == WS_BINARY_PROGRAM  ? "program"
                                                           : "library";
    json_t *binary = json_pack("{so ss}", "member", ws_json_text(name), "kind", kind);
    json_object_set_new(binary, "soname", ws_json_text(facts->soname));
    json_object_set_new(binary, "rpath", ws_json_text(facts->rpath));
    json_object_set_new(binary, "runpath", ws_json_text(facts->runpath));
    json_object_set_new(binary, "mapped_span", ws_json_count(span));
    json_object_set_new(binary, "headroom",
                        json_integer((json_int_t)WS_REACH_BYTES - (json_int_t)span));
    json_object_set_new(binary, "needs", json_array());
    json_object_set_new(binary, "sections", describe_sections(facts));
    json_object_set_new(binary, "gpu_targets", ws_show_gpu_targets(facts->gpu_targets));
    return binary;
}

static void add_load(json_t *binaries, GHashTable *described, const WsTree *tree,
                     const WsLinkMap *map)
{
    WS_EACH (const WsMapEntry, loaded, map->entries) {
        const WsObject *object = loaded->object;
        if (object->wheel != tree->wheel || !g_hash_table_add(described, object->member_name))
            continue;
        json_t *binary = describe_binary(object->member_name, object->binary);
        describe_loading(binary, tree, loaded);
        json_array_append_new(binaries, binary);
    }
}

json_t *ws_show_binaries(const WsAudit *audit)
{
    json_t *binaries = json_array();
    g_autoptr(GHashTable) described = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsLinkMap, map, audit->maps)
        if (map->entry_point->is_extension)
            add_load(binaries, described, audit->tree, map);
    WS_EACH (const WsLinkMap, map, audit->maps)
        add_load(binaries, described, audit->tree, map);
    WS_EACH_NATIVE (member, audit)
        if (g_hash_table_add(described, member->name))
            json_array_append_new(binaries, describe_binary(member->name, member->binary));
    return binaries;
}
