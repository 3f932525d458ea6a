#include "binary/demangle.h"

#include "base/base.h"

#include <stdlib.h>

#define MOST_BYTES 512
#define MOST_REFERENCES 18
#define PACK_REFERENCES 10
#define STRING_IN_FULL \
    "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"

/* <cxxabi.h> is C++. NOLINTNEXTLINE */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* Each reference to an earlier part, such as S2_ or T_, can multiply the length of the result, and
 * a pack expansion more so. The demangler has no limit on that. */
static bool is_tame(const char *name)
{
    guint references = 0;
    gsize before_expressions = strcspn(name, "ADX"); /* where "sp" is only part of a name */
    for (const char *at = name; *at; at++) {
        if (strchr("ST", *at) &&
            at[1 + strspn(at + 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")] == '_')
            references++;
        if (g_str_has_prefix(at, "Dp") ||
            (g_str_has_prefix(at, "sp") && at > name + before_expressions))
            references += PACK_REFERENCES;
    }
    return references <= MOST_REFERENCES;
}

char *ws_demangle(const char *name)
{
    bool is_fit = g_str_has_prefix(name, "_Z") && strlen(name) <= MOST_BYTES && is_tame(name);
    char *plain = is_fit ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    g_autoptr(GString) text = g_string_new(plain ? plain : name);
    free(plain);
    g_string_replace(text, STRING_IN_FULL, "std::__cxx11::string", 0);
    return g_strdup(text->len <= MOST_BYTES ? text->str : name);
}
