/* Each case is a sound archive of two stored members with one thing changed in the second. */
#include "archive/zip.h"
#include "base/limits.h"
#include "base/list.h"
#include "unit/bytes.h"
#include "unit/unit.h"

#include <string.h>

#define CRC 0xad98e545 /* any number will do: the directory's reader does not check it */
#define DATA "data"
#define SIZE 4
#define WIDE 0xffffffff
#define HOST_UNIX 3

typedef struct {
    const char *bytes;
    gsize size;
} Literal;

#define BYTES(literal) {(literal), sizeof(literal) - 1}
#define CRC_BYTES "\x45\xe5\x98\xad"
#define SIZE_32 "\4\0\0\0"
#define SIZE_64 "\4\0\0\0\0\0\0\0"

typedef enum {
    LOCAL = 1,
    CENTRAL,
    END64,
    END,
} Record;

/* Overwrites a field of one of the last records. */
typedef struct {
    Record record;
    guint offset;
    guint width;
    guint64 value;
} Poke;

typedef struct {
    const char *first_name;
    Literal name;
    guint32 mode;
    guint16 flags;
    bool from_windows;
    bool has_end64;
    Literal local_extras;
    Literal central_extras;
    Literal comment;
    Literal after_data;
    Literal prefix; /* the offsets take no account of it */
    Literal suffix;
    Poke pokes[4];
} Recipe;

static void put_literal(GByteArray *bytes, Literal literal)
{
    g_byte_array_append(bytes, (const guint8 *)literal.bytes, (guint)literal.size);
}

static void put_shared_fields(GByteArray *bytes, const Recipe *member, Literal extras)
{
    guint size = member->name.bytes[member->name.size - 1] == '/' ? 0 : SIZE;
    bytes_put(bytes, 20, 2);
    bytes_put(bytes, member->flags, 2);
    bytes_put(bytes, WS_ZIP_STORED, 2);
    bytes_put(bytes, 0x58216000, 4);
    bytes_put(bytes, CRC, 4);
    bytes_put(bytes, size, 4);
    bytes_put(bytes, size, 4);
    bytes_put(bytes, member->name.size, 2);
    bytes_put(bytes, extras.size, 2);
}

static void put_local(GByteArray *bytes, const Recipe *member)
{
    bytes_put_text(bytes, "PK\3\4");
    put_shared_fields(bytes, member, member->local_extras);
    put_literal(bytes, member->name);
    put_literal(bytes, member->local_extras);
    bytes_put_text(bytes, member->name.bytes[member->name.size - 1] == '/' ? "" : DATA);
    put_literal(bytes, member->after_data);
}

static void put_central(GByteArray *bytes, const Recipe *member, guint64 offset)
{
    bytes_put_text(bytes, "PK\1\2");
    bytes_put(bytes, member->from_windows ? 0 : HOST_UNIX << 8, 2);
    put_shared_fields(bytes, member, member->central_extras);
    bytes_put(bytes, member->comment.size, 2);
    bytes_put(bytes, 0, 4);
    bytes_put(bytes, member->mode << 16, 4);
    bytes_put(bytes, offset, 4);
    put_literal(bytes, member->name);
    put_literal(bytes, member->central_extras);
    put_literal(bytes, member->comment);
}

static void put_end64(GByteArray *bytes, guint64 directory_offset)
{
    guint64 start = bytes->len;
    bytes_put_text(bytes, "PK\6\6");
    const guint64 fields[] = {
        44, 45 | 45 << 16, 0, 2, 2, start - directory_offset, directory_offset};
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++)
        bytes_put(bytes, fields[i], i == 1 ? 4 : 8);
    bytes_put_text(bytes, "PK\6\7");
    bytes_put(bytes, 0, 4);
    bytes_put(bytes, start, 8);
    bytes_put(bytes, 1, 4);
}

