#include "change/execute.h"

#include "change/sbom.h"
#include "wheel/open.h"

typedef struct {
    WsPlan *plan;
    WsWheel *wheel;
    const WsExecutor *executor;
    GPtrArray *operations; /* of this stage, lent */
    GHashTable *removed;   /* a set of WsMember: a run of removals is carried out at once */
} Stage;

/* Edits are made before any operation is applied, so their members have yet to move. */
static void load_edited_members(const Stage *stage)
{
    g_autoptr(GHashTable) moved = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (WsOperation, operation, stage->operations) {
        if (operation->kind != WS_OP_MOVE && operation->kind != WS_OP_EDIT)
            continue;
        WsMember *member = g_hash_table_lookup(moved, operation->member);
        member = member ? member : ws_wheel_find(stage->wheel, operation->member);
        if (operation->kind == WS_OP_MOVE) {
            g_hash_table_insert(moved, operation->destination, member);
        } else {
            g_assert(member && member->content && member->binary);
            operation->content = ws_content_ref(member->content);
            operation->binary = ws_binary_ref(member->binary);
        }
    }
}

static void edit(const Stage *stage, WsOperation *operation, WsMember *member,
                 const WsRewrite *rewrite)
{
    bool is_replaced = rewrite->is_repacked || rewrite->is_stripped;
    operation->has_effect = is_replaced || rewrite->relinked;
    operation->verb = rewrite->relinked ? "edit" : NULL;
    g_free(operation->reason);
    operation->reason = g_strdup(rewrite->relinked);
    if (is_replaced)
        ws_member_replace(member, operation->content, operation->binary);
    else if (rewrite->relinked)
        ws_member_edit(member, operation->content, operation->binary);
    ws_rewrite_report(stage->plan, operation, rewrite);
}

/* What cannot be read counts as different. */
static bool has_bytes(const Stage *stage, const WsMember *member, const WsContent *content)
{
    WsChecksums sums;
    if (member->size != ws_content_size(content) || member->is_symlink ||
        !ws_checksums_of_content(content, &sums, NULL))
        return false;
    if (member->has_sums)
        return ws_sha256_equal(&member->sums.sha256, &sums.sha256);
    if (!member->content && member->entry->crc != sums.crc)
        return false;
    WsSha256 present;
    g_autoptr(WsContent) bytes =
        ws_wheel_member_bytes(stage->wheel, member, stage->executor->work->temp_dir, NULL);
    return bytes && ws_sha256_of_content(bytes, &present, NULL) &&
           ws_sha256_equal(&present, &sums.sha256);
}

/* All that a bundled library's bytes depend on, so that it is compressed once for all wheels. */
static char *make_pack_key(const WsRepairOptions *options, const WsOperation *operation,
                           const WsRewrite *rewrite)
{
    g_autofree char *source = ws_sha256_hex(&operation->provenance.sha256);
    return g_strdup_printf("%s %d %d %s\n%s", source, options->strip, rewrite->is_stripped,
                           options->strip_program ? options->strip_program : "",
                           rewrite->relinked ? rewrite->relinked : "");
}

static void add(const Stage *stage, WsOperation *operation, WsMember *member,
                const WsRewrite *rewrite)
{
    /* Another tool may have bundled the same library with another mode, which is no difference. */
    bool is_bundled = operation->provenance.path != NULL;
    operation->has_effect = !member ||
                            (!is_bundled && member->is_executable != operation->is_executable) ||
                            !has_bytes(stage, member, operation->content);
    if (operation->has_effect) {
        member =
            ws_wheel_put(stage->wheel, operation->member, operation->content, operation->binary);
        if (operation->provenance.donor && !rewrite->is_stripped) {
            ws_member_borrow(member, operation->provenance.donor->zip,
                             operation->provenance.original);
            if (rewrite->relinked)
                ws_member_edit(member, operation->content, operation->binary);
        }
        member->is_executable = operation->is_executable;
        member->pack_key =
            is_bundled ? make_pack_key(stage->executor->options, operation, rewrite) : NULL;
        ws_rewrite_report(stage->plan, operation, rewrite);
    }
    member->is_placed |= operation->is_placed;
}

