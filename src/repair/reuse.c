#include "repair/reuse.h"

#include "base/list.h"
#include "base/path.h"
#include "loader/paths.h"
#include "loader/standin.h"
#include "platform/library.h"

#include <string.h>

/* The hashed name comes from the real file's: libz-1a2b3c4d.so.1.3 for libz.so.1. */
bool ws_is_bundled_copy(const WsSbom *sbom, const WsObject *copy, const WsLink *link)
{
    if (ws_object_is_entry_point(copy) || !ws_library_is_hashed(copy->path))
        return false;
    g_autoptr(GPtrArray) aliases = ws_sbom_notes(sbom, copy->member_name, WS_SBOM_ALIAS);
    if (ws_strings_contain(aliases, link->name))
        return true;
    g_autofree char *name = ws_library_unhashed(copy->path);
    g_autofree char *source = link->target ? ws_library_unhashed(link->target->path) : NULL;
    const char *rest = g_str_has_prefix(name, link->name) ? name + strlen(link->name) : NULL;
    return g_strcmp0(name, source) == 0 ||
           (rest && (!*rest || (*rest == '.' && !g_str_has_suffix(link->name, ".so"))));
}

WsObject *ws_find_bundled_copy(const WsSbom *sbom, const WsSite *site, const WsObject *user,
                               const WsLink *link)
{
    WS_EACH (WsObject, copy, site->objects)
        if (copy != user && ws_is_bundled_copy(sbom, copy, link) && ws_stands_in(copy, user, link))
            return copy;
    return NULL;
}

static WsObject *find_on_own_path(const WsSite *site, const WsObject *member, const char *needed)
{
    g_autoptr(GPtrArray) entries =
        ws_search_path_entries(ws_elf_search_path(member->binary->elf), site->platform.libc);
    WS_EACH (const char, entry, entries) {
        g_autofree char *folder = ws_entry_site_folder(site, member->origin, entry);
        WsObject *found = folder ? ws_site_find(site, folder, needed, false) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

WsObject *ws_find_copy_in_use(const WsSite *site, const WsObject *member, const char *name)
{
    WS_EACH (const char, needed, member->binary->elf->needed) {
        WsObject *copy = find_on_own_path(site, member, needed);
        if (copy && (g_str_equal(needed, name) || g_str_equal(ws_object_soname(copy), name)))
            return copy;
    }
    return NULL;
}
