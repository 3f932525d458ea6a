#include "base/size.h"
#include "unit/unit.h"

TEST(sizes_parse_exactly)
{
    static const struct {
        const char *text;
        guint64 bytes;
    } cases[] = {
        {"0", 0},
        {"4096", 4096},
        {"12b", 12},
        {"100MB", 100000000},
        {"100M", 104857600},
        {"2GiB", 2147483648},
        {" 1.5 kib ", 1536},
        {".5K", 512},
        {"0.3GB", 300000000},
        {"1.0009KB", 1000},
        {"0.99999999999999999999999G", 1073741823},
        {"9223372036854775807", G_MAXINT64},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        guint64 bytes = 1;
        assert_true(ws_size_parse(cases[i].text, &bytes, NULL));
        assert_int_equal(bytes, cases[i].bytes);
    }
}

TEST(other_text_is_no_size)
{
    static const char *const cases[] = {
        "",    ".",   "MB",     "-1",   "+1",          "1.5",
        "1e3", "1TB", "1.2.3K", "0x10", "8589934592G", "18446744073709551616",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        assert_false(ws_size_parse(cases[i], &(guint64){0}, &error));
        assert_failure(&error, WS_ERROR_USAGE, "is not a size");
    }
}

TEST(sizes_are_written_for_people)
{
    assert_string_equal(ws_size_brief(1023).text, "1023 B");
    assert_string_equal(ws_size_brief(1024).text, "1.0 KiB");
    assert_string_equal(ws_size_brief(2147483648).text, "2.00 GiB");
    assert_string_equal(ws_size_exact(1).text, "1 byte");
    assert_string_equal(ws_size_exact(1000).text, "1,000 bytes");
    assert_string_equal(ws_size_exact(1572864).text, "1,572,864 bytes (1.5 MiB)");
    assert_string_equal(ws_size_exact(G_MAXUINT64).text,
                        "18,446,744,073,709,551,615 bytes (17179869184.00 GiB)");
    assert_string_equal(ws_count_text(0).text, "0");
    assert_string_equal(ws_count_text(100000).text, "100,000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_parse_exactly),
        cmocka_unit_test(other_text_is_no_size),
        cmocka_unit_test(sizes_are_written_for_people),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
