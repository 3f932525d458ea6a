#include "platform/loader/standin.h"

#include "base/list.h"

const char *ws_find_lacking_version(const WsBinary *dependent, const char *name,
                                    const WsBinary *library)
{
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, dependent->version_needs)
        if (!need->is_weak && g_str_equal(need->file, name) &&
            !(library && ws_strings_contain(library->versions, need->version)))
            return need->version;
    return NULL;
}

bool ws_stands_in(const WsObject *other, const WsObject *dependent, const WsDependency *dependency)
{
    if (ws_find_lacking_version(dependent->binary, dependency->name, other->binary))
        return false;
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, dependent->binary->imports) {
        bool is_from_library =
            dependency->target
                ? ws_binary_provides(dependency->target->binary, symbol->name, symbol->version)
                : g_strcmp0(symbol->file, dependency->name) == 0;
        if (is_from_library && !symbol->is_weak &&
            !ws_binary_provides(other->binary, symbol->name, symbol->version))
            return false;
    }
    return true;
}
