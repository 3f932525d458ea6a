/* The text of --help. */
#pragma once

#include "command/settings/commands.h"

/* For one command, or if it is NULL for the program. */
void ws_help_write(GString *out, const WsCommandInfo *command);
