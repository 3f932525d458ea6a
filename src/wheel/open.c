#include "wheel/open.h"

#include "archive/records.h"

#define DIST_INFO_SUFFIX ".dist-info"

static bool fail_without_dist_info(const WsWheel *wheel, GError **error)
{
    WS_EACH (const WsMember, member, wheel->members)
        if (ws_glob_matches("*" DIST_INFO_SUFFIX "[/\\\\]WHEEL", member->name))
            return ws_fail(
                error, WS_ERROR_CORRUPT,
                "it has %s, and installers need the name to start with the .dist-info folder and a "
                "slash; unpack it, and give `wheelseal reseal` the folder that holds .dist-info",
                member->name);
    return ws_fail(error, WS_ERROR_CORRUPT,
                   "it has no .dist-info folder at its top, so it is not a wheel; build one with "
                   "`python -m build --wheel`");
}

static bool find_dist_info(WsWheel *wheel, GError **error)
{
    WS_EACH (const WsMember, member, wheel->members) {
        g_autofree char *top = ws_path_top(member->name);
        if (!g_str_has_suffix(top, DIST_INFO_SUFFIX) || g_str_equal(top, member->name))
            continue;
        if (!wheel->dist_info)
            wheel->dist_info = g_steal_pointer(&top);
        else if (!g_str_equal(top, wheel->dist_info))
            return ws_fail(error, WS_ERROR_CORRUPT,
                           "it has both %s and %s, and installers accept only one; clean the build "
                           "folder and build the wheel again",
                           wheel->dist_info, top);
    }
    return wheel->dist_info || fail_without_dist_info(wheel, error);
}

/* Leaves *text NULL if the member is absent or damaged, both of which the rules report. */
static bool read_info(const WsWheel *wheel, const char *name, guint64 limit, char **text,
                      gsize *size, GError **error)
{
    const WsMember *member = ws_wheel_find_info(wheel, name);
    if (!member)
        return true;
    g_autoptr(GError) failure = NULL;
    *text = ws_wheel_read_text(wheel, member, limit, &failure);
    *size = member->size;
    return *text || failure->code == WS_ERROR_CORRUPT || ws_fail_with(error, &failure);
}

static bool parse_headers(const WsWheel *wheel, const char *name, WsHeaders **headers,
                          GError **error)
{
    g_autofree char *text = NULL;
    gsize size = 0;
    if (!read_info(wheel, name, WS_MAX_METADATA_BYTES, &text, &size, error))
        return false;
    g_autofree char *member = g_strconcat(wheel->dist_info, "/", name, NULL);
    ws_headers_free(*headers);
    *headers = text ? ws_headers_read(member, text, size, error) : NULL;
    return !text || *headers;
}

bool ws_wheel_parse_info(WsWheel *wheel, GError **error)
{
    guint64 unpacked = ws_wheel_unpacked_size(wheel);
    if (unpacked > WS_MAX_UNPACKED_BYTES)
        return ws_fail(error, WS_ERROR_LIMIT, "it would unpack to %s, and the limit is %s",
                       ws_size_exact(unpacked).text, ws_size_brief(WS_MAX_UNPACKED_BYTES).text);
    if (!find_dist_info(wheel, error))
        return false;
    char *text = NULL;
    gsize size = 0;
    g_clear_pointer(&wheel->record, ws_record_free);
    g_clear_pointer(&wheel->entry_points, g_free);
    if (!parse_headers(wheel, "METADATA", &wheel->metadata, error) ||
        !parse_headers(wheel, "WHEEL", &wheel->wheel_file, error) ||
        !read_info(wheel, "entry_points.txt", WS_MAX_METADATA_BYTES, &wheel->entry_points, &size,
                   error) ||
        !read_info(wheel, "RECORD", WS_MAX_DIRECTORY_BYTES, &text, &size, error))
        return false;
    wheel->record = text ? ws_record_parse(text, size) : NULL;
    return true;
}

/* An entry for a folder is no member, and is never written, but installers heed it. */
static void check_folder_entry(WsWheel *wheel, const WsZipEntry *entry)
{
    g_autofree char *name = ws_path_parent(entry->name);
    g_autofree char *top = ws_path_top(name);
    if (ws_wheel_find(wheel, name))
        ws_zip_add_flaw(wheel->zip, WS_ZIP_DEFECTIVE, entry, "a folder has the name of a file");
    if (g_str_has_suffix(top, DIST_INFO_SUFFIX) && !g_str_equal(top, wheel->dist_info))
        ws_zip_add_flaw(wheel->zip, WS_ZIP_DEFECTIVE, entry,
                        "installers take this empty folder for a second .dist-info");
}

WsWheel *ws_wheel_open(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return ws_fail_null(
            error, WS_ERROR_USAGE,
            "it is a folder; name the wheels in it, or pack it with `wheelseal reseal`");
    if (ws_is_sdist_name(ws_path_base(path)))
        return ws_fail_null(error, WS_ERROR_USAGE,
                            "it is an sdist, which only `wheelseal check` reads; name a wheel");
    g_autoptr(WsContent) content = ws_content_open(path, error);
    g_autoptr(WsWheel) wheel = ws_wheel_new();
    wheel->file_name = g_strdup(ws_path_base(path));
    wheel->zip = content ? ws_zip_read(content, error) : NULL;
    wheel->name = wheel->zip ? ws_wheel_name_parse(wheel->file_name, error) : NULL;
    if (!wheel->name)
        return NULL;
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, wheel->zip->entries)
        if (!entry->is_directory)
            ws_wheel_append(wheel, ws_member_from_entry(entry));
    if (!ws_wheel_parse_info(wheel, error))
        return NULL;
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, wheel->zip->entries)
        if (entry->is_directory)
            check_folder_entry(wheel, entry);
    return g_steal_pointer(&wheel);
}

static bool name_from_info(WsWheel *wheel, GError **error)
{
    g_autoptr(GPtrArray) values = ws_headers_get_all(wheel->wheel_file, "Tag");
    g_autoptr(GPtrArray) triples = ws_tags_expand(values);
    if (triples->len == 0)
        return ws_fail(error, WS_ERROR_CORRUPT,
                       "%s/WHEEL is absent or has no Tag, so the wheel cannot be named; add one",
                       wheel->dist_info);
    g_autofree char *version = NULL;
    g_autofree char *project = ws_wheel_split_dist_info(wheel, &version);
    g_autofree char *stem = g_strjoin("-", g_strdelimit(project, "-", '_'), version, NULL);
    wheel->name =
        ws_wheel_name_assemble(stem, triples, ws_headers_get(wheel->wheel_file, "Build"), error);
    if (!wheel->name)
        return false;
    wheel->file_name = ws_wheel_name_format(wheel->name);
    g_autoptr(GPtrArray) promised = ws_wheel_name_triples(wheel->name);
    return ws_strings_equal(promised, triples) ||
           ws_fail(error, WS_ERROR_CORRUPT,
                   "no file name stands for just the tags in %s/WHEEL; list every combination",
                   wheel->dist_info);
}

WsWheel *ws_wheel_open_folder(const char *path, const char *skipped, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_new();
    if (!ws_wheel_add_folder(wheel, path, "", skipped, NULL, error) ||
        !ws_wheel_parse_info(wheel, error) || !name_from_info(wheel, error))
        return NULL;
    return g_steal_pointer(&wheel);
}
