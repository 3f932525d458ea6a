/* Plans to mend what is only irregular in a wheel, and refuses what is ambiguous or damaged. */
#include "change/planners.h"

#define MOST_LINKS_IN_A_ROW 40 /* as Linux allows */
#define MOST_NAMES_SHOWN 3

bool ws_wheel_require_unambiguous(const WsWheel *wheel, GError **error)
{
    if (!wheel->zip)
        return true;
    WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, wheel->zip->flaws) {
        if (flaw->level != WS_ZIP_AMBIGUOUS)
            continue;
        g_autofree char *names = ws_strings_summarize(flaw->names, MOST_NAMES_SHOWN);
        return ws_refuse(
            error, &ws_rule_zip_structure,
            "%s%s%s, so installers could disagree on what the wheel holds; build it again", names,
            *names ? ": " : "", flaw->description);
    }
    return true;
}

static bool require_undamaged(const WsWheel *wheel, GError **error)
{
    const WsMember *record = ws_wheel_find_info(wheel, "RECORD");
    WS_EACH (const WsMember, member, wheel->members)
        if (member->damage && member != record && !ws_wheel_is_signature(wheel, member))
            return ws_fail(error, WS_ERROR_CORRUPT,
                           "%s cannot be read: %s; build the wheel again, or --add a good copy",
                           member->name, member->damage);
    return true;
}

/* Editing an unpacked folder is what it is for. An archive was changed after it was sealed. */
static void note_stale(const WsWheel *wheel, WsPlan *plan, const char *name, const char *fact)
{
    ws_plan_note(plan, "record", name, "%s", fact);
    if (wheel->zip)
        ws_plan_report(plan, &ws_rule_record_mended, name, "%s, and the new RECORD hides that",
                       fact);
}

/* A new RECORD vouches for whatever the wheel holds, so say what the old one did not vouch for. */
static void note_stale_rows(const WsWheel *wheel, WsPlan *plan)
{
    g_autofree char *record = g_strconcat(wheel->dist_info, "/RECORD", NULL);
    g_autoptr(GHashTable) asked = g_hash_table_new(ws_hash_text, g_str_equal); /* a set of names */
    WS_EACH (const WsOperation, operation, plan->operations)
        if (operation->has_effect && operation->member)
            g_hash_table_add(asked, operation->member);
    if (g_hash_table_add(asked, record) && !wheel->record && wheel->zip)
        note_stale(wheel, plan, record, "it was absent or damaged");
    if (!wheel->record)
        return;
    WS_EACH (const WsMember, member, wheel->members) {
        if (g_hash_table_contains(asked, member->name) || ws_wheel_is_signature(wheel, member))
            continue;
        const WsRecordRow *row = ws_record_find(wheel->record, member->name);
        if (!row)
            note_stale(wheel, plan, member->name, "it was not listed");
        else if (ws_record_compare_row(row, &member->sums.sha256) == WS_DIGEST_DIFFERS)
            note_stale(wheel, plan, member->name, "it had changed");
    }
    WS_EACH_IN_ARRAY (const WsRecordRow, row, wheel->record->rows)
        if (*row->digest && !g_str_has_suffix(row->path, "/") && !ws_wheel_find(wheel, row->path) &&
            !g_hash_table_contains(asked, row->path))
            note_stale(wheel, plan, row->path, "it had gone missing");
}

/* Leads `member` on to what it is a link to, if it is one. */
static bool follow_links(const WsWheel *wheel, const WsMember **member, GError **error)
{
    const char *start = (*member)->name;
    for (guint count = 0; (*member)->is_symlink; count++) {
        const WsMember *link = *member;
        if (count == MOST_LINKS_IN_A_ROW)
            return ws_refuse(error, &ws_rule_file_unsupported,
                             "%s is a link that leads in a circle; --remove it", start);
        g_autofree char *text = ws_wheel_read_text(wheel, link, WS_MAX_NAME_BYTES, error);
        if (!text)
            return false;
        g_autofree char *folder = ws_path_parent(link->name);
        g_autofree char *path = g_build_path("/", folder, text, NULL);
        g_autofree char *name = *text == '/' ? NULL : ws_path_normalize(path);
        *member = name ? ws_wheel_find(wheel, name) : NULL;
        if (!*member || (*member)->damage)
            return ws_refuse(error, &ws_rule_file_unsupported,
                             "%s is a link to %s, which is not a file in the wheel, and wheels "
                             "cannot hold links; --remove it, or --add a file in its place",
                             link->name, text);
    }
    return true;
}

