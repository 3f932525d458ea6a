#include "archive/zip.h"
#include "unit/unit.h"

#include <time.h>

static WsDosTime dos(guint year, guint month, guint day, guint hour, guint minute, guint second)
{
    return (year - 1980) << 25 | month << 21 | day << 16 | hour << 11 | minute << 5 | second / 2;
}

TEST(times_are_in_utc_and_round_down)
{
    g_setenv("TZ", "XYZ-9", true);
    tzset();
    assert_int_equal(ws_dos_time_from_unix(1709251199), dos(2024, 2, 29, 23, 59, 58));
    assert_int_equal(ws_dos_time_normalize(dos(2024, 3, 10, 2, 30, 0)), dos(2024, 3, 10, 2, 30, 0));
}

TEST(times_are_clamped_at_1980)
{
    assert_int_equal(ws_dos_time_from_unix(G_MININT64), dos(1980, 1, 1, 0, 0, 0));
    assert_int_equal(ws_dos_time_from_unix(0), dos(1980, 1, 1, 0, 0, 0));
    assert_int_equal(ws_dos_time_from_unix(315532799), dos(1980, 1, 1, 0, 0, 0));
    assert_int_equal(ws_dos_time_from_unix(315532802), dos(1980, 1, 1, 0, 0, 2));
}

TEST(times_are_clamped_at_2107)
{
    assert_int_equal(ws_dos_time_from_unix(4354819196), dos(2107, 12, 31, 23, 59, 56));
    assert_int_equal(ws_dos_time_from_unix(4354819200), dos(2107, 12, 31, 23, 59, 58));
    assert_int_equal(ws_dos_time_from_unix(G_MAXINT64), dos(2107, 12, 31, 23, 59, 58));
}

TEST(impossible_times_become_real_ones)
{
    assert_int_equal(ws_dos_time_normalize(0), dos(1980, 1, 1, 0, 0, 0));
    assert_int_equal(ws_dos_time_normalize(G_MAXUINT32), dos(2107, 12, 31, 23, 59, 58));
    assert_int_equal(ws_dos_time_normalize(dos(2023, 2, 29, 24, 0, 0)), dos(2023, 3, 2, 0, 0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_in_utc_and_round_down),
        cmocka_unit_test(times_are_clamped_at_1980),
        cmocka_unit_test(times_are_clamped_at_2107),
        cmocka_unit_test(impossible_times_become_real_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
