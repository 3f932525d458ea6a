#include "change/repair/part.h"

#include "base/hash.h"
#include "base/list.h"
#include "platform/library.h"

WsPart *ws_part_new(const WsMapEntry *loaded)
{
    WsPart *part = g_new(WsPart, 1);
    *part = (WsPart){
        .object = loaded->object,
        .loaded = loaded,
        .dependencies = g_ptr_array_new(),
        .disputed = g_hash_table_new(ws_hash_text, g_str_equal),
        .off_path = g_hash_table_new(ws_hash_text, g_str_equal),
        .aliases = ws_strings_new(),
        .needs = g_hash_table_new(ws_hash_text, g_str_equal),
        .changes = ws_strings_new(),
    };
    WS_EACH_IN_ARRAY (WsDependency, dependency, loaded->dependencies)
        g_ptr_array_add(part->dependencies, dependency);
    ws_part_merge_links(part, loaded);
    return part;
}

void ws_part_free(WsPart *part)
{
    g_ptr_array_unref(part->dependencies);
    g_hash_table_unref(part->disputed);
    g_hash_table_unref(part->off_path);
    g_free(part->member_name);
    g_free(part->folder);
    g_ptr_array_unref(part->aliases);
    g_free(part->soname);
    g_free(part->search_path);
    g_hash_table_unref(part->needs);
    g_ptr_array_unref(part->changes);
    g_free(part);
}

/* A file of the wheel beats one that would be bundled, and that beats none. */
static guint rank(const WsDependency *dependency)
{
    /* A library cannot do without libpython if even one program loads it. */
    if (dependency->kind == WS_DEPENDENCY_MISSING && ws_library_is_python(dependency->name))
        return 2;
    if (dependency->kind != WS_DEPENDENCY_FOUND)
        return dependency->kind != WS_DEPENDENCY_MISSING;
    return dependency->target->wheel ? 3 : 2;
}

static void merge_link(WsPart *part, guint index, WsDependency *dependency)
{
    WsDependency *known = part->dependencies->pdata[index];
    bool is_own = rank(dependency) == 3 && rank(known) == 3;
    if (is_own && !ws_members_are_twins(dependency->target, known->target))
        g_hash_table_add(part->disputed, dependency->name);
    if (dependency->is_off_path)
        g_hash_table_add(part->off_path, dependency->name);
    if (rank(dependency) > rank(known) ||
        (is_own && known->is_off_path && !dependency->is_off_path))
        part->dependencies->pdata[index] = dependency;
}

void ws_part_merge_links(WsPart *part, const WsMapEntry *loaded)
{
    WS_EACH_IN_ARRAY (WsDependency, dependency, loaded->dependencies)
        merge_link(part, dependency_index, dependency);
}

void ws_part_leave_disputed_links(WsPart *part)
{
    WS_EACH (WsDependency, dependency, part->dependencies)
        if (!ws_part_is_bundled(part) && g_hash_table_contains(part->disputed, dependency->name) &&
            !g_hash_table_contains(part->off_path, dependency->name))
            ws_link_set(dependency, WS_DEPENDENCY_PROVIDED, dependency->target,
                        "the copy that each of its users brings");
}

bool ws_hash_source(WsObject *source, GError **error)
{
    if (!source->has_sha256)
        source->has_sha256 = ws_sha256_of_content(source->content, &source->sha256, error);
    return source->has_sha256;
}