static GByteArray *build(Recipe recipe)
{
    const char *first_name = recipe.first_name ? recipe.first_name : "a";
    Recipe first = {.name = {first_name, strlen(first_name)}};
    if (!recipe.name.bytes)
        recipe.name = (Literal)BYTES("b");
    GByteArray *bytes = g_byte_array_new();
    guint starts[END + 1];
    put_local(bytes, &first);
    starts[LOCAL] = bytes->len;
    put_local(bytes, &recipe);
    guint directory = bytes->len;
    put_central(bytes, &first, 0);
    starts[CENTRAL] = bytes->len;
    put_central(bytes, &recipe, starts[LOCAL]);
    starts[END64] = bytes->len;
    if (recipe.has_end64)
        put_end64(bytes, directory);
    starts[END] = bytes->len;
    bytes_put_text(bytes, "PK\5\6");
    bytes_put(bytes, 0, 4);
    bytes_put(bytes, recipe.has_end64 ? WIDE : 2 | 2 << 16, 4);
    bytes_put(bytes, recipe.has_end64 ? WIDE : starts[END64] - directory, 4);
    bytes_put(bytes, recipe.has_end64 ? WIDE : directory, 4);
    bytes_put(bytes, 0, 2);
    put_literal(bytes, recipe.suffix);
    for (const Poke *poke = recipe.pokes; poke < recipe.pokes + 4 && poke->record; poke++)
        bytes_set(bytes, starts[poke->record] + poke->offset, poke->value, poke->width);
    return g_byte_array_prepend(bytes, (const guint8 *)recipe.prefix.bytes,
                                (guint)recipe.prefix.size);
}

static WsZip *read_recipe(Recipe recipe, GError **error)
{
    g_autoptr(GByteArray) bytes = build(recipe);
    g_autoptr(WsContent) content = content_of(bytes->data, bytes->len);
    return ws_zip_read(content, error);
}

static const WsZipEntry *second_entry(const WsZip *zip)
{
    assert_int_equal(zip->entries->len, 2);
    return &g_array_index(zip->entries, WsZipEntry, 1);
}

static void assert_data_is_found(const WsZip *zip)
{
    const WsZipEntry *entry = second_entry(zip);
    assert_false(entry->is_misplaced);
    assert_text(ws_content_dup(zip->content, entry->data_offset, entry->packed_size, NULL),
                entry->is_directory ? "" : DATA);
}

TEST(sound_archives_have_no_flaw)
{
    static const Recipe cases[] = {
        {0},
        {.name = BYTES("b/")},
        {.name = BYTES("é"), .flags = 1 << 11},
        {.name = BYTES("b\\c")},
        {.has_end64 = true},
        {.suffix = BYTES("remark"), .pokes = {{END, 20, 2, 6}}},
        {.local_extras = BYTES("UT\1\0x"), .central_extras = BYTES("up\6\0\1crc.b")},
        {.local_extras = BYTES("\1\0\0\0")},
        {.local_extras = BYTES("\1\0\x08\0" SIZE_64)},
        {.local_extras = BYTES("\1\0\x10\0" SIZE_64 SIZE_64),
         .central_extras = BYTES("\1\0\x18\0" SIZE_64 SIZE_64 "\x23\0\0\0\0\0\0\0"),
         .pokes = {{LOCAL, 18, 8, G_MAXUINT64},
                   {CENTRAL, 20, 8, G_MAXUINT64},
                   {CENTRAL, 42, 4, WIDE}}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(WsZip) zip = read_recipe(cases[i], NULL);
        assert_non_null(zip);
        WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, zip->flaws)
            fail_msg("case %zu: %s", i, flaw->description);
        assert_data_is_found(zip);
        assert_int_equal(second_entry(zip)->crc, CRC);
        assert_int_equal(second_entry(zip)->time, 0x58216000);
    }
}

TEST(modes_are_read)
{
    static const guint32 modes[] = {0, 0755, 0100644, 0100744, 0120777};
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        g_autoptr(WsZip) zip = read_recipe((Recipe){.mode = modes[i]}, NULL);
        assert_int_equal(second_entry(zip)->is_executable, (modes[i] & 0100) != 0);
        assert_int_equal(second_entry(zip)->is_symlink, modes[i] == 0120777);
    }
}

typedef struct {
    const char *fragment;
    Recipe recipe;
} FlawCase;

