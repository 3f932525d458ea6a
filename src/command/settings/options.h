/* The tables behind the flags, the environment, the recipe file, the help and the manual. */
#pragma once

#include "report/result.h"

typedef enum {
    WS_OPTION_FLAG,
    WS_OPTION_TEXT,
    WS_OPTION_LIST,
    WS_OPTION_NUMBER,
    WS_OPTION_SIZE,
} WsOptionKind;

/* Which part of a value is a path. In a recipe, it is relative to the file. */
typedef enum {
    WS_PATH_NONE,
    WS_PATH_WHOLE,
    WS_PATH_BEFORE_EQUALS,
    WS_PATH_AFTER_EQUALS,
    WS_PATH_COLON_LIST,
    WS_PATH_IF_SLASHED, /* a program, which is otherwise looked for on PATH */
} WsOptionPath;

typedef struct {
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
    const char *pattern, *form; /* what a value must match, and the same in words */
    bool (*check)(const char *value, GError **error); /* where no pattern can tell */
    const char *rival;   /* the option that this one is an alternative to */
    const char *heading; /* of the group that starts here */
    bool may_be_empty;
    bool is_literal;       /* ${...} in it is not for the recipe to expand */
    bool is_flag_only;     /* neither a recipe nor the environment can set it */
    bool is_step;          /* of `shrink` */
    bool is_for_whole_run; /* an override cannot set it */
} WsOption;

/* Ends with a NULL name. */
extern const WsOption ws_options[];

const WsOption *ws_option_find(const char *name);

/* The nearest name among the options of these commands, or NULL. */
const char *ws_option_suggest(const char *typed, guint commands);

#define WS_VARIABLE_PREFIX "WHEELSEAL_"

/* "WHEELSEAL_WHEEL_DIR". */
char *ws_option_variable(const WsOption *option);

/* The words of a placeholder such as "a|b", as a string list; NULL if it is not a choice. */
GPtrArray *ws_option_choices(const WsOption *option);

/* Fails with "there is no KIND "TYPED"; did you mean NEAREST?", or if that is NULL "see MANUAL". */
bool ws_fail_unknown(GError **error, const char *kind, const char *typed, const char *nearest,
                     const char *manual);

/* "-w, --wheel-dir DIR". */
char *ws_option_usage(const WsOption *option);

/* Its help, then its default, its other variable and whether it can be repeated. */
char *ws_option_describe(const WsOption *option);

typedef struct {
    const char *name;
    WsCommand id;
    const char *operands;
    guint fewest_operands;
    guint most_operands;
    const char *summary;
    const char *example; /* what follows the command's name */
    const char *common;  /* the options that its help lists first, with spaces between */
} WsCommandInfo;

/* Ends with a NULL name. */
extern const WsCommandInfo ws_commands[];

/* "repair and reseal", for a set of WsCommand. */
char *ws_commands_describe(guint commands);

/* What the placeholders of several options stand for. Ends with a NULL name. */
typedef struct {
    const char *name, *meaning;
} WsPlaceholder;

extern const WsPlaceholder ws_placeholders[];

/* What each exit status means. Ends with NULL. */
extern const char *const ws_status_meanings[];
