/* Conveniences over jansson. */
#pragma once

#include "base/base.h"

#include <jansson.h>

/* WS_EACH_IN_JSON (item, array) { ... } visits an array, which may be NULL. */
#define WS_EACH_IN_JSON(item, array)                                            \
    for (guint item##_index = 0, item##_more = 1; item##_more; item##_more = 0) \
        for (json_t *item = NULL; (item = json_array_get(array, item##_index)); item##_index++)

/* A string of any bytes: those that are not UTF-8 become \xNN. NULL gives NULL, which
 * json_object_set_new(), json_array_append_new() and the "o*" of json_pack() leave out. */
json_t *ws_json_text(const char *text);
json_t *ws_json_take_text(char *text);
json_t *ws_json_texts(const GPtrArray *strings);

json_t *ws_json_count(guint64 count);

/* A field that is absent gives NULL. */
const char *ws_json_get_text(const json_t *object, const char *key);

/* Lends a field that we wrote ourselves, so that its absence is a bug. */
json_t *ws_json_require(const json_t *object, const char *key);

/* A new array. The sort is stable, and `compare` is given pointers to json_t pointers. */
json_t *ws_json_sorted(const json_t *array, GCompareFunc compare);