static void check_flaws(WsZipFlawLevel level, const FlawCase *cases, gsize count)
{
    for (const FlawCase *one = cases; one < cases + count; one++) {
        g_autoptr(WsZip) zip = read_recipe(one->recipe, NULL);
        assert_non_null(zip);
        guint matches = 0;
        WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, zip->flaws) {
            if (flaw->level > level)
                fail_msg("\"%s\" came with \"%s\"", one->fragment, flaw->description);
            matches += flaw->level == level && strstr(flaw->description, one->fragment);
            WS_EACH (const char, name, flaw->names)
                assert_string_equal(name, second_entry(zip)->name);
        }
        if (matches != 1)
            fail_msg("\"%s\" was found %u times", one->fragment, matches);
        if (level < WS_ZIP_AMBIGUOUS) {
            assert_int_equal(zip->flaws->len, 1);
            assert_data_is_found(zip);
        }
    }
}

TEST(unusual_archives)
{
    static const FlawCase cases[] = {
        {"after the end", {.suffix = BYTES("\0")}},
        {"stray bytes", {.prefix = BYTES("#!/bin/sh\n")}},
        {"stray bytes", {.prefix = BYTES("#!/bin/sh\n"), .has_end64 = true}},
        {"stray bytes", {.after_data = BYTES("gap")}},
        {"has a comment", {.comment = BYTES("remark")}},
        {"directory entry is repeated", {.first_name = "b/", .name = BYTES("b/")}},
        {"local extra field is cut short", {.local_extras = BYTES("\0\0")}},
        {"local extra field appears twice", {.local_extras = BYTES("\1\0\0\0\1\0\0\0")}},
        {"in a descriptor", {.flags = 8, .after_data = BYTES(CRC_BYTES SIZE_32 SIZE_32)}},
        {"in a descriptor", {.flags = 8, .after_data = BYTES(CRC_BYTES SIZE_64 SIZE_64)}},
        {"in a descriptor", {.flags = 8, .after_data = BYTES("PK\7\10" CRC_BYTES SIZE_32 SIZE_32)}},
        {"in a descriptor", {.flags = 8, .after_data = BYTES("PK\7\10" CRC_BYTES SIZE_64 SIZE_64)}},
    };
    check_flaws(WS_ZIP_UNUSUAL, cases, G_N_ELEMENTS(cases));
}

TEST(defective_archives)
{
    static const FlawCase cases[] = {
        {"comment is cut short", {.suffix = BYTES("rem"), .pokes = {{END, 20, 2, 6}}}},
        {"not marked so", {.name = BYTES("é")}},
        {"backslashes", {.name = BYTES("b\\c"), .from_windows = true}},
        {"central extra field is cut short", {.central_extras = BYTES("UT\5\0x")}},
        {"local header defers",
         {.central_extras = BYTES("\1\0\x08\0\xff\xff\xff\xff\0\0\0\0"),
          .pokes = {{LOCAL, 22, 4, WIDE}, {CENTRAL, 24, 4, WIDE}}}},
        {"central header defers",
         {.local_extras = BYTES("\1\0\x10\0\xff\xff\xff\xff\0\0\0\0" SIZE_64),
          .central_extras = BYTES("\1\0\0\0"),
          .pokes = {{LOCAL, 18, 8, G_MAXUINT64}, {CENTRAL, 24, 4, WIDE}}}},
        {"local Zip64 field", {.local_extras = BYTES("\1\0\x08\0\x23\0\0\0\0\0\0\0")}},
        {"local Zip64 field", {.local_extras = BYTES("\1\0\x04\0" SIZE_32)}},
    };
    check_flaws(WS_ZIP_DEFECTIVE, cases, G_N_ELEMENTS(cases));
}

