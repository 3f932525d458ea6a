#include "platform/loader/paths.h"

#include "base/list.h"
#include "base/path.h"

#include <string.h>

const char *ws_entry_after_origin(const char *entry)
{
    if (g_str_has_prefix(entry, "${ORIGIN}"))
        return entry + strlen("${ORIGIN}");
    const char *rest = g_str_has_prefix(entry, "$ORIGIN") ? entry + strlen("$ORIGIN") : NULL;
    return rest && !g_ascii_isalnum(*rest) && *rest != '_' ? rest : NULL;
}

GPtrArray *ws_search_path_entries(const char *search_path, WsLibc libc)
{
    if (libc != WS_LIBC_MUSL)
        return ws_strings_split(search_path, ":");
    for (const char *dollar = strchr(search_path, '$'); dollar; dollar = strchr(dollar + 1, '$'))
        if (!ws_entry_after_origin(dollar))
            return ws_strings_new();
    return ws_strings_split(search_path, ":\n");
}

char *ws_entry_site_folder(const WsTree *tree, const char *origin, const char *entry)
{
    const char *rest = ws_entry_after_origin(entry);
    g_autofree char *path = rest ? g_strconcat(origin, rest, NULL) : NULL;
    return path ? ws_tree_resolve_folder(tree, path) : NULL;
}

char *ws_entry_between(const char *origin, const char *folder)
{
    g_autofree char *way = ws_path_relative(origin, folder);
    return g_build_path("/", "$ORIGIN", way, NULL);
}
