/* Where an installer puts a member. Paths are those of a virtual environment, from its top. */
#pragma once

#include "wheel/wheel.h"

typedef enum {
    WS_SCHEME_ROOT, /* not in the .data folder */
    WS_SCHEME_PURELIB,
    WS_SCHEME_PLATLIB,
    WS_SCHEME_SCRIPTS,
    WS_SCHEME_HEADERS,
    WS_SCHEME_DATA,
    WS_SCHEME_UNKNOWN, /* in the .data folder, under a key that installers reject */
} WsScheme;

/* Lends the rest of the name through `rest`, unless that is NULL. */
WsScheme ws_scheme_of(const char *member_name, const char **rest);

static inline bool ws_scheme_is_site(WsScheme scheme)
{
    return scheme <= WS_SCHEME_PLATLIB;
}

/* The 11 of "lib/python3.11", or 0 if the wheel is not for just one version. */
guint ws_wheel_python_minor(const WsWheel *wheel);

char *ws_scheme_installed_path(const char *member_name, guint python_minor);

#define WS_LAUNCHED_FOLDER_SUFFIX ".scripts/"

/* Where a program of .data/scripts lies when a launcher has taken its place. */
char *ws_scheme_launched_name(const WsWheel *wheel, const char *script_name);

/* Why this name must not be installed, or NULL if it may. */
const char *ws_member_name_fault(const char *name);

/* Fails unless libraries can be bundled into this folder. */
bool ws_check_lib_dir(const char *folder, GError **error);
