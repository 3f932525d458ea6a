#include "repair/reuse.h"

#include "base/list.h"
#include "base/path.h"
#include "platform/library.h"

#include <string.h>

const char *ws_find_lacking_version(const WsElf *user, const char *name, const WsElf *library)
{
    WS_EACH_IN_ARRAY (const WsElfVersionNeed, need, user->version_needs)
        if (!need->is_weak && g_str_equal(need->file, name) &&
            !(library && ws_strings_contain(library->versions, need->version)))
            return need->version;
    return NULL;
}

/* The hashed name comes from the real file's: libz-1a2b3c4d.so.1.3 for libz.so.1. */
static bool is_named_after(const WsObject *copy, const WsLink *link)
{
    g_autofree char *name = ws_library_unhashed(copy->path);
    g_autofree char *source = link->target ? ws_library_unhashed(link->target->path) : NULL;
    const char *rest = g_str_has_prefix(name, link->name) ? name + strlen(link->name) : NULL;
    return g_strcmp0(name, source) == 0 ||
           (rest && (!*rest || (*rest == '.' && !g_str_has_suffix(link->name, ".so"))));
}

static bool is_enough(const WsObject *copy, const WsObject *user, const WsLink *link)
{
    if (ws_find_lacking_version(user->binary->elf, link->name, copy->binary->elf))
        return false;
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, user->binary->elf->imports) {
        bool is_from_library =
            link->target ? ws_elf_provides(link->target->binary->elf, symbol->name, symbol->version)
                         : g_strcmp0(symbol->file, link->name) == 0;
        if (is_from_library && !symbol->is_weak &&
            !ws_elf_provides(copy->binary->elf, symbol->name, symbol->version))
            return false;
    }
    return true;
}

WsObject *ws_find_bundled_copy(const WsSite *site, const WsObject *user, const WsLink *link)
{
    WS_EACH (WsObject, copy, site->objects)
        if (copy != user && !ws_object_is_entry_point(copy) && ws_library_is_hashed(copy->path) &&
            is_named_after(copy, link) && is_enough(copy, user, link))
            return copy;
    return NULL;
}
