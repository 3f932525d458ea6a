/* Whom a wheel's name promises it to, on any operating system, so that two wheels can be compared.
 */
#pragma once

#include "wheel/name.h"

typedef struct {
    char *tag;     /* with manylinux2014 spelled manylinux_2_17 */
    char *system;  /* the tag without its version, and for one machine: "macosx_arm64" */
    char *minimum; /* "11.0"; empty if the tag has none */
} WsSystem;

/* A WsSystem for each system, at the oldest version that the name allows. */
GArray *ws_name_systems(const WsWheelName *name);

/* A WsPlatform for each known machine of each tag. */
GArray *ws_name_platforms(const WsWheelName *name);

/* 12 for "cp312", "pp312" or "py312", and 0 if the tag names no one version of Python 3. */
guint ws_tag_python_minor(const char *tag);

/* Does the wheel suit later versions of Python than the one in this tag of its name? */
bool ws_name_is_open_ended(const WsWheelName *name, const char *python);

/* Does the wheel suit Python 3.`minor`? `kind` is how its tags start, as "cp" or "pp". */
bool ws_name_suits(const WsWheelName *name, const char *kind, guint minor, bool is_free_threaded);

/* Does some Python on some system accept both wheels? Tags of an unknown system fit any. */
bool ws_names_share_users(const WsWheelName *a, const WsWheelName *b);

/* Does Requires-Python allow some Python 3.`minor`, or if `or_later` one after it? */
bool ws_python_is_allowed(const char *specifiers, guint minor, bool or_later);
