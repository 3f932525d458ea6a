#include "wheel/record.h"

#define FIELD_COUNT 3

typedef struct {
    WsRecord *record;
    char *at;
    guint line;
} Parser;

static void note_fault(WsRecord *record, guint line, const char *fault)
{
    if (!record->fault)
        record->fault = g_strdup_printf("line %u %s", line, fault);
}

/* Unquotes one field where it stands, and says whether the row goes on after it. */
static bool read_field(Parser *parser, char **field)
{
    char *in = parser->at;
    char *out = *field = in;
    bool is_quoted = *in == '"';
    for (in += is_quoted; *in && (is_quoted || !strchr(",\r\n", *in)); in++) {
        if (is_quoted && *in == '"' && in[1] != '"')
            is_quoted = false;
        else if (is_quoted && *in == '"')
            *out++ = *in++;
        else
            *out++ = *in;
    }
    if (is_quoted)
        note_fault(parser->record, parser->line, "has a quote that is never closed");
    char separator = *in;
    parser->at = in + (separator != '\0') + (separator == '\r' && in[1] == '\n');
    *out = '\0';
    return separator == ',';
}

static void read_row(Parser *parser)
{
    char *fields[FIELD_COUNT + 1] = {NULL};
    guint count = 0;
    for (bool more = true; more; count++)
        more = read_field(parser, &fields[MIN(count, FIELD_COUNT)]);
    if (count != FIELD_COUNT) {
        note_fault(parser->record, parser->line,
                   count == 1 && !*fields[0] ? "is blank"
                   : count > FIELD_COUNT     ? "has more than three fields; a comma needs quotes"
                                             : "has fewer than three fields");
        return;
    }
    char *digest = fields[1] + strcspn(fields[1], "=");
    if (*digest)
        *digest++ = '\0';
    WsRecordRow row = {fields[0], fields[1], digest, fields[2], parser->line};
    g_array_append_val(parser->record->rows, row);
}

static void clear_row(void *row)
{
    g_bytes_unref(((WsRecordRow *)row)->computed);
}

WsRecord *ws_record_parse(char *text, gsize size)
{
    WsRecord *record = g_new0(WsRecord, 1);
    record->text = text;
    record->rows = ws_array_new(sizeof(WsRecordRow), clear_row);
    record->by_path = g_hash_table_new(ws_hash_text, g_str_equal);
    if (!g_utf8_validate_len(text, size, NULL))
        record->fault = g_strdup("it is not UTF-8 text");

    Parser parser = {record, (char *)ws_text_skip_bom(text), 1};
    record->has_bom = parser.at != text;
    for (; *parser.at && record->rows->len <= WS_MAX_MEMBERS; parser.line++)
        read_row(&parser);
    if (*parser.at)
        note_fault(record, parser.line, "exceeds the limit on the number of files");
    WS_EACH_IN_ARRAY (WsRecordRow, row, record->rows) {
        g_strdelimit((char *)row->path, "\\", '/'); /* as Windows may spell it */
        if (!g_hash_table_contains(record->by_path, row->path))
            g_hash_table_insert(record->by_path, (char *)row->path, row);
    }
    return record;
}

void ws_record_free(WsRecord *record)
{
    if (!record)
        return;
    g_hash_table_unref(record->by_path);
    g_array_unref(record->rows);
    g_free(record->fault);
    g_free(record->text);
    g_free(record);
}

WsRecordRow *ws_record_find(const WsRecord *record, const char *path)
{
    if (!record)
        return NULL;
    g_autofree char *slashed = g_strdelimit(g_strdup(path), "\\", '/');
    return g_hash_table_lookup(record->by_path, slashed);
}

WsDigestMatch ws_record_compare_digest(const WsRecordRow *row, const guint8 *digest, gsize size)
{
    g_autofree char *proper = ws_digest_base64(digest, size);
    if (g_str_equal(row->digest, proper))
        return WS_DIGEST_MATCHES;
    g_autofree char *hex = ws_digest_hex(digest, size);
    g_autofree char *respelled = g_strndup(row->digest, strcspn(row->digest, "="));
    g_strdelimit(g_strdelimit(respelled, "+", '-'), "/", '_');
    return g_str_equal(respelled, proper) || g_ascii_strcasecmp(row->digest, hex) == 0
               ? WS_DIGEST_MISSPELLED
               : WS_DIGEST_DIFFERS;
}

WsDigestMatch ws_record_compare_row(const WsRecordRow *row, const WsSha256 *sha256)
{
    if (sha256 && g_str_equal(row->algorithm, "sha256"))
        return ws_record_compare_digest(row, sha256->bytes, sizeof sha256->bytes);
    if (!row->computed)
        return WS_DIGEST_MATCHES;
    return ws_record_compare_digest(row, g_bytes_get_data(row->computed, NULL),
                                    g_bytes_get_size(row->computed));
}

void ws_record_append_row(GString *text, const char *path, const WsSha256 *digest, guint64 size)
{
    if (strpbrk(path, ",\"\r\n") || ws_text_skip_bom(path) != path) {
        g_autoptr(GString) quoted = g_string_new(path);
        g_string_replace(quoted, "\"", "\"\"", 0);
        g_string_append_printf(text, "\"%s\"", quoted->str);
    } else {
        g_string_append(text, path);
    }
    if (!digest) {
        g_string_append(text, ",,\n");
        return;
    }
    g_autofree char *spelled = ws_digest_base64(digest->bytes, sizeof digest->bytes);
    g_string_append_printf(text, ",sha256=%s,%" G_GUINT64_FORMAT "\n", spelled, size);
}
