#include "loader/standin.h"

#include "base/list.h"

const char *ws_find_lacking_version(const WsElf *user, const char *name, const WsElf *library)
{
    WS_EACH_IN_ARRAY (const WsElfVersionNeed, need, user->version_needs)
        if (!need->is_weak && g_str_equal(need->file, name) &&
            !(library && ws_strings_contain(library->versions, need->version)))
            return need->version;
    return NULL;
}

bool ws_stands_in(const WsObject *other, const WsObject *user, const WsLink *link)
{
    if (ws_find_lacking_version(user->binary->elf, link->name, other->binary->elf))
        return false;
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, user->binary->elf->imports) {
        bool is_from_library =
            link->target ? ws_elf_provides(link->target->binary->elf, symbol->name, symbol->version)
                         : g_strcmp0(symbol->file, link->name) == 0;
        if (is_from_library && !symbol->is_weak &&
            !ws_elf_provides(other->binary->elf, symbol->name, symbol->version))
            return false;
    }
    return true;
}
