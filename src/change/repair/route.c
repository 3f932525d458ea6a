#include "change/repair/route.h"

#include "base/hash.h"
#include "base/path.h"
#include "platform/loader/paths.h"

static GPtrArray *list_typed_entries(const WsRepairPlan *plan, const WsPart *part, GHashTable *used)
{
    GPtrArray *typed = ws_strings_new();
    WS_EACH (char, pair, plan->repair->options->rpath) {
        const char *paths = NULL;
        g_autofree char *pattern = ws_text_split_pair(pair, &paths);
        if (!ws_glob_matches(pattern, part->member_name))
            continue;
        g_hash_table_add(used, pair);
        g_autoptr(GPtrArray) entries = ws_strings_split(paths, ":");
        WS_EACH (const char, entry, entries)
            if (*entry)
                ws_strings_add_once(typed, entry);
    }
    return typed;
}

static bool exists(const WsTree *tree, const char *folder)
{
    g_autofree char *resolved = ws_tree_resolve_folder(tree, folder);
    return resolved != NULL;
}

/* A way from or to a folder that is new, or another wheel's, can only be told by its spelling. */
static void note_folder(WsRoute *route, const char *entry)
{
    const WsTree *tree = route->plan->tree;
    const char *rest = ws_entry_after_origin(entry);
    g_autofree char *path = rest ? g_strconcat(route->part->folder, rest, NULL) : NULL;
    g_autofree char *folder = path ? ws_path_normalize(path) : NULL;
    if (folder &&
        (exists(tree, path) || !exists(tree, folder) || !exists(tree, route->part->folder)))
        g_hash_table_add(route->folders, g_steal_pointer(&folder));
}

WsRoute ws_route_start(const WsRepairPlan *plan, WsPart *part, GHashTable *used_rpaths)
{
    const char *path = ws_binary_search_path(part->object->binary);
    WsRoute route = {plan,
                     part,
                     ws_search_path_entries(path, plan->tree->platform.libc),
                     ws_strings_new(),
                     list_typed_entries(plan, part, used_rpaths),
                     g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL),
                     g_ptr_array_new()};
    /* Any other entry is about the machine that it was built on, or the folder that it has left. */
    WS_EACH (const char, entry, route.present)
        if (g_strcmp0(part->folder, part->object->origin) == 0 &&
            (ws_entry_after_origin(entry) || ws_strings_contain(route.typed, entry)))
            ws_route_add(&route, entry);
    WS_EACH (const char, entry, route.typed)
        note_folder(&route, entry);
    return route;
}

void ws_route_clear(WsRoute *route)
{
    g_ptr_array_unref(route->present);
    g_ptr_array_unref(route->entries);
    g_ptr_array_unref(route->typed);
    g_hash_table_unref(route->folders);
    g_ptr_array_unref(route->promised);
}

bool ws_route_reaches(const WsRoute *route, const char *folder)
{
    return g_hash_table_contains(route->folders, folder);
}

bool ws_route_finds(const WsRoute *route, const char *name)
{
    const GPtrArray *holders = g_hash_table_lookup(route->plan->folders_by_name, name);
    WS_EACH (const char, folder, holders)
        if (ws_route_reaches(route, folder))
            return true;
    return false;
}

void ws_route_add(WsRoute *route, const char *entry)
{
    ws_strings_add_once(route->entries, entry);
    note_folder(route, entry);
    route->is_rewritten |= !ws_strings_contain(route->present, entry);
}

void ws_route_add_typed(WsRoute *route)
{
    WS_EACH (const char, entry, route->typed)
        ws_route_add(route, entry);
}

bool ws_route_is_written(const WsRoute *route)
{
    return route->is_rewritten || route->part->changes->len > 0;
}

void ws_route_finish(const WsRoute *route)
{
    if (!ws_route_is_written(route))
        return;
    WsPart *part = route->part;
    const WsBinary *elf = part->object->binary;
    bool as_runpath = route->plan->repair->options->runpath;
    g_autofree char *path = ws_strings_join(route->entries, ":");
    const char *present = as_runpath ? elf->runpath : elf->rpath;
    if (!(as_runpath ? elf->rpath : elf->runpath) && g_str_equal(path, present ? present : ""))
        return;
    g_autoptr(GPtrArray) lost = ws_strings_new();
    WS_EACH (const char, entry, route->present)
        if (!ws_strings_contain(route->entries, entry))
            ws_strings_add_once(lost, *entry ? entry : "an empty entry");
    g_autofree char *lost_text = ws_strings_join(lost, ", ");
    ws_strings_add(part->changes, "%s %s%s%s", as_runpath ? "RUNPATH" : "RPATH",
                   *path ? path : "is empty", lost->len ? ", without " : "", lost_text);
    part->search_path = g_steal_pointer(&path);
}
