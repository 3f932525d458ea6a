/* The only use of toml++, and the project's only C++. */
#pragma once

#include "base/base.h"

#include <jansson.h>

G_BEGIN_DECLS

/* Parses TOML into a tree of nodes, each {"line": N, "value": V}. V is an object or an array of
 * nodes, or a scalar; a date or a time is null. On a syntax error it returns NULL, and sets `line`
 * and `message`, which the caller frees. */
json_t *ws_toml_parse(const char *text, gsize size, guint *line, char **message);

/* These accept NULL. */
static inline json_t *ws_toml_value(const json_t *node)
{
    return json_object_get(node, "value");
}

static inline json_t *ws_toml_child(const json_t *node, const char *key)
{
    return json_object_get(ws_toml_value(node), key);
}

static inline guint ws_toml_line(const json_t *node)
{
    return (guint)json_integer_value(json_object_get(node, "line"));
}

G_END_DECLS
