/* Which system a wheel is for, and which of its files are meant to run there. */
#pragma once

#include "platform/tag.h"
#include "wheel/wheel.h"

/* Is it a library or program for this machine and C library? Anything else is data. */
bool ws_platform_runs(WsPlatform platform, const WsBinary *binary);

bool ws_wheel_is_for_any_platform(const WsWheel *wheel);

/* Are its binaries worth examining? */
bool ws_wheel_is_for_known_platform(const WsWheel *wheel);

/* Shallow copies of the members (WsMember) that run there, each with its slice as `binary`. */
GArray *ws_wheel_natives(const WsWheel *wheel, WsPlatform platform);

/* From its tags: the oldest level among them, and for linux_*, the C library that its
 * binaries use. `arch` is NULL if it has no Linux tag. */
WsPlatform ws_wheel_platform(const WsWheel *wheel);

/* That one, and a WsPlatform for each machine of its tags for macOS and Windows. If it has none of
 * them, the only one has no `arch`. */
GArray *ws_wheel_platforms(const WsWheel *wheel);

/* From its Linux binaries, extension modules first. `arch` may say which to heed, or be NULL. */
WsPlatform ws_wheel_guess_platform(const WsWheel *wheel, const WsArch *arch);
