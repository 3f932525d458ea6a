#include "command/recipe/toml.h"

// Compiled in, and without exceptions, so that little of the C++ runtime is needed.
#define TOML_HEADER_ONLY 1
#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

static json_t *convert_node(const toml::node &node);

static json_t *convert_value(const toml::node &node)
{
    if (const auto *table = node.as_table()) {
        json_t *object = json_object();
        for (const auto &[key, child] : *table)
            json_object_setn_new(object, key.data(), key.length(), convert_node(child));
        return object;
    }
    if (const auto *items = node.as_array()) {
        json_t *array = json_array();
        for (const auto &child : *items)
            json_array_append_new(array, convert_node(child));
        return array;
    }
    if (const auto *text = node.as_string())
        return json_stringn(text->get().data(), text->get().size());
    if (const auto *integer = node.as_integer())
        return json_integer(integer->get());
    if (const auto *real = node.as_floating_point())
        return json_real(real->get());
    if (const auto *flag = node.as_boolean())
        return json_boolean(flag->get());
    return json_null();
}

static json_t *convert_node(const toml::node &node)
{
    return json_pack("{s:I, s:o?}", "line", json_int_t{node.source().begin.line}, "value",
                     convert_value(node));
}

json_t *ws_toml_parse(const char *text, gsize size, guint *line, char **message)
{
    toml::parse_result result = toml::parse(std::string_view(text, size));
    if (result)
        return convert_node(result.table());
    std::string_view description = result.error().description();
    *line = result.error().source().begin.line;
    *message = g_strndup(description.data(), description.size());
    return nullptr;
}
