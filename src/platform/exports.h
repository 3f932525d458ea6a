/* What the system's libraries export, and since when, by the tables of data/symbols. */
#pragma once

#include "binary/binary.h"
#include "platform/tag.h"

#define WS_NEWEST_TABLE 41 /* the level of the last glibc that the tables know */

/* A set of the libraries that have a table, with a bit for each. */
typedef guint WsSystemLibraries;

/* What needing this library loads: itself and its own dependencies. Empty if it has no table. */
WsSystemLibraries ws_system_loads(WsLibc libc, const char *soname);

/* What is in the global scope from the start: of a program, or else of Python. */
WsSystemLibraries ws_system_at_start(bool is_program);

bool ws_system_has_table(WsPlatform platform);

typedef struct {
    const char *library;  /* NULL if no library on this machine has had the symbol */
    guint level;          /* from which `loaded` has it, in `library`; or WS_LEVEL_NONE */
    const char *unloaded; /* a library outside `loaded` that has it sooner, or NULL */
    char release[8];      /* the first of musl that was seen to have it, unless the oldest has */
} WsSystemSymbol;

WsSystemSymbol ws_system_find(WsPlatform platform, WsSystemLibraries loaded, const char *name,
                              const char *version);