/* Says whether that changed the member. */
static bool store_headers(const Stage *stage, const WsMember *member, const WsHeaders *headers)
{
    g_autoptr(WsContent) content = ws_content_take_string(ws_headers_format(headers));
    return !has_bytes(stage, member, content) &&
           ws_wheel_put(stage->wheel, member->name, content, NULL);
}

static void set_field(const Stage *stage, WsOperation *operation, const WsMember *member)
{
    const WsWheel *wheel = stage->wheel;
    WsHeaders *headers =
        member == ws_wheel_find_info(wheel, "WHEEL") ? wheel->wheel_file : wheel->metadata;
    ws_headers_set(headers, operation->field, operation->value);
    operation->has_effect = store_headers(stage, member, headers);
}

static bool move(WsWheel *wheel, WsMember *member, const char *name, GError **error)
{
    if (ws_wheel_find(wheel, name))
        return ws_refuse(error, &ws_rule_member_conflict,
                         "%s must move to %s, which is taken; --remove one of the two",
                         member->name, name);
    ws_wheel_rename(wheel, member, name);
    return true;
}

static void update_wheel_file(const Stage *stage, bool is_renamed)
{
    const WsWheel *wheel = stage->wheel;
    static const char *const single_use[] = {"Wheel-Version", "Root-Is-Purelib", "Build"};
    WsHeaders *headers = wheel->wheel_file;
    ws_headers_close_gaps(headers);
    for (guint i = 0; i < G_N_ELEMENTS(single_use); i++) {
        g_autoptr(GPtrArray) values = ws_headers_get_all(headers, single_use[i]);
        if (values->len > 1) /* installers read the first */
            ws_headers_set(headers, single_use[i], values->pdata[0]);
    }
    g_autoptr(GPtrArray) listed = ws_headers_get_all(headers, "Tag");
    g_autoptr(GPtrArray) named = ws_wheel_name_triples(wheel->name);
    ws_strings_sort(listed);
    g_autofree char *old_tags = NULL;
    if (!ws_strings_equal(listed, named)) {
        old_tags = listed->len ? ws_strings_summarize(listed, 2) : g_strdup("none");
        ws_headers_set_all(headers, "Tag", named);
    }
    if (g_strcmp0(ws_headers_get(headers, "Build"), wheel->name->build) != 0)
        ws_headers_set(headers, "Build", wheel->name->build);

    const WsMember *member = ws_wheel_find_info(wheel, "WHEEL");
    if (store_headers(stage, member, headers))
        ws_plan_note(stage->plan, "update", member->name, "%s%s", old_tags ? "its tags were " : "",
                     old_tags ? old_tags : "")
            ->is_routine = is_renamed;
}

static bool move_folder(const Stage *stage, const char *from, const char *to, GError **error)
{
    if (g_str_equal(from, to))
        return true;
    ws_plan_note(stage->plan, "rename", from, "to %s", to);
    WS_EACH (WsMember, member, stage->wheel->members) {
        const char *rest = ws_path_below(member->name, from);
        g_autofree char *name = rest ? g_strconcat(to, "/", rest, NULL) : NULL;
        if (name && !move(stage->wheel, member, name, error))
            return false;
    }
    return true;
}

/* pip takes any top folder that ends so, and uv only the one that is spelled like .dist-info. */
static bool respell_data_folder(const Stage *stage, const char *name, GError **error)
{
    g_autofree char *found = NULL;
    WS_EACH (const WsMember, member, stage->wheel->members) {
        g_autofree char *top = ws_path_top(member->name);
        if (!ws_glob_matches("*-*.data", top) || !ws_path_below(member->name, top))
            continue;
        if (!found)
            found = g_steal_pointer(&top);
        else if (!g_str_equal(top, found))
            return ws_refuse(
                error, &ws_rule_member_conflict,
                "the wheel has both %s and %s, and installers accept only one; --remove the other",
                found, top);
    }
    return !found || move_folder(stage, found, name, error);
}

