/* One TOML table of a recipe, whose keys are the options' names. */
#pragma once

#include "base/error.h"

#include <jansson.h>

typedef struct {
    const char *path;
    char **environment;
} WsRecipeFile;

typedef struct {
    GPtrArray *select; /* globs for a wheel's file name; NULL in the main table */
    GPtrArray *layer;
} WsRecipeTable;

void ws_recipe_table_free(WsRecipeTable *table);

/* Adds the table in `node` (recipe/toml.h) to `tables`, and then its overrides. */
bool ws_recipe_table_read(const WsRecipeFile *file, const json_t *node, GPtrArray *tables,
                          GError **error);
