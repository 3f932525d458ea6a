/* The commands, as the parser, the help and the manual know them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    WS_REPAIR = 1 << 0,
    WS_CHECK = 1 << 1,
    WS_RESEAL = 1 << 2,
    WS_SHOW = 1 << 3,
    WS_DIFF = 1 << 4,
    WS_RULES = 1 << 5,
    WS_EVERY_COMMAND = (1 << 6) - 1,
} WsCommand;

typedef struct {
    const char *name;
    WsCommand id;
    const char *operands;
    guint fewest_operands;
    guint most_operands;
    const char *summary;
    const char *example; /* what follows the command's name */
} WsCommandInfo;

/* Ends with a NULL name. */
extern const WsCommandInfo ws_commands[];

/* "repair and reseal", for a set of WsCommand. */
char *ws_commands_describe(guint commands);

/* What each exit status means. Ends with NULL. */
extern const char *const ws_status_meanings[];
