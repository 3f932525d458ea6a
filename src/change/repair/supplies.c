#include "change/repair/supplies.h"

#include "change/repair/family.h"
#include "change/repair/part.h"
#include "platform/library.h"

static void clear_supply(void *supply)
{
    g_free(((WsSupply *)supply)->pattern);
    g_free(((WsSupply *)supply)->file_name);
    g_free(((WsSupply *)supply)->displaced);
}

/* Takes the strings of `supply`. */
static bool open_supply(const WsRepair *repair, GArray *supplies, WsSupply supply,
                        const char *typed, GError **error)
{
    g_autofree char *path = ws_root_typed_path(repair->root, typed);
    g_autoptr(GError) failure = NULL;
    supply.object = ws_root_open_library(repair->root, path, repair->platform, &failure);
    g_array_append_val(supplies, supply);
    return supply.object || ws_fail(error, WS_ERROR_USAGE, "%s: %s; name a shared library for %s",
                                    supply.pattern ? "--replace" : "--add-lib", failure->message,
                                    repair->platform.arch->name);
}

const WsObject *ws_supplies_find(const GArray *supplies, const char *soname)
{
    WS_EACH_IN_ARRAY (const WsSupply, supply, supplies)
        if (g_str_equal(ws_object_soname(supply->object), soname))
            return supply->object;
    return NULL;
}

/* To replace a library that opens its parts is to replace them too. They come first, or a pattern
 * such as libcudnn* would make each of them the head. */
static bool supply_families(const WsRepair *repair, const WsTree *tree, GArray *supplies,
                            GError **error)
{
    g_autoptr(GPtrArray) heads = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsSupply, supply, supplies) {
        g_autoptr(GPtrArray) parts = ws_library_dlopen_targets(ws_object_soname(supply->object));
        g_autoptr(GPtrArray) namesakes =
            ws_tree_find_anywhere(tree, ws_object_soname(supply->object), false);
        if (parts->len > 0 && (supply->pattern || namesakes->len > 0))
            g_ptr_array_add(heads, supply->object);
    }
    WS_EACH (const WsObject, head, heads) {
        g_autoptr(GPtrArray) siblings = ws_family_siblings(repair, head, error);
        if (!siblings)
            return false;
        WS_EACH (WsObject, sibling, siblings) {
            const char *soname = ws_object_soname(sibling);
            if (!ws_supplies_find(supplies, soname))
                g_array_prepend_vals(
                    supplies, &(WsSupply){sibling, ws_library_stem(soname), .is_implied = true}, 1);
        }
    }
    return true;
}

static bool open_supplies(const WsRepair *repair, const WsTree *tree, GArray *supplies,
                          GError **error)
{
    const WsRepairOptions *options = repair->options;
    WS_EACH (const char, pair, options->replace) {
        const char *file = NULL;
        char *pattern = ws_text_split_pair(pair, &file);
        if (!open_supply(repair, supplies, (WsSupply){.pattern = pattern}, file, error))
            return false;
    }
    WS_EACH (const char, file, options->add_lib)
        if (!open_supply(repair, supplies, (WsSupply){.file_name = g_path_get_basename(file)}, file,
                         error))
            return false;
    if (!supply_families(repair, tree, supplies, error))
        return false;
    WS_EACH_IN_ARRAY (const WsSupply, supply, supplies)
        if (!ws_hash_source(supply->object, error))
            return false;
    return true;
}

GArray *ws_supplies_open(const WsRepair *repair, const WsTree *tree, GError **error)
{
    g_autoptr(GArray) supplies = ws_array_new(sizeof(WsSupply), clear_supply);
    return open_supplies(repair, tree, supplies, error) ? g_steal_pointer(&supplies) : NULL;
}

void ws_supply_note_displaced(WsSupply *supply, const char *library)
{
    if (!supply->displaced)
        supply->displaced = g_strdup(library);
}
