#include "base/list.h"
#include "base/text.h"
#include "unit/unit.h"

TEST(what_a_terminal_would_obey_is_escaped)
{
    static const char *const cases[][2] = {
        {"naïve 名前.py", "naïve 名前.py"},
        {"a\nb\033[2J\177", "a\\x0ab\\x1b[2J\\x7f"},
        {"\302\233", "\\xc2\\x9b"},                   /* the one-character form of ESC [ */
        {"\342\200\217", "\\xe2\\x80\\x8f"},          /* right-to-left mark */
        {"\342\200\250", "\\xe2\\x80\\xa8"},          /* line separator */
        {"\355\240\200", "\\xed\\xa0\\x80"},          /* a surrogate */
        {"\300\257\342\202", "\\xc0\\xaf\\xe2\\x82"}, /* overlong, then cut short */
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_text(ws_text_printable(cases[i][0]), cases[i][1]);
    }
}

TEST(a_byte_order_mark_is_skipped)
{
    assert_string_equal(ws_text_skip_bom(WS_BYTE_ORDER_MARK "Name"), "Name");
    assert_string_equal(ws_text_skip_bom("\357\273"), "\357\273");
}

TEST(a_typo_finds_the_nearest_word)
{
    g_autoptr(GPtrArray) words = ws_strings_split("repair reseal check", " ");
    assert_string_equal(ws_text_nearest("reapir", words), "repair");
    assert_string_equal(ws_text_nearest("RESEL", words), "reseal");
    assert_null(ws_text_nearest("upload", words));
}

TEST(versions_compare_by_number)
{
    assert_true(ws_text_compare_versions("2.9", "2.17") < 0);
    assert_true(ws_text_compare_versions("3.4.1", "3.4") > 0);
    assert_int_equal(ws_text_compare_versions("2.0", "2"), 0);
}

TEST(a_pattern_must_match_the_whole_text)
{
    assert_true(ws_text_matches("a|ab", "ab"));
    assert_false(ws_text_matches("a|b", "ab"));
    assert_false(ws_text_matches("ab", "ab\n"));
    assert_true(ws_text_matches("a.", "a\377"));
}

TEST(string_lists_sort_join_and_summarize)
{
    g_autoptr(GPtrArray) strings = ws_strings_split("c;a,d", ",;");
    ws_strings_add_once(strings, "a");
    ws_strings_add_once(strings, "b");
    ws_strings_sort(strings);
    assert_text(ws_strings_join(strings, "+"), "a+b+c+d");
    assert_text(ws_strings_summarize(strings, 2), "a, b and 2 more");
    assert_text(ws_strings_summarize(strings, 4), "a, b, c, d");

    g_autoptr(GPtrArray) same = ws_strings_split("a b c d", " ");
    g_autoptr(GPtrArray) other = ws_strings_split("a b c e", " ");
    g_autoptr(GPtrArray) none = ws_strings_split("", " ");
    assert_true(ws_strings_equal(strings, same));
    assert_false(ws_strings_equal(strings, other));
    assert_int_equal(none->len, 0);
}

TEST(globs_cross_slashes)
{
    g_autoptr(GPtrArray) globs = ws_strings_split("*.pyc lib[ab].so", " ");
    assert_true(ws_globs_match(globs, "pkg/.cache/a.pyc"));
    assert_true(ws_globs_match(globs, "libb.so"));
    assert_false(ws_globs_match(globs, "libc.so"));
    assert_true(ws_glob_matches("a\\*", "a\\b"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_terminal_would_obey_is_escaped),
        cmocka_unit_test(a_byte_order_mark_is_skipped),
        cmocka_unit_test(a_typo_finds_the_nearest_word),
        cmocka_unit_test(versions_compare_by_number),
        cmocka_unit_test(a_pattern_must_match_the_whole_text),
        cmocka_unit_test(string_lists_sort_join_and_summarize),
        cmocka_unit_test(globs_cross_slashes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
