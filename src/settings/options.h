/* The one table behind the flags, the environment, the recipe file, the help and the manual. */
#pragma once

#include "base/error.h"

typedef enum {
    WS_REPAIR = 1 << 0,
    WS_CHECK = 1 << 1,
    WS_RESEAL = 1 << 2,
    WS_SHOW = 1 << 3,
    WS_DIFF = 1 << 4,
    WS_RULES = 1 << 5,
    WS_EVERY_COMMAND = (1 << 6) - 1,
} WsCommand;

typedef enum {
    WS_OPTION_FLAG,
    WS_OPTION_TEXT,
    WS_OPTION_LIST,
    WS_OPTION_NUMBER,
    WS_OPTION_SIZE,
} WsOptionKind;

/* Which part of a value is a path. In a recipe, variables expand there and it is relative to the
 * file. */
typedef enum {
    WS_PATH_NONE,
    WS_PATH_WHOLE,
    WS_PATH_BEFORE_EQUALS,
    WS_PATH_AFTER_EQUALS,
    WS_PATH_COLON_LIST,
    WS_PATH_AS_TYPED, /* a pattern or a command: variables expand, but nothing is put in front */
} WsOptionPath;

typedef struct WsOption {
    const char *name;
    glong field; /* in WsSettings */
    WsOptionKind kind;
    const char *placeholder; /* NULL for a flag; "a|b" for a choice */
    guint commands;          /* WsCommand */
    const char *help;
    char letter;
    const char *variable; /* of the environment, besides WHEELSEAL_<NAME> */
    const char *fallback;
    WsOptionPath path;
    bool (*check)(const char *value, GError **error);
    bool may_be_empty;
    bool is_flag_only;     /* neither a recipe nor the environment can set it */
    bool is_for_whole_run; /* an override cannot set it */
} WsOption;

/* Ends with a NULL name. */
extern const WsOption ws_options[];

const WsOption *ws_option_find(const char *name);

/* The nearest name among the options of these commands, or NULL. */
const char *ws_option_suggest(const char *typed, guint commands);
