#include "wheel/headers.h"

#define PARSED_KEYS                                                                  \
    "(?i)name|version|tag|build|requires-python|(requires|provides|obsoletes)-dist|" \
    "import-name(space)?|license-expression"

static void free_field(void *pointer)
{
    WsField *field = pointer;
    g_free(field->key);
    g_free(field->value);
    g_free(field->raw);
    g_free(field);
}

/* Takes `raw`, which has a colon. */
static WsField *new_field(char *raw)
{
    const char *colon = strchr(raw, ':');
    GString *value = g_string_new(NULL);
    for (const char *at = colon + 1; *at; at++)
        if (*at != '\r' && *at != '\n')
            g_string_append_c(value, *at);
    WsField *field = g_new(WsField, 1);
    *field = (WsField){g_strndup(raw, (gsize)(colon - raw)),
                       g_strstrip(g_string_free(value, false)), raw};
    return field;
}

static const char *skip_line(const char *at)
{
    at += strcspn(at, "\r\n");
    at += *at == '\r';
    return at + (*at == '\n');
}

static bool can_read_field(const WsHeaders *headers, const char *line)
{
    const char *at = line;
    while (g_ascii_isgraph(*at) && *at != ':')
        at++;
    return at > line && *at == ':' && headers->fields->len <= WS_MAX_HEADER_FIELDS;
}

/* Returns the first line that it did not take. */
static const char *read_fields(WsHeaders *headers, const char *at)
{
    while (can_read_field(headers, at)) {
        const char *start = at;
        do
            at = skip_line(at);
        while (*at == ' ' || *at == '\t');
        g_ptr_array_add(headers->fields, new_field(g_strndup(start, (gsize)(at - start))));
    }
    return at;
}

WsHeaders *ws_headers_parse(const char *text, gsize size)
{
    WsHeaders *headers = g_new0(WsHeaders, 1);
    const char *at = ws_text_skip_bom(text);
    headers->fields = g_ptr_array_new_with_free_func(free_field);
    headers->has_bom = at != text;
    headers->is_utf8 = true;
    for (const char *part = text; part < text + size; part += strlen(part) + 1) /* a NUL is valid */
        headers->is_utf8 &= g_utf8_validate(part, -1, NULL);
    headers->newline = at[strcspn(at, "\r\n")] == '\r' ? "\r\n" : "\n";
    at = read_fields(headers, at);
    headers->body = g_string_new_len(at, text + size - at);
    return headers;
}

void ws_headers_free(WsHeaders *headers)
{
    if (!headers)
        return;
    g_ptr_array_unref(headers->fields);
    g_string_free(headers->body, true);
    g_free(headers);
}

static bool has_key(const WsField *field, const char *key)
{
    return g_ascii_strcasecmp(field->key, key) == 0;
}

static const WsField *find_field(const WsHeaders *headers, const char *key)
{
    if (headers)
        WS_EACH (const WsField, field, headers->fields)
            if (has_key(field, key))
                return field;
    return NULL;
}

const char *ws_headers_get(const WsHeaders *headers, const char *key)
{
    const WsField *field = find_field(headers, key);
    return field ? field->value : NULL;
}

const char *ws_headers_get_raw(const WsHeaders *headers, const char *key)
{
    const WsField *field = find_field(headers, key);
    return field ? field->raw : "";
}

GPtrArray *ws_headers_get_all(const WsHeaders *headers, const char *key)
{
    GPtrArray *values = ws_strings_new();
    if (headers)
        WS_EACH (const WsField, field, headers->fields)
            if (has_key(field, key))
                g_ptr_array_add(values, g_strdup(field->value));
    return values;
}

