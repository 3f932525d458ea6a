/* From a value as a recipe has it to the value that a flag would have. */
#pragma once

#include "command/settings/options.h"

/* Replaces ${NAME} and ${NAME:-default}. An empty variable is not set. */
char *ws_expand_variables(const char *text, char **environment, GError **error);

/* Puts `folder` in front of each relative path in the option's value. */
char *ws_expand_paths(const WsOption *option, const char *value, const char *folder,
                      GError **error);
