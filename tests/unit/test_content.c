#include "base/content.h"
#include "base/tempfile.h"
#include "unit/bytes.h"
#include "unit/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Every range of `content` must read as that of `expected`, a literal. */
#define assert_content(content, expected) check_content((content), (expected), sizeof(expected) - 1)

static void check_content(const WsContent *content, const char *expected, gsize size)
{
    assert_int_equal(ws_content_size(content), size);
    for (gsize start = 0; start <= size; start++) {
        for (gsize length = 0; start + length <= size; length++) {
            g_autofree char *actual = ws_content_dup(content, start, length, NULL);
            assert_non_null(actual);
            assert_memory_equal(actual, expected + start, length);
            assert_int_equal(actual[length], '\0');
        }
    }
}

static WsContent *create_file(const char *path, const char *text)
{
    assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    return ws_content_open(path, NULL);
}

TEST(nothing_is_read_past_the_end)
{
    g_autoptr(WsContent) content = ws_content_take_string(g_string_new("abc"));
    GError *error = NULL;
    char buffer[4];
    assert_content(content, "abc");
    assert_false(ws_content_read(content, 1, buffer, 3, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, "ends after 3 bytes");
    assert_null(ws_content_dup(content, 1, G_MAXUINT64, &error));
    assert_failure(&error, WS_ERROR_CORRUPT, "ends after 3 bytes");
}

TEST(a_chain_joins_ranges_and_keeps_them_alive)
{
    WsContent *digits = content_of("0123456789", 10);
    WsContent *slice = ws_content_slice(digits, 5, 4);
    g_autoptr(WsContent) chain = ws_content_new_chain();
    ws_content_append(chain, slice, 1, 3);
    ws_content_append(chain, digits, 4, 0);
    ws_content_append(chain, digits, 0, 2);
    ws_content_unref(slice);
    ws_content_unref(digits);
    assert_content(chain, "67801");
}

TEST(patches_cover_a_base_that_is_cut_or_padded)
{
    g_autoptr(WsContent) base = content_of("0123456", 7);
    g_autoptr(GArray) patches = ws_patches_new();
    ws_patches_add(patches, 1, "abc", 3);
    ws_patches_add(patches, 3, "XY", 2);
    ws_patches_add(patches, 9, "z", 1);
    g_autoptr(WsContent) longer = ws_content_patch(base, patches, 11);
    g_autoptr(WsContent) shorter = ws_content_patch(base, patches, 4);
    assert_content(longer, "0abXY56\0\0z\0");
    assert_content(shorter, "0abX");

    WsContent *lent_base = NULL;
    const GArray *lent_patches = NULL;
    assert_false(ws_content_get_patches(base, &lent_base, &lent_patches));
    assert_true(ws_content_get_patches(longer, &lent_base, &lent_patches));
    assert_true(lent_base == base && lent_patches == patches);
}

TEST(only_a_regular_file_opens)
{
    GError *error = NULL;
    g_autoptr(WsContent) file = create_file("file", "text");
    assert_content(file, "text");
    assert_null(ws_content_open("absent", &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "No such file");
    assert_null(ws_content_open(".", &error));
    assert_failure(&error, WS_ERROR_USAGE, "a folder");
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_null(ws_content_open("fifo", &error));
    assert_failure(&error, WS_ERROR_USAGE, "not a regular file");
}

static void assert_changed(const WsContent *content)
{
    GError *error = NULL;
    assert_null(ws_content_dup(content, 0, 4, &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "changed while it was being read");
}

TEST(a_file_that_changes_is_noticed)
{
    g_autoptr(WsContent) cut = create_file("cut", "text");
    assert_int_equal(truncate("cut", 2), 0);
    assert_changed(cut);

    g_autoptr(WsContent) touched = create_file("touched", "text");
    assert_int_equal(utimensat(AT_FDCWD, "touched", (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    assert_changed(touched);

    g_autoptr(WsContent) replaced = create_file("replaced", "text");
    assert_int_equal(mkfifo("fifo", 0600), 0);
    assert_int_equal(rename("fifo", "replaced"), 0);
    assert_changed(replaced);
}

TEST(a_spool_has_no_name_and_its_contents_outlive_it)
{
    WsSpool *spool = ws_spool_new(".");
    g_autoptr(WsContent) first = ws_spool_store(spool, "first", 5, NULL);
    g_autoptr(WsContent) empty = ws_spool_store(spool, "", 0, NULL);
    g_autoptr(WsContent) second = ws_spool_store(spool, "second", 6, NULL);
    g_autoptr(WsContent) in_memory = content_of("kept", 4);
    g_autoptr(WsContent) kept = ws_spool_keep(spool, in_memory, NULL);
    assert_text(list_folder("."), "");
    ws_spool_free(spool);
    assert_ptr_not_equal(kept, in_memory);
    assert_content(kept, "kept");
    assert_content(first, "first");
    assert_content(empty, "");
    assert_content(second, "second");
}

TEST(a_spool_names_the_folder_that_it_cannot_use)
{
    GError *error = NULL;
    g_autoptr(WsSpool) spool = ws_spool_new("absent");
    assert_null(ws_spool_store(spool, "text", 4, &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "in absent (TMPDIR)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_read_past_the_end),
        cmocka_unit_test(a_chain_joins_ranges_and_keeps_them_alive),
        cmocka_unit_test(patches_cover_a_base_that_is_cut_or_padded),
        test_in_folder(only_a_regular_file_opens),
        test_in_folder(a_file_that_changes_is_noticed),
        test_in_folder(a_spool_has_no_name_and_its_contents_outlive_it),
        test_in_folder(a_spool_names_the_folder_that_it_cannot_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
