#include "base/output.h"
#include "unit/unit.h"

#include <string.h>
#include <unistd.h>

static WsOutput *start(const char *path, const char *text)
{
    WsOutput *output = ws_output_new(path, NULL);
    assert_non_null(output);
    assert_int_equal(write(ws_output_fd(output), text, strlen(text)), strlen(text));
    return output;
}

static char *read_file(const char *path)
{
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

TEST(a_file_appears_only_when_it_is_published)
{
    mode_t old_mask = umask(027);
    WsOutput *output = start("new/folder/a.whl", "whole");
    umask(old_mask);
    g_autoptr(WsContent) draft = ws_output_content(output, NULL);
    assert_text(ws_content_dup(draft, 0, ws_content_size(draft), NULL), "whole");
    g_autofree char *names = list_folder("new/folder");
    assert_null(strstr(names, ".whl"));

    assert_true(ws_output_publish(output, NULL, true, NULL));
    ws_output_free(output);
    assert_text(list_folder("new/folder"), "a.whl");
    assert_text(read_file("new/folder/a.whl"), "whole");
    struct stat status;
    assert_int_equal(stat("new/folder/a.whl", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
}

TEST(an_abandoned_file_leaves_nothing)
{
    assert_int_equal(mkdir("old", 0777), 0);
    ws_output_free(start("old/new/folder/a.whl", "part"));
    assert_text(list_folder("old"), "");
}

TEST(the_last_of_two_writers_wins_whole)
{
    g_autoptr(WsOutput) first = start("a.whl", "the first, which is longer");
    g_autoptr(WsOutput) second = start("a.whl", "the second");
    assert_true(ws_output_publish(first, NULL, true, NULL));
    assert_text(read_file("a.whl"), "the first, which is longer");
    assert_true(ws_output_publish(second, NULL, true, NULL));
    assert_text(read_file("a.whl"), "the second");
    assert_text(list_folder("."), "a.whl");
}

TEST(a_file_is_replaced_only_if_that_is_allowed)
{
    GError *error = NULL;
    g_autoptr(WsOutput) first = start("a.whl", "the first");
    g_autoptr(WsOutput) second = start("a.whl", "the second");
    assert_true(ws_output_publish(first, NULL, false, NULL));
    assert_false(ws_output_publish(second, NULL, false, &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "a.whl: File exists");
    assert_text(read_file("a.whl"), "the first");
}

TEST(a_scratch_file_reads_back_and_has_no_name)
{
    g_autoptr(WsOutput) output = ws_output_new_scratch(".", NULL);
    assert_true(ws_write_at(ws_output_fd(output), 0, "draft", 5));
    g_autoptr(WsContent) draft = ws_output_content(output, NULL);
    assert_text(ws_content_dup(draft, 0, ws_content_size(draft), NULL), "draft");
    assert_text(list_folder("."), "");
}

TEST(a_writer_survives_the_one_that_made_its_folder)
{
    WsOutput *failing = start("new/a.whl", "part");
    g_autoptr(WsOutput) output = start("new/b.whl", "whole");
    ws_output_free(failing);
    assert_true(ws_output_publish(output, NULL, true, NULL));
    assert_text(list_folder("new"), "b.whl");
}

TEST(a_link_is_replaced_and_not_followed)
{
    assert_true(g_file_set_contents("target", "kept", -1, NULL));
    assert_int_equal(symlink("target", "a.whl"), 0);
    g_autoptr(WsOutput) output = start("a.whl", "new");
    assert_true(ws_output_publish(output, NULL, true, NULL));
    assert_text(read_file("a.whl"), "new");
    assert_text(read_file("target"), "kept");
}

TEST(obstacles_are_reported_and_left_alone)
{
    GError *error = NULL;
    assert_true(g_file_set_contents("file", "", 0, NULL));
    assert_null(ws_output_new("file/a.whl", &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "the folder file: Not a directory");

    assert_int_equal(mkdir("a.whl", 0777), 0);
    WsOutput *output = start("a.whl", "whole");
    assert_false(ws_output_publish(output, NULL, true, &error));
    assert_failure(&error, WS_ERROR_SYSTEM, "a.whl: Is a directory");
    ws_output_free(output);
    assert_text(list_folder("."), "a.whl file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_folder(a_file_appears_only_when_it_is_published),
        test_in_folder(an_abandoned_file_leaves_nothing),
        test_in_folder(the_last_of_two_writers_wins_whole),
        test_in_folder(a_file_is_replaced_only_if_that_is_allowed),
        test_in_folder(a_scratch_file_reads_back_and_has_no_name),
        test_in_folder(a_writer_survives_the_one_that_made_its_folder),
        test_in_folder(a_link_is_replaced_and_not_followed),
        test_in_folder(obstacles_are_reported_and_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
