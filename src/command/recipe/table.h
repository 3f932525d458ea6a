/* One TOML table of a recipe, whose keys are the options' names. */
#pragma once

#include "command/recipe/recipe.h"
#include "command/settings/options.h"

#include <jansson.h>

typedef struct {
    const char *path;
    char **environment;
    GArray *tables; /* WsRecipeTable */
} WsRecipeFile;

/* Adds the table in `node` (recipe/toml.h) to file->tables, and then its overrides. */
bool ws_recipe_table_read(const WsRecipeFile *file, const json_t *node, GError **error);

/* Replaces ${NAME} and ${NAME:-default}. An empty variable is not set. */
char *ws_expand_variables(const char *text, char **environment, GError **error);

/* Puts `folder` in front of each relative path in the option's value. */
char *ws_expand_paths(const WsOption *option, const char *value, const char *folder,
                      GError **error);
