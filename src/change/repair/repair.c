#include "change/repair/steps.h"

static void clear_given(void *pointer)
{
    WsGiven *given = pointer;
    g_free(given->pattern);
    g_free(given->file_name);
    g_free(given->displaced);
}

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

static void free_planned(void *pointer)
{
    WsPlanned *planned = pointer;
    g_ptr_array_unref(planned->dependencies);
    g_ptr_array_unref(planned->disputed);
    g_ptr_array_unref(planned->opened_as);
    g_ptr_array_unref(planned->more_names);
    g_free(planned->member_name);
    g_free(planned->folder);
    ws_relink_unref(planned->relink);
    g_free(planned);
}

static GHashTable *new_memo(void)
{
    return g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
}

static bool choose_lib_dir(WsRepair *repair, GError **error)
{
    const WsRepairOptions *options = repair->in.options;
    g_autofree char *folder =
        options->lib_dir ? g_strdup(options->lib_dir)
                         : g_strconcat(repair->in.wheel->name->project, options->lib_sdir, NULL);
    repair->lib_dir = ws_path_normalize(folder);
    return ws_check_lib_dir(folder, error) || ws_fail_within(error, "--lib-sdir");
}

WsRepair *ws_repair_new(const WsRepairRequest *request, WsPlan *plan, GError **error)
{
    g_autoptr(WsRepair) repair = g_new(WsRepair, 1);
    *repair = (WsRepair){
        .in = *request,
        .plan = plan,
        .tree = ws_tree_new(request->wheel, request->companions, request->platform),
        .sbom = ws_sbom_read(request->wheel, error),
        .used_options = g_hash_table_new(NULL, NULL),
        .excluded = ws_strings_new(),
        .given = ws_array_new(sizeof(WsGiven), clear_given),
        .successors = g_hash_table_new(NULL, NULL),
        .library_path = ws_strings_new(),
        .ld_library_path = ws_strings_new(),
        .last_folders = ws_strings_new(),
        .system_folders = ws_strings_new(),
        .hashed_copies = ws_index_new(),
        .builds = new_memo(),
        .found = new_memo(),
        .guessed = new_memo(),
        .in_use = g_hash_table_new(ws_hash_text, g_str_equal),
        .processes = g_ptr_array_new_with_free_func(free_process),
        .planned = g_ptr_array_new(),
        .by_object = g_hash_table_new_full(NULL, NULL, NULL, free_planned),
    };
    if (!repair->sbom || !choose_lib_dir(repair, error) || !ws_overrides_read(repair, error))
        return NULL;
    WS_EACH (const char, pattern, request->rules->exclude)
        ws_strings_add_once(repair->excluded, pattern);
    ws_libraries_set_up(repair);
    return ws_graph_build(repair, error) ? g_steal_pointer(&repair) : NULL;
}

void ws_repair_free(WsRepair *repair)
{
    if (!repair)
        return;
    GHashTable *tables[] = {repair->used_options, repair->successors, repair->hashed_copies,
                            repair->builds,       repair->found,      repair->guessed,
                            repair->in_use,       repair->by_object};
    GPtrArray *arrays[] = {repair->excluded,     repair->library_path,   repair->ld_library_path,
                           repair->last_folders, repair->system_folders, repair->processes,
                           repair->planned};
    for (guint i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    for (guint i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_ptr_array_unref(arrays[i]);
    g_array_unref(repair->given);
    json_decref(repair->sbom);
    ws_tree_free(repair->tree);
    g_free(repair->lib_dir);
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

static bool require_replacements_used(const WsRepair *repair, GError **error)
{
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (given->pattern && !given->displaced && !given->is_implied)
            return ws_refuse(error, &ws_rule_option_unused,
                             "--replace %s matches no library that the wheel has or would bundle; "
                             "`wheelseal show` lists them, and --add-lib bundles one that nothing "
                             "needs",
                             given->pattern);
    return true;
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
    if (!require_replacements_used(repair, error) || !ws_check_symbols(repair, error) ||
        !ws_name_binaries(repair, error) || !ws_relink_binaries(repair, error))
        return false;
    const WsRepairOptions *options = repair->in.options;
    warn_of_unused(repair, "drop", options->drop, "library that the wheel has or needs");
    warn_of_unused(repair, "rpath", options->rpath, "library or program");
    ws_append_operations(repair);
    ws_warn_of_lookups(repair);
    return true;
}
