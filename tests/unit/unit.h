/* cmocka, and the assertions and the fixture that the unit tests share. */
#pragma once

#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Frees `actual`. */
#define assert_text(actual, expected)                              \
    do {                                                           \
        g_autofree char *text_ = (actual);                         \
        assert_string_equal(text_ ? text_ : "(null)", (expected)); \
    } while (0)

/* Clears *error, which must have this code and hold `fragment` in its message. */
#define assert_failure(error, code, fragment) \
    check_failure((error), (code), (fragment), __FILE__, __LINE__)
void check_failure(GError **error, WsErrorCode code, const char *fragment, const char *file,
                   int line);

#define TEST(name) static void name(G_GNUC_UNUSED void **state)

/* Runs a test in an empty working directory, which is removed afterwards. */
#define test_in_folder(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)
int enter_folder(void **state);
int leave_folder(void **state);

/* The names in a folder, sorted and separated by spaces. */
char *list_folder(const char *path);
