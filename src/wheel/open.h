/* Lists a wheel's members and parses its .dist-info. Other members are not read: see scan.h. */
#pragma once

#include "wheel/wheel.h"

WsWheel *ws_wheel_open(const char *path, GError **error);

/* An unpacked wheel. `skipped` is a folder to leave out if it lies within, such as the output's. */
WsWheel *ws_wheel_open_folder(const char *path, const char *skipped, GError **error);

/* After members have changed: checks the limits, and reads the files of .dist-info again. */
bool ws_wheel_parse_info(WsWheel *wheel, GError **error);

bool ws_wheel_add_file(WsWheel *wheel, const char *path, const char *name, GError **error);

/* Adds the files below `path`, in order of name, under `prefix` ("" or ending in a slash). A link
 * to a file becomes a copy, and one that leads out of `path` is refused. The folder `skipped` and
 * the file `input` are left out; either may be NULL. */
bool ws_wheel_add_folder(WsWheel *wheel, const char *path, const char *prefix, const char *skipped,
                         const char *input, GError **error);
