/* An error means that work could not be done. Its message names the cause and, after a semicolon,
 * what to do; callers prefix the file on the way up. Facts about a wheel are findings instead. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Not G_DEFINE_QUARK, whose cache is a data race. */
#define WS_ERROR g_quark_from_static_string("wheelseal-error")

typedef enum {
    WS_ERROR_USAGE,   /* the options make no sense */
    WS_ERROR_SYSTEM,  /* the operating system said no */
    WS_ERROR_CORRUPT, /* the bytes are not what their format requires */
    WS_ERROR_LIMIT,   /* see base/limits.h */
    WS_ERROR_REFUSED, /* the result would not work; see ws_label_refusal() */
} WsErrorCode;

/* These set *error and are false, so that a failure is one statement. They are macros so that the
 * compiler and the analyser see the `false`. */
#define ws_fail(error, code, ...) (g_set_error((error), WS_ERROR, (code), __VA_ARGS__), false)
#define ws_fail_errno(error, ...) (ws_set_errno_error((error), __VA_ARGS__), false)
#define ws_fail_prefix(error, ...) (g_prefix_error((error), __VA_ARGS__), false)
#define ws_fail_within(error, name) ws_fail_prefix(error, "%s: ", (name))
#define ws_fail_with(error, failure) (g_propagate_error((error), g_steal_pointer(failure)), false)

/* The same for a function that returns a pointer. */
#define ws_fail_null(error, code, ...) (g_set_error((error), WS_ERROR, (code), __VA_ARGS__), NULL)
#define ws_fail_errno_null(error, ...) (ws_set_errno_error((error), __VA_ARGS__), NULL)

/* The message is followed by the description of errno. */
void ws_set_errno_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
