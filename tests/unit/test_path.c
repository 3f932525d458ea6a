#include "base/path.h"
#include "unit/unit.h"

TEST(paths_split_at_a_slash)
{
    assert_string_equal(ws_path_base("a/b/c.so"), "c.so");
    assert_string_equal(ws_path_base("c.so"), "c.so");
    assert_text(ws_path_parent("a/b/c.so"), "a/b");
    assert_text(ws_path_parent("c.so"), "");
    assert_text(ws_path_parent("/c.so"), "/");
    assert_text(ws_path_top("a/b/c.so"), "a");
    assert_text(ws_path_top("c.so"), "c.so");
}

TEST(paths_are_normalized)
{
    assert_text(ws_path_normalize("./a//b/./c/../d/"), "a/b/d");
    assert_text(ws_path_normalize("a/.."), "");
    assert_text(ws_path_normalize(".../..a/.b"), ".../..a/.b");
    assert_text(ws_path_normalize("//a/../../b"), "/b");
    assert_text(ws_path_normalize("/.."), "/");
    assert_null(ws_path_normalize("a/../../a"));
}

TEST(the_way_between_folders_is_found)
{
    assert_text(ws_path_relative("pkg/sub", "pkg.libs"), "../../pkg.libs");
    assert_text(ws_path_relative("pkg/sub", "pkg/lib"), "../lib");
    assert_text(ws_path_relative("pkg", "pkg"), "");
    assert_text(ws_path_relative("", "pkg/lib"), "pkg/lib");
    assert_text(ws_path_relative("pkg/lib", ""), "../..");
    assert_text(ws_path_relative("/", "/usr/lib"), "usr/lib");
    assert_text(ws_path_relative("/usr/lib", "/"), "../..");
}

TEST(below_means_whole_components)
{
    assert_string_equal(ws_path_below("pkg/a/b", "pkg"), "a/b");
    assert_null(ws_path_below("pkg.libs/a", "pkg"));
    assert_null(ws_path_below("pkg", "pkg"));
    assert_null(ws_path_below("p", "pkg"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_split_at_a_slash),
        cmocka_unit_test(paths_are_normalized),
        cmocka_unit_test(the_way_between_folders_is_found),
        cmocka_unit_test(below_means_whole_components),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
