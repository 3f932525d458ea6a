/* The command line. Options may stand anywhere, before the command too. */
#pragma once

#include "command/settings/layer.h"

typedef struct {
    const WsCommandInfo *command; /* NULL only with --help or --version */
    GPtrArray *operands;          /* strings, borrowed */
    GPtrArray *flags;             /* a layer */
    WsSettings *own; /* of the flags alone, for those that are needed before any other source */
    char **next;     /* private: the words that are left */
} WsArguments;

/* `words` follow the program's name, and end with NULL. */
bool ws_arguments_parse(char **words, WsArguments *arguments, GError **error);

void ws_arguments_clear(WsArguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsArguments, ws_arguments_clear)

/* The text of --help: for one command, or if it is NULL for the program. */
void ws_help_write(GString *out, const WsCommandInfo *command);
