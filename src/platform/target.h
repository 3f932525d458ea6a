/* Which system a wheel is for, and which of its files are meant to run there. */
#pragma once

#include "platform/tag.h"
#include "wheel/wheel.h"

/* Is it a library or program for this machine and C library? Anything else is data. */
bool ws_platform_runs(WsPlatform platform, const WsBinary *binary);

bool ws_wheel_is_for_any_platform(const WsWheel *wheel);

/* Are its binaries worth examining? */
bool ws_wheel_may_run_on_linux(const WsWheel *wheel);

/* From its tags: the oldest level among them, and for linux_*, the C library that its
 * binaries use. `arch` is NULL if it has no Linux tag. */
WsPlatform ws_wheel_platform(const WsWheel *wheel);

/* From its binaries, extension modules first. `arch` may say which to heed, or be NULL. */
WsPlatform ws_wheel_guess_platform(const WsWheel *wheel, const WsArch *arch);
