#include "wheel/seal.h"

#include "wheel/open.h"

static void set_times(WsWheel *wheel, WsDosTime fixed)
{
    WsDosTime newest = ws_dos_time_from_unix(0);
    WS_EACH (const WsMember, member, wheel->members)
        newest = MAX(newest, member->time);
    WS_EACH (WsMember, member, wheel->members)
        member->time = fixed ? fixed : member->time ? member->time : newest;
}

static bool write_archive(WsWheel *wheel, WsOutput *output, const WsSealOptions *options,
                          WsSha256 *sha256, GError **error)
{
    g_autofree char *record_name = g_strconcat(wheel->dist_info, "/RECORD", NULL);
    if (!ws_wheel_find(wheel, record_name))
        ws_wheel_put_text(wheel, record_name, g_string_new(NULL));
    ws_wheel_sort(wheel);
    set_times(wheel, options->time);

    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    g_autoptr(GPtrArray) record = g_ptr_array_new();
    g_ptr_array_extend(listed, wheel->members, NULL, NULL);
    g_ptr_array_add(record, g_ptr_array_steal_index(listed, listed->len - 1));
    g_autoptr(GArray) items = ws_pack_members(wheel, listed, &options->pack, error);
    if (!items)
        return false;
    GString *text = g_string_new(NULL);
    WS_EACH (const WsMember, member, listed)
        ws_record_append_row(text, member->name, &member->sums.sha256, member->size);
    ws_record_append_row(text, record_name, NULL, 0);
    ws_wheel_put_text(wheel, record_name, text);
    g_autoptr(GArray) last = ws_pack_members(wheel, record, &options->pack, error);
    if (!last)
        return false;
    ws_content_ref(g_array_index(last, WsZipItem, 0).source);
    g_array_append_vals(items, last->data, 1);
    return ws_zip_write(output, items, options->pack.work, sha256, error);
}

static bool is_entry_of(const WsZipEntry *entry, const WsMember *member)
{
    return g_str_equal(entry->name, member->name) && entry->size == member->size &&
           entry->crc == member->sums.crc && entry->is_executable == member->is_executable;
}

static bool read_back(WsWheel *wheel, const WsOutput *output, GError **error)
{
    g_autoptr(WsContent) content = ws_output_content(output, error);
    g_autoptr(WsZip) zip = content ? ws_zip_read(content, error) : NULL;
    if (!zip)
        return ws_fail_within(error, ws_output_path(output));
    WS_EACH (const WsMember, member, wheel->members)
        if (zip->entries->len != wheel->members->len ||
            !is_entry_of(&g_array_index(zip->entries, WsZipEntry, member_index), member))
            return ws_fail(error, WS_ERROR_SYSTEM, "%s does not read back as it was written",
                           member->name);
    WS_EACH (WsMember, member, wheel->members) {
        member->entry = &g_array_index(zip->entries, WsZipEntry, member_index);
        member->is_changed = false;
        g_clear_pointer(&member->borrowed, ws_content_unref);
        if (!member->binary) /* the rules follow its code */
            g_clear_pointer(&member->content, ws_content_unref);
        g_clear_pointer(&member->checkpoints, g_array_unref);
    }
    ws_zip_free(wheel->zip);
    wheel->zip = g_steal_pointer(&zip);
    return ws_wheel_parse_info(wheel, error);
}

bool ws_wheel_seal(WsWheel *wheel, WsOutput *output, const WsSealOptions *options, WsSha256 *sha256,
                   GError **error)
{
    g_clear_pointer(&wheel->record, ws_record_free);
    return write_archive(wheel, output, options, sha256, error) && read_back(wheel, output, error);
}
