#include "platform/loader/cost.h"

#include "base/list.h"
#include "base/path.h"

#include <string.h>

#define COPIED_BYTES_PER_STEP 128
#define HASHED_BYTES_PER_STEP 4096
#define LOOKUP_BYTES 32 /* what a look-up in a table is worth, apart from hashing its key */
#define NAMESAKES_PER_STEP 8
#define SLASHES_PER_STEP 8
#define FINDING_STEPS 16

static guint64 cost_of_text(const char *text)
{
    return text ? strlen(text) / COPIED_BYTES_PER_STEP : 0;
}

static guint64 cost_of_search_path(const WsObject *owner, guint64 steps_per_entry)
{
    const char *path = ws_binary_search_path(owner->binary);
    guint64 entries = 1;
    guint64 slashes = 0;
    for (const char *at = path; *at; at++) {
        entries += *at == ':' || *at == '\n';
        slashes += *at == '/';
    }
    guint64 origin = cost_of_text(owner->path);
    return cost_of_text(path) + entries * (steps_per_entry + origin) +
           slashes * (1 + origin) / SLASHES_PER_STEP;
}

guint64 ws_cost_of_search(const WsLoader *loader, const WsMapEntry *dependent,
                          const WsDependency *dependency)
{
    const WsTree *tree = loader->tree;
    g_autoptr(GPtrArray) namesakes =
        ws_tree_find_anywhere(tree, ws_path_base(dependency->name), false);
    guint64 matched =
        ws_dependency_is_pattern(dependency) ? tree->objects->len + tree->foreign->len : 0;
    guint64 steps_per_entry = 1 + cost_of_text(dependency->name) + matched / NAMESAKES_PER_STEP;
    guint64 steps = namesakes->len / NAMESAKES_PER_STEP;
    for (const WsMapEntry *above = dependent; above; above = above->parent)
        steps += cost_of_search_path(above->object, steps_per_entry);
    return steps;
}

guint64 ws_cost_of_link(const WsDependency *dependency)
{
    return (dependency->kind == WS_DEPENDENCY_MISSING ? FINDING_STEPS : 1) +
           cost_of_text(dependency->name) + cost_of_text(dependency->how);
}

guint64 ws_cost_of_judging(const WsLinkMap *map, const WsObject *object)
{
    const WsBinary *elf = object->binary;
    guint64 bytes = 0;
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, elf->imports)
        bytes +=
            LOOKUP_BYTES + strlen(symbol->name) + (symbol->version ? strlen(symbol->version) : 0);
    return cost_of_search_path(object, 1) +
           bytes * MAX(map->entries->len, elf->needed->len) / HASHED_BYTES_PER_STEP;
}
