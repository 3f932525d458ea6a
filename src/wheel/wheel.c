#include "wheel/wheel.h"

#include "archive/inflate.h"

WsWheel *ws_wheel_new(void)
{
    WsWheel *wheel = g_new0(WsWheel, 1);
    wheel->members = g_ptr_array_new_with_free_func((GDestroyNotify)ws_member_free);
    wheel->index = g_hash_table_new(ws_hash_text, g_str_equal);
    return wheel;
}

static void free_sdist(WsSdist *sdist)
{
    g_ptr_array_unref(sdist->tops);
    g_ptr_array_unref(sdist->binaries);
    g_free(sdist);
}

void ws_wheel_free(WsWheel *wheel)
{
    if (!wheel)
        return;
    ws_wheel_name_free(wheel->name);
    g_free(wheel->file_name);
    g_free(wheel->dist_info);
    g_hash_table_unref(wheel->index);
    g_ptr_array_unref(wheel->members);
    ws_zip_free(wheel->zip);
    g_clear_pointer(&wheel->sdist, free_sdist);
    ws_headers_free(wheel->metadata);
    ws_headers_free(wheel->wheel_file);
    ws_record_free(wheel->record);
    g_free(wheel->entry_points);
    g_free(wheel);
}

WsMember *ws_wheel_find(const WsWheel *wheel, const char *name)
{
    return g_hash_table_lookup(wheel->index, name);
}

WsMember *ws_wheel_find_info(const WsWheel *wheel, const char *name_in_dist_info)
{
    g_autofree char *name = g_strconcat(wheel->dist_info, "/", name_in_dist_info, NULL);
    return ws_wheel_find(wheel, name);
}

void ws_wheel_append(WsWheel *wheel, WsMember *member)
{
    g_ptr_array_add(wheel->members, member);
    g_hash_table_replace(wheel->index, member->name, member);
}

WsMember *ws_wheel_put(WsWheel *wheel, const char *name, WsContent *content, WsBinary *binary)
{
    WsMember *member = ws_wheel_find(wheel, name);
    if (!member) {
        member = g_new0(WsMember, 1);
        member->name = g_strdup(name);
        ws_wheel_append(wheel, member);
    }
    ws_member_replace(member, content, binary);
    return member;
}

void ws_wheel_put_text(WsWheel *wheel, const char *name, GString *text)
{
    g_autoptr(WsContent) content = ws_content_take_string(text);
    WsChecksums sums;
    ws_checksums_of_content(content, &sums, NULL); /* memory is always readable */
    WsMember *member = ws_wheel_find(wheel, name);
    if (member && member->has_sums && ws_sha256_equal(&member->sums.sha256, &sums.sha256))
        return;
    member = ws_wheel_put(wheel, name, content, NULL);
    member->sums = sums;
    member->has_sums = true;
}

void ws_wheel_remove_all(WsWheel *wheel, GHashTable *set_of_members)
{
    gsize count = 0;
    g_autofree WsMember **members = (WsMember **)g_ptr_array_steal(wheel->members, &count);
    g_hash_table_remove_all(wheel->index);
    for (gsize i = 0; i < count; i++) {
        if (g_hash_table_contains(set_of_members, members[i]))
            ws_member_free(members[i]);
        else
            ws_wheel_append(wheel, members[i]);
    }
}

static int rank(const WsWheel *wheel, const WsMember *member)
{
    const char *name = ws_path_below(member->name, wheel->dist_info);
    return !name ? 0 : g_str_equal(name, "RECORD") ? 2 : 1;
}

static int compare_places(const void *first, const void *second, void *wheel)
{
    const WsMember *a = *(const WsMember *const *)first;
    const WsMember *b = *(const WsMember *const *)second;
    int by_rank = rank(wheel, a) - rank(wheel, b);
    return by_rank ? by_rank : strcmp(a->name, b->name);
}

void ws_wheel_sort(WsWheel *wheel)
{
    g_ptr_array_sort_with_data(wheel->members, compare_places, wheel);
}

void ws_wheel_rename(WsWheel *wheel, WsMember *member, const char *name)
{
    g_hash_table_remove(wheel->index, member->name);
    g_free(member->name);
    member->name = g_strdup(name);
    g_hash_table_replace(wheel->index, member->name, member);
}

char *ws_wheel_read_text(const WsWheel *wheel, const WsMember *member, guint64 limit,
                         GError **error)
{
    if (!ws_require_size(member->name, member->size, limit, error))
        return NULL;
    if (member->content)
        return ws_content_dup(member->content, 0, member->size, error);
    g_autoptr(WsInflater) inflater = ws_inflater_for_entry(wheel->zip, member->entry, NULL, error);
    g_autofree guint8 *text = g_malloc0(member->size + 1);
    bool ok = inflater != NULL;
    for (gsize done = 0, length = 0; ok && !ws_inflater_is_done(inflater); done += length)
        ok = ws_inflater_read(inflater, text + done, &length, error);
    if (!ok)
        g_prefix_error(error, "%s: ", member->name);
    return ok ? (char *)g_steal_pointer(&text) : NULL;
}

WsContent *ws_wheel_member_bytes(const WsWheel *wheel, const WsMember *member, const char *temp_dir,
                                 GError **error)
{
    if (member->content)
        return ws_content_ref(member->content);
    const WsZipEntry *entry = member->entry;
    g_autoptr(WsContent) packed =
        ws_content_slice(wheel->zip->content, entry->data_offset, entry->packed_size);
    if (entry->method == WS_ZIP_STORED)
        return g_steal_pointer(&packed);
    return ws_inflate_whole(packed, member->size, temp_dir, error);
}

bool ws_wheel_is_signature(const WsWheel *wheel, const WsMember *member)
{
    const char *name = ws_path_below(member->name, wheel->dist_info);
    return name && (g_str_equal(name, "RECORD.jws") || g_str_equal(name, "RECORD.p7s"));
}

char *ws_wheel_split_dist_info(const WsWheel *wheel, char **version)
{
    char *stem = g_strdup(wheel->dist_info);
    if (!wheel->sdist)
        *strrchr(stem, '.') = '\0';
    char *dash = strrchr(stem, '-');
    *version = dash ? g_strdup(dash + 1) : NULL;
    if (dash)
        *dash = '\0';
    return stem;
}

char *ws_wheel_metadata_name(const WsWheel *wheel)
{
    return g_strconcat(wheel->dist_info, wheel->sdist ? "/PKG-INFO" : "/METADATA", NULL);
}

guint64 ws_wheel_file_size(const WsWheel *wheel)
{
    return wheel->sdist ? wheel->sdist->size : ws_content_size(wheel->zip->content);
}

guint64 ws_wheel_unpacked_size(const WsWheel *wheel)
{
    guint64 total = 0;
    WS_EACH (const WsMember, member, wheel->members)
        if (!g_uint64_checked_add(&total, total, member->size))
            return G_MAXUINT64;
    return total;
}

static int compare_sizes(const void *a, const void *b, void *packed)
{
    const WsMember *first = *(const WsMember *const *)a;
    const WsMember *second = *(const WsMember *const *)b;
    return packed ? WS_COMPARE(ws_member_packed_size(second), ws_member_packed_size(first))
                  : WS_COMPARE(second->size, first->size);
}

GPtrArray *ws_wheel_members_by_size(const WsWheel *wheel, bool packed)
{
    GPtrArray *members = g_ptr_array_sized_new(wheel->members->len);
    g_ptr_array_extend(members, wheel->members, NULL, NULL);
    g_ptr_array_sort_with_data(members, compare_sizes, GINT_TO_POINTER(packed));
    return members;
}
