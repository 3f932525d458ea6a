#include "wheel/spelling.h"

#include "base/list.h"
#include "base/text.h"

#include <string.h>

bool ws_headers_is_padded(const WsHeaders *headers, const char *key)
{
    return ws_text_matches("(?s).*[ \\t][\\r\\n]*", ws_headers_get_raw(headers, key));
}

static bool is_plain(const WsField *field, const char *key)
{
    g_autofree char *plain = g_strconcat(key, ": ", field->value, NULL);
    gsize length = strlen(plain);
    return g_str_has_prefix(field->raw, plain) &&
           !field->raw[length + strspn(field->raw + length, "\r\n")];
}

bool ws_headers_respell(WsHeaders *headers, const char *key)
{
    WS_EACH (const WsField, field, headers->fields) {
        if (g_ascii_strcasecmp(field->key, key) != 0 || is_plain(field, key))
            continue;
        g_autoptr(GPtrArray) values = ws_headers_get_all(headers, key);
        ws_headers_set_all(headers, key, values);
        return true;
    }
    return false;
}
