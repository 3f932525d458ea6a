/* The command line. Options may stand anywhere, before the command too. */
#pragma once

#include "command/settings/layer.h"

typedef struct {
    const WsCommandInfo *command; /* NULL only with --help or --version */
    GPtrArray *operands;          /* strings, borrowed */
    GPtrArray *flags;             /* a layer */
    WsSettings *own; /* of the flags alone, for those that are needed before any other source */
} WsArguments;

/* `words` follow the program's name, and end with NULL. */
bool ws_arguments_parse(char **words, WsArguments *arguments, GError **error);

void ws_arguments_clear(WsArguments *arguments);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsArguments, ws_arguments_clear)