static bool replace_links(const WsWheel *wheel, WsPlan *plan, GError **error)
{
    WS_EACH (const WsMember, member, wheel->members) {
        if (!member->is_symlink || member->damage || ws_wheel_is_signature(wheel, member))
            continue;
        const WsMember *target = member;
        if (!follow_links(wheel, &target, error))
            return false;
        ws_plan_add(plan, WS_OP_COPY, "mend", member->name,
                    "it was a link, and is now a copy of %s", target->name)
            ->destination = g_strdup(target->name);
    }
    return true;
}

/* Writes the fields that installers stumble over as "Key: value", and lists those that were not. */
static void respell_fields(const char *file, WsHeaders *headers, GPtrArray *reasons)
{
    static const char *const keys[] = {"Name", "Wheel-Version", "Root-Is-Purelib", "Build", "Tag"};
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
        bool matters =
            i > 0 ? g_str_equal(file, "WHEEL")
                  : g_str_equal(file, "METADATA") && ws_headers_is_padded(headers, keys[i]);
        if (matters && ws_headers_respell(headers, keys[i]))
            ws_strings_add(reasons, "%s had a line break, extra spaces or the wrong case", keys[i]);
    }
}

static bool mend_text(const WsWheel *wheel, const char *file, WsPlan *plan, GError **error)
{
    const WsMember *member = ws_wheel_find_info(wheel, file);
    if (!member)
        return true;
    const WsMember *target = member;
    g_autofree char *text = follow_links(wheel, &target, error)
                                ? ws_wheel_read_text(wheel, target, WS_MAX_METADATA_BYTES, error)
                                : NULL;
    if (!text)
        return false;
    g_autoptr(GPtrArray) reasons = ws_strings_new();
    const char *start = ws_text_skip_bom(text);
    gssize size = text + target->size - start;
    g_autoptr(WsHeaders) headers = ws_headers_parse(start, (gsize)size);
    respell_fields(file, headers, reasons);
    bool is_respelled = reasons->len > 0;
    if (start != text)
        ws_strings_add(reasons, "it started with a byte-order mark");
    if (reasons->len == 0)
        return true;
    g_autofree char *reason = ws_strings_join(reasons, "; ");
    WsOperation *add = ws_plan_add(plan, WS_OP_ADD, "mend", member->name, "%s", reason);
    add->content = ws_content_take_string(is_respelled ? ws_headers_format(headers)
                                                       : g_string_new_len(start, size));
    add->is_executable = target->is_executable;
    return true;
}

bool ws_plan_tidy(const WsWheel *wheel, WsPlan *plan, GError **error)
{
    if (!require_undamaged(wheel, error))
        return false;
    if (wheel->zip) {
        /* The writer mends these by writing every header afresh. */
        WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, wheel->zip->flaws) {
            g_autofree char *names = ws_strings_summarize(flaw->names, 1);
            ws_plan_note(plan, "mend", NULL, "%s%s%s", names, *names ? ": " : "",
                         flaw->description);
        }
    }
    note_stale_rows(wheel, plan);
    if (!replace_links(wheel, plan, error))
        return false;
    WS_EACH (const WsMember, member, wheel->members)
        if (ws_wheel_is_signature(wheel, member))
            ws_plan_add(plan, WS_OP_REMOVE, "remove", member->name,
                        "a signature of the old RECORD, which is no longer valid");
    return mend_text(wheel, "METADATA", plan, error) && mend_text(wheel, "WHEEL", plan, error) &&
           mend_text(wheel, "entry_points.txt", plan, error);
}