static bool require_short_values(const WsHeaders *headers, GError **error)
{
    guint64 total = 0;
    WS_EACH (const WsField, field, headers->fields) {
        guint64 length = ws_text_matches(PARSED_KEYS, field->key) ? strlen(field->value) : 0;
        if (length > WS_MAX_PARSED_VALUE_BYTES)
            return ws_fail(error, WS_ERROR_LIMIT, "its %s has %s, and the limit is %s", field->key,
                           ws_size_exact(length).text,
                           ws_size_brief(WS_MAX_PARSED_VALUE_BYTES).text);
        total += length;
    }
    return total <= WS_MAX_PARSED_BYTES ||
           ws_fail(error, WS_ERROR_LIMIT,
                   "its requirements, versions and tags have %s, and the limit is %s",
                   ws_size_exact(total).text, ws_size_brief(WS_MAX_PARSED_BYTES).text);
}

WsHeaders *ws_headers_read(const char *name, const char *text, gsize size, GError **error)
{
    if (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff"))
        return ws_fail_null(error, WS_ERROR_CORRUPT,
                            "%s is in UTF-16, which no installer reads; save it as UTF-8", name);
    g_autoptr(WsHeaders) headers = ws_headers_parse(text, size);
    bool fits =
        ws_require_count(name, headers->fields->len, WS_MAX_HEADER_FIELDS, "fields", error) &&
        (require_short_values(headers, error) || ws_fail_within(error, name));
    return fits ? g_steal_pointer(&headers) : NULL;
}

void ws_headers_set_all(WsHeaders *headers, const char *key, const GPtrArray *values)
{
    guint place = headers->fields->len;
    for (guint i = headers->fields->len; i-- > 0;) {
        if (has_key(headers->fields->pdata[i], key)) {
            g_ptr_array_remove_index(headers->fields, i);
            place = i;
        }
    }
    WS_EACH (const char, value, values)
        g_ptr_array_insert(headers->fields, (int)(place + value_index),
                           new_field(g_strconcat(key, ": ", value, headers->newline, NULL)));
}

void ws_headers_set(WsHeaders *headers, const char *key, const char *value)
{
    g_autoptr(GPtrArray) values = ws_strings_new();
    if (value)
        g_ptr_array_add(values, g_strdup(value));
    ws_headers_set_all(headers, key, values);
}

void ws_headers_update(WsHeaders *headers, const char *key, const GPtrArray *values)
{
    g_autoptr(GHashTable) wanted = ws_strings_to_set(values);
    g_autoptr(GHashTable) present = g_hash_table_new(ws_hash_text, g_str_equal);
    guint following = 0; /* fields after the key's last */
    bool has_any = false;
    for (guint i = headers->fields->len; i-- > 0;) {
        const WsField *field = headers->fields->pdata[i];
        has_any |= has_key(field, key);
        following += !has_any;
        if (has_key(field, key) && g_hash_table_contains(wanted, field->value))
            g_hash_table_add(present, field->value);
        else if (has_key(field, key))
            g_ptr_array_remove_index(headers->fields, i);
    }
    WS_EACH (char, value, values)
        if (g_hash_table_add(present, value))
            g_ptr_array_insert(headers->fields, (int)(headers->fields->len - has_any * following),
                               new_field(g_strconcat(key, ": ", value, headers->newline, NULL)));
}

void ws_headers_close_gaps(WsHeaders *headers)
{
    const char *at = headers->body->str;
    while (can_read_field(headers, at + strspn(at, "\r\n")))
        at = read_fields(headers, at + strspn(at, "\r\n"));
    g_string_erase(headers->body, 0, at - headers->body->str);
}

GString *ws_headers_format(const WsHeaders *headers)
{
    GString *text = g_string_new(NULL);
    WS_EACH (const WsField, field, headers->fields) {
        if (text->len > 0 && !strchr("\r\n", text->str[text->len - 1]))
            g_string_append(text, headers->newline);
        g_string_append(text, field->raw);
    }
    return g_string_append_len(text, headers->body->str, (gssize)headers->body->len);
}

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
        if (!has_key(field, key) || is_plain(field, key))
            continue;
        g_autoptr(GPtrArray) values = ws_headers_get_all(headers, key);
        ws_headers_set_all(headers, key, values);
        return true;
    }
    return false;
}
