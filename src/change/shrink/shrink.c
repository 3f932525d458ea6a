#include "change/shrink/steps.h"

#include "platform/target.h"

/* `owners` leads from a build id to the first binary that has it. Copies share one debug file. */
static bool has_own_build_id(GHashTable *owners, WsBinary *binary)
{
    const WsBinary *owner = binary->build_id ? g_hash_table_lookup(owners, binary->build_id) : NULL;
    if (binary->build_id && !owner)
        g_hash_table_insert(owners, (char *)binary->build_id, binary);
    return binary->build_id && (!owner || ws_binary_resembles(owner, binary));
}

/* Under --strip, the debug file keeps the symbol table too. */
static void plan_strip(const WsShrinkRequest *request, const WsMember *member, WsOperation *edit,
                       GHashTable *owners, WsPlan *plan)
{
    WsBinary *binary = member->binary;
    const char *folder = request->options->split_debug;
    edit->strips = request->shared->strip || request->shared->strip_debug;
    if (!folder || binary->is_debug_file ||
        !(binary->debug_bytes > 0 || (request->shared->strip && binary->has_symbol_table)))
        return;
    if (has_own_build_id(owners, binary)) {
        g_autofree char *name =
            g_strdup_printf(".build-id/%.2s/%s.debug", binary->build_id, binary->build_id + 2);
        edit->debug_path = g_build_filename(folder, name, NULL);
    } else if (binary->debug_bytes > 0) {
        ws_plan_report(plan, &ws_rule_build_id_missing, member->name,
                       "the binary has no unique build id, so its debug sections %s",
                       edit->strips ? "are stripped without being saved" : "are kept");
    }
}

bool ws_plan_shrink(const WsShrinkRequest *request, WsPlan *plan, WsLoading **before,
                    GError **error)
{
    WsPlatform platform = ws_wheel_platform(request->wheel);
    g_autoptr(GHashTable) edits = g_hash_table_new(NULL, NULL);
    WS_EACH (WsMember, member, request->wheel->members)
        if (ws_platform_runs(platform, member->binary))
            g_hash_table_insert(edits, member,
                                ws_plan_add(plan, WS_OP_EDIT, "edit", member->name, NULL));
    if ((request->shared->dedupe && !ws_plan_dedupe(request, edits, plan, before, error)) ||
        !ws_plan_gpu_code(request, edits, plan, error))
        return false;
    g_autoptr(GHashTable) owners = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsMember, member, request->wheel->members)
        if (g_hash_table_contains(edits, member))
            plan_strip(request, member, g_hash_table_lookup(edits, member), owners, plan);
    return true;
}
