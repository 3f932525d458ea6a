/* Reads any bytes as each kind of text in a wheel. What is written again must read the same. */
#include "target.h"

#include "base/list.h"
#include "wheel/headers.h"
#include "wheel/name.h"
#include "wheel/record.h"
#include "wheel/requirement.h"
#include "wheel/version.h"

#include <string.h>

static WsRecord *parse_record(const GString *text)
{
    return ws_record_parse(g_memdup2(text->str, text->len + 1), text->len);
}

static void check_record(const GString *text)
{
    static const WsSha256 digest = {{0xfb, 0xff}};
    g_autoptr(WsRecord) record = parse_record(text);
    g_autoptr(GString) written = g_string_new(NULL);
    WS_EACH_IN_ARRAY (const WsRecordRow, row, record->rows) {
        g_assert_nonnull(ws_record_find(record, row->path));
        ws_record_compare_digest(row, digest.bytes, sizeof digest.bytes);
        ws_record_append_row(written, row->path, *row->digest ? &digest : NULL, row->line);
    }

    g_autoptr(WsRecord) again = parse_record(written);
    g_assert_true(!again->fault || !g_utf8_validate_len(written->str, written->len, NULL));
    g_assert_cmpuint(again->rows->len, ==, record->rows->len);
    WS_EACH_IN_ARRAY (const WsRecordRow, row, again->rows) {
        const WsRecordRow *old = &g_array_index(record->rows, WsRecordRow, row_index);
        g_assert_cmpstr(row->path, ==, old->path);
        g_assert_cmpuint(g_ascii_strtoull(row->size, NULL, 10), ==, *old->digest ? old->line : 0);
        g_assert_cmpint(ws_record_compare_digest(row, digest.bytes, sizeof digest.bytes), ==,
                        *old->digest ? WS_DIGEST_MATCHES : WS_DIGEST_DIFFERS);
    }
}

static void check_headers(const GString *text)
{
    g_autoptr(WsHeaders) headers = ws_headers_parse(text->str, text->len);
    g_autoptr(GString) written = ws_headers_format(headers);
    gsize skipped = headers->has_bom ? strlen(WS_BYTE_ORDER_MARK) : 0;
    g_assert_cmpuint(written->len, ==, text->len - skipped);
    g_assert_true(memcmp(written->str, text->str + skipped, written->len) == 0);
    if (headers->fields->len == 0)
        return;
    g_autoptr(GPtrArray) tags = ws_headers_get_all(headers, "Tag");
    g_ptr_array_unref(ws_tags_expand(tags));
    ws_wheel_name_free(ws_wheel_name_assemble("a-1", tags, ws_headers_get(headers, "Build"), NULL));

    ws_headers_close_gaps(headers);
    ws_headers_set(headers, "Version", "2.0");
    g_autoptr(GString) edited = ws_headers_format(headers);
    g_autoptr(WsHeaders) again = ws_headers_parse(edited->str, edited->len);
    g_assert_cmpstr(ws_headers_get(again, "version"), ==, "2.0");
    g_assert_cmpuint(again->fields->len, ==, headers->fields->len);
    WS_EACH (const WsField, field, headers->fields)
        g_assert_cmpstr(((WsField *)again->fields->pdata[field_index])->value, ==, field->value);
}

static void check_file_name(const char *text)
{
    g_autoptr(WsWheelName) name = ws_wheel_name_parse(text, NULL);
    if (!name)
        return;
    g_autofree char *written = ws_wheel_name_format(name);
    g_assert_null(strchr(written, '/'));
    g_autoptr(WsWheelName) again = ws_wheel_name_parse(written, NULL);
    g_assert_nonnull(again);
    g_assert_true(ws_projects_equal(again->project, name->project));
    g_assert_true(ws_versions_equal(again->version, name->version));
    g_assert_cmpstr(again->build, ==, name->build);
    g_autoptr(GPtrArray) triples = ws_wheel_name_triples(name);
    g_assert_cmpuint(triples->len, >, 0);
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++)
        g_assert_true(ws_strings_equal(again->tags[kind], name->tags[kind]));
}

static void check_version(const char *text)
{
    g_autofree char *normal = ws_version_normalize(text);
    if (!normal)
        return;
    g_autofree char *again = ws_version_normalize(normal);
    g_assert_cmpstr(again, ==, normal);
    g_assert_true(ws_versions_equal(text, normal));
}

static void check_requirement(const char *text)
{
    g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
    WsEnvironment environment = {"x86_64", 11};
    if (requirement && ws_requirement_applies(requirement, environment, false))
        g_assert_true(ws_requirement_applies(requirement, environment, true));
    if (requirement && ws_requirement_admits(requirement, "1"))
        g_assert_true(ws_requirement_admits_major(requirement, "1"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    g_autofree char *line = g_strdup(text->str); /* with no slack to hide an overrun */
    check_record(text);
    check_headers(text);
    check_file_name(line);
    check_version(line);
    check_requirement(line);
    return 0;
}
