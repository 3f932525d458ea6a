#include "command/symbol_list.h"

#include "base/content.h"
#include "base/list.h"
#include "base/text.h"

#include <string.h>

#define SECTION_PREFIX ".text."

static bool read_names(const char *path, GHashTable *names, GError **error)
{
    g_autoptr(WsContent) content = ws_content_open(path, error);
    g_autofree char *text =
        content ? ws_content_dup(content, 0, ws_content_size(content), error) : NULL;
    if (!text)
        return false;
    if (!g_utf8_validate_len(text, ws_content_size(content), NULL))
        return ws_fail(error, WS_ERROR_USAGE, "it is not UTF-8 text; save it as that");
    g_autoptr(GPtrArray) lines = ws_strings_split(ws_text_skip_bom(text), "\r\n");
    WS_EACH (char, line, lines) {
        line[strcspn(line, "#")] = '\0';
        if (*g_strstrip(line))
            g_hash_table_add(names, g_strdup(line + (g_str_has_prefix(line, SECTION_PREFIX)
                                                         ? strlen(SECTION_PREFIX)
                                                         : 0)));
    }
    return g_hash_table_size(names) > 0 ||
           ws_fail(error, WS_ERROR_USAGE, "it names no function; list one on each line");
}

GHashTable *ws_symbol_list_read(const char *path, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (read_names(path, names, error))
        return g_steal_pointer(&names);
    g_prefix_error(error, "--hot-symbols %s: ", path);
    return NULL;
}