TEST(ambiguous_archives)
{
    static const FlawCase cases[] = {
        {"NUL byte", {.name = BYTES("b\0c")}},
        {"not in UTF-8", {.name = BYTES("\xe9")}},
        {"Unicode path", {.central_extras = BYTES("up\6\0\1crc.x")}},
        {"Unicode path", {.central_extras = BYTES("up\2\0\1c")}},
        {"two members", {.first_name = "b"}},
        {"two members", {.first_name = "b/c", .name = BYTES("b\\c"), .from_windows = true}},
        {"has contents", {.name = BYTES("b/"), .pokes = {{LOCAL, 22, 4, 1}, {CENTRAL, 24, 4, 1}}}},
        {"central extra field appears twice", {.central_extras = BYTES("\1\0\0\0\1\0\0\0")}},
        {"miscounts", {.pokes = {{END, 8, 2, 1}}}},
        {"miscounts", {.pokes = {{END, 8, 2, 3}, {END, 10, 2, 3}}}},
        {"disagree on the name", {.pokes = {{LOCAL, 30, 1, 'x'}}}},
        {"disagree on the compression", {.pokes = {{LOCAL, 8, 2, WS_ZIP_DEFLATED}}}},
        {"disagree on the CRC or size", {.pokes = {{LOCAL, 14, 4, 0}}}},
        {"disagree on the CRC or size", {.pokes = {{LOCAL, 18, 4, 0}}}},
        {"disagree on the CRC or size", {.pokes = {{LOCAL, 22, 4, 0}}}},
        {"descriptor and the central", {.flags = 8}},
        {"descriptor and the central", {.flags = 8, .after_data = BYTES("crc." SIZE_32 SIZE_32)}},
        {"overlaps another", {.pokes = {{CENTRAL, 42, 4, 0}}}},
        {"no local header", {.pokes = {{LOCAL, 0, 1, 'Q'}}}},
        {"no local header", {.pokes = {{CENTRAL, 42, 4, 100000}}}},
        {"runs into the central", {.pokes = {{CENTRAL, 20, 4, SIZE + 1}}}},
    };
    check_flaws(WS_ZIP_AMBIGUOUS, cases, G_N_ELEMENTS(cases));
}

TEST(a_damaged_directory_is_an_error)
{
    static const FlawCase cases[] = {
        {"damaged at entry 2", {.pokes = {{CENTRAL, 0, 1, 'Q'}}}},
        {"damaged at entry 2", {.pokes = {{CENTRAL, 28, 2, 2}}}},
        {"does not fit", {.pokes = {{END, 12, 4, 100000}}}},
        {"does not fit", {.has_end64 = true, .pokes = {{END64, 48, 8, G_MAXUINT64}}}},
        {"extensible data", {.has_end64 = true, .pokes = {{END64, 4, 8, 45}}}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_null(read_recipe(cases[i].recipe, &error));
        assert_failure(&error, WS_ERROR_CORRUPT, cases[i].fragment);
    }
}

TEST(every_truncation_is_explained)
{
    g_autoptr(GByteArray) bytes = build((Recipe){0});
    for (gsize size = 0; size < bytes->len; size++) {
        g_autoptr(WsContent) content = content_of(bytes->data, size);
        GError *error = NULL;
        assert_null(ws_zip_read(content, &error));
        assert_failure(&error, WS_ERROR_CORRUPT,
                       size == 0  ? "an empty file"
                       : size < 4 ? "other kind"
                                  : "truncated");
    }
}

TEST(a_name_has_a_limit)
{
    g_autofree char *name = g_strnfill(WS_MAX_NAME_BYTES + 1, 'n');
    g_autoptr(WsZip) zip = read_recipe((Recipe){.name = {name, WS_MAX_NAME_BYTES}}, NULL);
    assert_non_null(zip);
    GError *error = NULL;
    assert_null(read_recipe((Recipe){.name = {name, WS_MAX_NAME_BYTES + 1}}, &error));
    assert_failure(&error, WS_ERROR_LIMIT, "name has 4097 bytes");
}

TEST(the_directory_has_a_limit)
{
    guint64 size = WS_MAX_DIRECTORY_BYTES + 1;
    g_autoptr(GByteArray) bytes = build((Recipe){.pokes = {{END, 12, 4, size}}});
    g_autoptr(WsContent) nothing = content_of("", 0);
    g_autoptr(GArray) patches = ws_patches_new();
    ws_patches_add(patches, size, bytes->data, bytes->len);
    g_autoptr(WsContent) content = ws_content_patch(nothing, patches, size + bytes->len);
    GError *error = NULL;
    assert_null(ws_zip_read(content, &error));
    assert_failure(&error, WS_ERROR_LIMIT, "the limit is 256.0 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_archives_have_no_flaw),
        cmocka_unit_test(modes_are_read),
        cmocka_unit_test(unusual_archives),
        cmocka_unit_test(defective_archives),
        cmocka_unit_test(ambiguous_archives),
        cmocka_unit_test(a_damaged_directory_is_an_error),
        cmocka_unit_test(every_truncation_is_explained),
        cmocka_unit_test(a_name_has_a_limit),
        cmocka_unit_test(the_directory_has_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
