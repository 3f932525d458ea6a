/* One TOML table of a recipe, whose keys are the options' names. */
#pragma once

#include "command/recipe/recipe.h"

#include <jansson.h>

typedef struct {
    const char *path;
    char **environment;
    GArray *tables; /* WsRecipeTable */
} WsRecipeFile;

/* Adds the table in `node` (recipe/toml.h) to file->tables, and then its overrides. */
bool ws_recipe_table_read(const WsRecipeFile *file, const json_t *node, GError **error);
