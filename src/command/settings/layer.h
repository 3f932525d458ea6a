/* A layer is what one source says, in order: the flags, the environment or a table of a recipe. It
 * is a GPtrArray of WsAssignment. */
#pragma once

#include "command/settings/settings.h"

typedef enum {
    WS_SOURCE_TYPED,           /* a flag, or WHEELSEAL_<NAME> */
    WS_SOURCE_RECIPE,          /* which serves many wheels and commands */
    WS_SOURCE_COMMON_VARIABLE, /* which may be meant for another program */
} WsSource;

typedef struct {
    const WsOption *option;
    char *value;   /* NULL restores the default */
    char *origin;  /* for messages: "--jobs", "MAX_JOBS" or "wheelseal.toml:3: jobs" */
    GError *fault; /* why there is no value, which matters only if it is used; or NULL */
    WsSource source;
} WsAssignment;

GPtrArray *ws_layer_new(void);

/* Accepts any value: a bad one is an error when it is used. */
WsAssignment *ws_layer_defer(GPtrArray *layer, const WsOption *option, const char *value,
                             const char *origin);

/* Refuses a bad value, and one that contradicts the rest of the layer. */
bool ws_layer_add(GPtrArray *layer, const WsOption *option, const char *value, const char *origin,
                  GError **error);

/* WHEELSEAL_<NAME>, and before it the option's other variable. An empty variable is not set. */
GPtrArray *ws_layer_from_environment(char **environment);

/* The WHEELSEAL_ variables that set no option, as a string list. */
GPtrArray *ws_environment_find_strays(char **environment);

typedef enum {
    WS_SCOPE_RUN, /* only the options that no override can set */
    WS_SCOPE_WHEEL,
} WsScope;

/* Do they ask `shrink` for one of its steps? */
bool ws_settings_name_a_step(const WsSettings *settings);

/* What `layers` say to this command. The last value of an option wins, but lists add up. */
WsSettings *ws_layers_resolve(const GPtrArray *layers, WsCommand command, WsScope scope,
                              GError **error);