static bool rename_wheel(const Stage *stage, WsOperation *operation, GError **error)
{
    WsWheel *wheel = stage->wheel;
    ws_wheel_name_free(wheel->name);
    const WsWheelName *name = wheel->name = g_steal_pointer(&operation->name);
    g_autofree char *old_name = wheel->file_name;
    wheel->file_name = ws_wheel_name_format(name);
    if (wheel->wheel_file)
        update_wheel_file(stage, !g_str_equal(old_name, wheel->file_name));

    g_autofree char *old_info = wheel->dist_info;
    wheel->dist_info = g_strdup_printf("%s-%s.dist-info", name->project, name->version);
    g_autofree char *data = g_strdup_printf("%s-%s.data", name->project, name->version);
    return move_folder(stage, old_info, wheel->dist_info, error) &&
           respell_data_folder(stage, data, error);
}

static void flush_removals(const Stage *stage)
{
    if (g_hash_table_size(stage->removed) > 0)
        ws_wheel_remove_all(stage->wheel, stage->removed);
    g_hash_table_remove_all(stage->removed);
}

static bool apply(const Stage *stage, WsOperation *operation, const WsRewrite *rewrite,
                  GError **error)
{
    if (operation->kind == WS_OP_NOTE)
        return true;
    if (operation->kind != WS_OP_REMOVE)
        flush_removals(stage);
    operation->has_effect = true;
    if (operation->kind == WS_OP_RENAME)
        return rename_wheel(stage, operation, error);
    WsMember *member = ws_wheel_find(stage->wheel, operation->member);
    g_assert(member || operation->kind == WS_OP_ADD);
    switch (operation->kind) {
    case WS_OP_ADD:
        add(stage, operation, member, rewrite);
        return true;
    case WS_OP_REMOVE:
        g_hash_table_add(stage->removed, member);
        return true;
    case WS_OP_MOVE:
        member->is_executable |= operation->is_executable;
        return move(stage->wheel, member, operation->destination, error);
    case WS_OP_COPY:
        ws_member_become_copy(member, ws_wheel_find(stage->wheel, operation->destination));
        return true;
    case WS_OP_EDIT:
        edit(stage, operation, member, rewrite);
        return true;
    case WS_OP_SET:
        set_field(stage, operation, member);
        return true;
    default:
        g_assert_not_reached();
    }
}

static bool run_stage(const Stage *stage, GError **error)
{
    load_edited_members(stage);
    g_autoptr(GArray) rewrites = ws_rewrite_binaries(stage->operations, stage->executor, error);
    if (!rewrites)
        return false;
    WsPlan *plan = stage->plan;
    bool needs_parsing = false;
    WS_EACH (WsOperation, operation, stage->operations) {
        if (!apply(stage, operation, &g_array_index(rewrites, WsRewrite, operation_index), error))
            return false;
        plan->executed++;
        needs_parsing |=
            operation->is_placed || (operation->has_effect && operation->member &&
                                     ws_path_below(operation->member, stage->wheel->dist_info));
    }
    flush_removals(stage);
    if ((needs_parsing && !ws_wheel_parse_info(stage->wheel, error)) ||
        !ws_sbom_plan(stage->wheel, stage->operations, stage->executor->root, plan, error))
        return false;
    /* The notes and the SBOM that followed from the stage. */
    for (; plan->executed < plan->operations->len; plan->executed++)
        if (!apply(stage, plan->operations->pdata[plan->executed], &(WsRewrite){0}, error))
            return false;
    flush_removals(stage);
    return true;
}

bool ws_plan_execute(WsPlan *plan, WsWheel *wheel, const WsExecutor *executor, GError **error)
{
    g_autoptr(GPtrArray) operations = g_ptr_array_new();
    for (guint i = plan->executed; i < plan->operations->len; i++)
        g_ptr_array_add(operations, plan->operations->pdata[i]);
    g_autoptr(GHashTable) removed = g_hash_table_new(NULL, NULL);
    bool is_done = operations->len == 0 ||
                   run_stage(&(Stage){plan, wheel, executor, operations, removed}, error);
    /* The plan outlives the wheel, and must not keep its files open. */
    WS_EACH (WsOperation, operation, operations)
        ws_operation_set_bytes(operation, NULL, NULL);
    ws_wheel_sort(wheel);
    return is_done;
}
