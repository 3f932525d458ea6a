#include "change/repair/steps.h"

static void free_process(void *pointer)
{
    WsProcess *process = pointer;
    ws_link_map_free(process->before);
    ws_link_map_free(process->wanted);
    ws_link_map_free(process->unaided);
    g_hash_table_unref(process->stand_ins);
    g_hash_table_unref(process->originals);
    g_free(process);
}

WsRepair *ws_repair_new(const WsRepairRequest *request, WsPlan *plan, GError **error)
{
    const WsRepairOptions *options = request->options;
    g_autofree char *lib_dir =
        options->lib_dir ? g_strdup(options->lib_dir)
                         : g_strconcat(request->wheel->name->project, options->lib_sdir, NULL);
    GPtrArray *blocks = g_ptr_array_new_with_free_func(g_free);
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    GPtrArray *beside = ws_own(lists, g_ptr_array_new());
    g_ptr_array_extend(beside, (GPtrArray *)request->companions, NULL, NULL);
    g_ptr_array_extend(beside, (GPtrArray *)request->donors, NULL, NULL);
    g_autoptr(WsRepair) repair = g_new(WsRepair, 1);
    *repair = (WsRepair){
        .in = *request,
        .plan = plan,
        .lib_dir = ws_own(blocks, ws_path_normalize(lib_dir)),
        .beside = beside,
        .tree = ws_tree_new(request->wheel, beside, request->platform),
        .sbom = ws_sbom_read(request->wheel, error),
        .used_options = ws_own(tables, g_hash_table_new(NULL, NULL)),
        .excluded = ws_own(lists, ws_strings_new()),
        .given = ws_array_new(sizeof(WsGiven), NULL),
        .successors = ws_own(tables, g_hash_table_new(NULL, NULL)),
        .system_folders = ws_own(lists, ws_strings_new()),
        .hashed_copies = ws_own(tables, ws_index_new()),
        .builds = ws_own(tables, ws_table_new(NULL)),
        .exchanged = ws_own(tables, ws_index_new()),
        .absorbed = ws_own(tables, ws_table_new(NULL)),
        .vacated = ws_own(tables, g_hash_table_new(ws_hash_text, g_str_equal)),
        .shared = ws_own(tables, g_hash_table_new(ws_hash_text, g_str_equal)),
        .found = ws_own(tables, ws_table_new(NULL)),
        .guessed = ws_own(tables, ws_table_new(NULL)),
        .in_use = ws_own(tables, g_hash_table_new(ws_hash_text, g_str_equal)),
        .processes = ws_own(lists, g_ptr_array_new_with_free_func(free_process)),
        .remaining = ws_own(lists, g_ptr_array_new()),
        .planned = ws_own(lists, g_ptr_array_new()),
        .by_object = ws_own(tables, g_hash_table_new(NULL, NULL)),
        .blocks = blocks,
        .lists = lists,
        .tables = tables,
    };
    if (!repair->sbom ||
        !(ws_check_lib_dir(lib_dir, error) || ws_fail_within(error, "--lib-sdir")) ||
        !ws_overrides_read(repair, error))
        return NULL;
    WS_EACH (const char, pattern, request->rules->exclude)
        ws_strings_add_once(repair->excluded, pattern);
    repair->loader = (WsLoader){repair->tree, repair->excluded};
    ws_libraries_set_up(repair);
    if (!ws_exchange_set_up(repair, error) || !ws_graph_build(repair, error))
        return NULL;
    ws_exchange_settle(repair);
    return g_steal_pointer(&repair);
}

void ws_repair_free(WsRepair *repair)
{
    if (!repair)
        return;
    WS_EACH (const WsPlanned, planned, repair->planned)
        ws_relink_unref(planned->relink);
    g_ptr_array_unref(repair->tables);
    g_ptr_array_unref(repair->lists);
    g_ptr_array_unref(repair->blocks);
    g_array_unref(repair->given);
    json_decref(repair->sbom);
    ws_tree_free(repair->tree);
    g_free(repair);
}

WsWheel *ws_repair_preview(const WsRepair *repair)
{
    WsWheel *preview = ws_wheel_new();
    g_autoptr(WsContent) nothing = ws_content_take(NULL, 0);
    WS_EACH (const WsMember, member, repair->in.wheel->members)
        if (member->binary && !member->binary->is_dynamic)
            ws_wheel_put(preview, member->name, nothing, member->binary);
    WS_EACH (const WsPlanned, planned, repair->planned)
        ws_wheel_put(preview, ws_object_label(planned->object), nothing, planned->object->binary);
    return preview;
}

const GPtrArray *ws_repair_excluded(const WsRepair *repair)
{
    return repair->excluded;
}

bool ws_repair_has_used(const WsRepair *repair, const char *pattern)
{
    return g_hash_table_contains(repair->used_options, pattern);
}

static void warn_of_unused(const WsRepair *repair, const char *option, const GPtrArray *values,
                           const char *candidates)
{
    WS_EACH (const char, value, values)
        if (!ws_repair_has_used(repair, value))
            ws_plan_report(repair->plan, &ws_rule_option_unused, NULL, "--%s %s matches no %s",
                           option, value, candidates);
}

bool ws_plan_libraries(WsRepair *repair, GError **error)
{
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (given->pattern && !given->displaced && !given->is_implied)
            return ws_refuse(error, &ws_rule_option_unused,
                             "--replace %s matches no library that the wheel has or would bundle; "
                             "`wheelseal show` lists them, and --add-lib bundles one that nothing "
                             "needs",
                             given->pattern);
    if (!ws_check_symbols(repair, error) || !ws_name_binaries(repair, error) ||
        !ws_relink_binaries(repair, error))
        return false;
    const WsRepairOptions *options = repair->in.options;
    warn_of_unused(repair, "drop", options->drop, "library that the wheel has or needs");
    warn_of_unused(repair, "rpath", options->rpath, "library or program");
    warn_of_unused(repair, "remove-rpath", options->remove_rpath, "search path entry");
    warn_of_unused(repair, "unbundle", options->unbundle,
                   "library that both the wheel and a --with wheel have");
    ws_append_operations(repair);
    ws_warn_of_lookups(repair);
    return ws_plan_requires(repair, error);
}
