/* Settings from a file: wheelseal.toml, or [tool.wheelseal] of pyproject.toml. */
#pragma once

#include "base/error.h"

typedef struct WsRecipe WsRecipe;

/* Every key and value is checked, but a variable that is not set is an error only where its option
 * is used. Errors name the file and the line. */
WsRecipe *ws_recipe_read(const char *path, char **environment, GError **error);

/* Reads the working directory's recipe. If there is none, the result is empty. */
WsRecipe *ws_recipe_find(char **environment, GError **error);

void ws_recipe_free(WsRecipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRecipe, ws_recipe_free)

/* NULL if there is no file. */
const char *ws_recipe_path(const WsRecipe *recipe);

/* Lends the main table as a layer (settings/layer.h), then each override that selects the wheel.
 * `wheel_name` may be NULL. */
void ws_recipe_add_layers(const WsRecipe *recipe, const char *wheel_name, GPtrArray *layers);
