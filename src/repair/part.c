#include "repair/part.h"

#include "base/list.h"
#include "platform/library.h"

WsPart *ws_part_new(const WsLoaded *loaded)
{
    WsPart *part = g_new(WsPart, 1);
    *part = (WsPart){
        .object = loaded->object,
        .loaded = loaded,
        .links = g_ptr_array_new(),
        .aliases = ws_strings_new(),
        .needs = g_hash_table_new(g_str_hash, g_str_equal),
        .changes = ws_strings_new(),
    };
    WS_EACH_IN_ARRAY (WsLink, link, loaded->links)
        g_ptr_array_add(part->links, link);
    return part;
}

void ws_part_free(WsPart *part)
{
    g_ptr_array_unref(part->links);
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
static guint rank(const WsLink *link)
{
    /* A library cannot do without libpython if even one program loads it. */
    if (link->kind == WS_LINK_MISSING && ws_library_is_python(link->name))
        return 2;
    if (link->kind != WS_LINK_FOUND)
        return link->kind != WS_LINK_MISSING;
    return link->target->wheel ? 3 : 2;
}

void ws_part_merge_links(WsPart *part, const WsLoaded *loaded)
{
    WS_EACH_IN_ARRAY (WsLink, link, loaded->links) {
        WsLink *known = part->links->pdata[link_index];
        if (rank(link) > rank(known))
            part->links->pdata[link_index] = link;
        /* Each of a member's users brings a copy of its own, and a path to one would end that. */
        else if (rank(link) == 3 && !ws_part_is_bundled(part) &&
                 !ws_members_are_twins(link->target, known->target))
            ws_link_set(known, WS_LINK_PROVIDED, known->target, "several of the wheel's own files");
    }
}

bool ws_hash_source(WsObject *source, GError **error)
{
    if (!source->has_sha256)
        source->has_sha256 = ws_sha256_of_content(source->content, &source->sha256, error);
    return source->has_sha256;
}
