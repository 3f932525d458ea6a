/* Names by which the members of two releases can be paired. */
#pragma once

#include "wheel/wheel.h"

/* A member's name without what changes from one release to the next: the version in .dist-info and
 * .data, and a bundled library's hash. Two members of one wheel may share it. */
char *ws_member_lasting_name(const WsWheel *wheel, const char *name);
