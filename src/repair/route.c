#include "repair/route.h"

#include "base/path.h"
#include "loader/paths.h"

static GPtrArray *list_typed_entries(const WsPlan *plan, const WsPart *part, GHashTable *used)
{
    GPtrArray *typed = ws_strings_new();
    WS_EACH (char, pair, plan->repair->settings->rpath) {
        const char *paths = NULL;
        g_autofree char *pattern = ws_setting_split(pair, &paths);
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

WsRoute ws_route_start(const WsPlan *plan, WsPart *part, GHashTable *used_rpaths)
{
    const char *path = ws_elf_search_path(part->object->binary->elf);
    WsRoute route = {plan, part, ws_search_path_entries(path, plan->site->platform.libc),
                     ws_strings_new(), list_typed_entries(plan, part, used_rpaths)};
    /* Any other entry is about the machine that it was built on, or the folder that it has left. */
    WS_EACH (const char, entry, route.present)
        if (g_strcmp0(part->folder, part->object->origin) == 0 &&
            (ws_entry_after_origin(entry) || ws_strings_contain(route.typed, entry)))
            ws_strings_add_once(route.entries, entry);
    return route;
}

void ws_route_clear(WsRoute *route)
{
    g_ptr_array_unref(route->present);
    g_ptr_array_unref(route->entries);
    g_ptr_array_unref(route->typed);
}

static bool leads_to(const char *origin, const char *entry, const char *folder)
{
    const char *rest = ws_entry_after_origin(entry);
    g_autofree char *path = rest ? g_strconcat(origin, rest, NULL) : NULL;
    g_autofree char *place = path ? ws_path_normalize(path) : NULL;
    return g_strcmp0(place, folder) == 0;
}

bool ws_route_reaches(const WsRoute *route, const char *folder)
{
    const WsSite *site = route->plan->site;
    g_autofree char *existing = ws_site_resolve_folder(site, folder);
    WS_EACH (const char, entry, route->entries) {
        g_autofree char *place = ws_entry_site_folder(site, route->part->folder, entry);
        /* A folder that is new, or another wheel's, can only be told by its name. */
        if (existing ? g_strcmp0(place, folder) == 0 : leads_to(route->part->folder, entry, folder))
            return true;
    }
    return false;
}

void ws_route_add(WsRoute *route, const char *entry)
{
    ws_strings_add_once(route->entries, entry);
    route->is_rewritten |= !ws_strings_contain(route->present, entry);
}

static bool finds_a_copy(const WsRoute *route, const GPtrArray *entries, const char *name)
{
    const WsSite *site = route->plan->site;
    WS_EACH (const char, entry, entries) {
        g_autofree char *folder = ws_entry_site_folder(site, route->part->folder, entry);
        const WsObject *copy = folder ? ws_site_find(site, folder, name, false) : NULL;
        if (ws_plan_part(route->plan, copy))
            return true;
    }
    return false;
}

bool ws_route_finds(const WsRoute *route, const char *name)
{
    return finds_a_copy(route, route->entries, name) || finds_a_copy(route, route->typed, name);
}

static void settle(const WsRoute *route)
{
    WsPart *part = route->part;
    const WsElf *elf = part->object->binary->elf;
    bool as_runpath = route->plan->repair->settings->runpath;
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

void ws_route_finish(WsRoute *route)
{
    WS_EACH (const char, entry, route->typed)
        ws_route_add(route, entry);
    if (route->is_rewritten || route->part->changes->len > 0)
        settle(route);
}
