/* The commands, as the parser, the help and the manual know them. */
#pragma once

#include "report/result.h"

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
