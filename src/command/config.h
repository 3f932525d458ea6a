/* Every source of settings, and what they come to for one command and one wheel. */
#pragma once

#include "command/recipe/recipe.h"
#include "command/settings/layer.h"

/* Each beats the one before it. All but the flags may be NULL. */
typedef struct {
    WsRecipe *recipe;
    GPtrArray *environment;     /* a layer */
    GPtrArray *flags;           /* a layer */
    GPtrArray *stray_variables; /* from ws_environment_find_strays() */
} WsConfig;

void ws_config_clear(WsConfig *config);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsConfig, ws_config_clear)

/* The settings that concern the whole run, such as the report's format. */
WsSettings *ws_config_for_run(const WsConfig *config, WsCommand command, GError **error);

/* With the overrides that select this wheel. The settings are checked against each other, and the
 * patterns of --with and --baseline are expanded. */
WsSettings *ws_config_for_wheel(const WsConfig *config, WsCommand command, const char *path,
                                GError **error);

/* Adds the matching paths, sorted, to a string list. A path that exists or has no wildcard stands
 * for itself. The error does not name the pattern. */
bool ws_pattern_expand(const char *pattern, GPtrArray *paths, GError **error);

/* For a pattern that must match exactly one path. The error names it. */
char *ws_pattern_expand_one(const char *pattern, GError **error);
