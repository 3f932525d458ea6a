/* Settings from a file: wheelseal.toml, or [tool.wheelseal] of pyproject.toml. */
#pragma once

#include "base/base.h"

typedef struct {
    GPtrArray *select; /* globs for a wheel's file name; NULL in the main table */
    GPtrArray *layer;  /* see settings/layer.h */
} WsRecipeTable;

typedef struct {
    char *path;     /* NULL if there is no file */
    GArray *tables; /* WsRecipeTable: the main one, and then the overrides */
} WsRecipe;

/* Every key and value is checked, but a variable that is not set is an error only where its option
 * is used. Errors name the file and the line. */
WsRecipe *ws_recipe_read(const char *path, char **environment, GError **error);

/* Reads the working directory's recipe. If there is none, the result is empty. */
WsRecipe *ws_recipe_find(char **environment, GError **error);

void ws_recipe_free(WsRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRecipe, ws_recipe_free)
