#include "base/cursor.h"
#include "unit/unit.h"

static const guint8 bytes[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};

TEST(numbers_are_read_in_either_order)
{
    WsCursor cursor = ws_cursor(bytes, sizeof bytes);
    assert_int_equal(ws_cursor_u16(&cursor), 0x0201);
    assert_int_equal(ws_cursor_u64(&cursor), 0x0a09080706050403);
    cursor.big_endian = true;
    assert_int_equal(ws_cursor_u32(&cursor), 0x0b0c0d0e);
    assert_int_equal(ws_cursor_left(&cursor), 0);
    assert_false(cursor.overrun);
}

TEST(an_overrun_is_remembered)
{
    WsCursor cursor = ws_cursor(bytes, sizeof bytes);
    assert_ptr_equal(ws_cursor_take(&cursor, 2), bytes);
    assert_null(ws_cursor_take(&cursor, G_MAXUINT64));
    assert_int_equal(ws_cursor_u16(&cursor), 0);
    assert_null(ws_cursor_take(&cursor, 0));
    assert_int_equal(ws_cursor_left(&cursor), 0);
    assert_true(cursor.overrun);
}

TEST(range_arithmetic_cannot_overflow)
{
    assert_true(ws_range_fits(10, 0, 10));
    assert_false(ws_range_fits(11, 0, 10));
    assert_false(ws_range_fits(2, G_MAXUINT64, 10));
    assert_true(ws_ranges_overlap(5, G_MAXUINT64, 9, 1));
    assert_true(ws_ranges_overlap(9, 1, 5, 5));
    assert_false(ws_ranges_overlap(5, 4, 9, 1));
    assert_false(ws_ranges_overlap(5, 4, 6, 0));
}

TEST(numbers_round_up)
{
    assert_int_equal(ws_round_up(17, 8), 24);
    assert_int_equal(ws_round_up(16, 8), 16);
    assert_int_equal(ws_round_up(17, 0), 17);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_in_either_order),
        cmocka_unit_test(an_overrun_is_remembered),
        cmocka_unit_test(range_arithmetic_cannot_overflow),
        cmocka_unit_test(numbers_round_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
