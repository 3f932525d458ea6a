/* The Python files of a wheel that add folders to the search for DLLs, or load libraries with
 * ctypes. They are not run: what counts is that a file makes such a call, and the strings that it
 * has. */
#pragma once

#include "platform/loader/map.h"

/* It reads a wheel's files only when asked, and only as far as need be. */
typedef struct WsScripts WsScripts;

WsScripts *ws_scripts_new(void);
void ws_scripts_free(WsScripts *scripts);

/* Lends the name of one that would run before the map's entry point is loaded, and that names this
 * library or its folder; or NULL. */
const char *ws_scripts_find(WsScripts *scripts, WsLinkMap *map, const WsObject *library);

/* One of `wheel` that has this library's file name, whenever it runs; or NULL. */
const char *ws_scripts_find_naming(WsScripts *scripts, const WsWheel *wheel,
                                   const WsObject *library);

/* The same for one of this wheel's that might lead to a library without naming it. */
const char *ws_scripts_find_any(WsScripts *scripts, const WsWheel *wheel, bool is_for_dll);
