#include "edit/files.h"

#include "base/list.h"
#include "base/path.h"
#include "wheel/folder.h"
#include "wheel/open.h"

/* A pattern that names a folder takes all that is below it. */
static void remove_matching(WsWheel *wheel, const char *glob, WsJournal *journal)
{
    g_autofree char *below = g_build_path("/", glob, "*", NULL);
    g_autoptr(GHashTable) matches = g_hash_table_new(NULL, NULL);
    WS_EACH (WsMember, member, wheel->members) {
        if (ws_glob_matches(glob, member->name) || ws_glob_matches(below, member->name)) {
            g_hash_table_add(matches, member);
            ws_journal_add(journal, "remove", member->name, "%s", "");
        }
    }
    if (g_hash_table_size(matches) == 0)
        ws_journal_warn(journal, "--remove %s matches no member", glob);
    ws_wheel_remove_all(wheel, matches);
}

/* What cannot be read counts as different. */
static bool is_in_place(const WsWheel *wheel, const WsMember *file, const char *temp_dir)
{
    const WsMember *member = ws_wheel_find(wheel, file->name);
    if (!member || member->size != file->size || member->is_symlink ||
        member->is_executable != file->is_executable)
        return false;
    WsChecksums sums;
    if (!ws_checksums_of_content(file->content, &sums, NULL) ||
        (member->entry && member->entry->crc != sums.crc))
        return false;
    WsSha256 present;
    g_autoptr(WsContent) bytes = ws_wheel_member_bytes(wheel, member, temp_dir, NULL);
    return bytes && ws_sha256_of_content(bytes, &present, NULL) &&
           ws_sha256_equal(&present, &sums.sha256);
}

/* As with cp, a file keeps its own name if `place` is written as a folder. */
static bool collect(WsWheel *files, const char *path, const char *place, const char *skipped,
                    GError **error)
{
    g_autofree char *name = ws_path_normalize(place);
    if (!name || *name == '/')
        return ws_fail(error, WS_ERROR_USAGE,
                       "%s is not within the wheel; give a name such as pkg/data.txt", place);
    g_autofree char *prefix = g_strconcat(name, *name ? "/" : "", NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return ws_wheel_add_folder(files, path, prefix, skipped, error);
    g_autofree char *within = g_strconcat(prefix, ws_path_base(path), NULL);
    return ws_wheel_add_file(files, path, *name && !g_str_has_suffix(place, "/") ? name : within,
                             error);
}

static bool add(WsWheel *wheel, const char *pair, const WsSettings *settings, WsJournal *journal,
                GError **error)
{
    const char *place = NULL;
    g_autofree char *path = ws_setting_split(pair, &place);
    g_autoptr(WsWheel) files = ws_wheel_new();
    if (!collect(files, path, place, settings->wheel_dir, error))
        return ws_fail_within(error, "--add");
    if (files->members->len == 0)
        ws_journal_warn(journal, "--add finds no file in %s", path);
    WS_EACH (const WsMember, file, files->members) {
        if (is_in_place(wheel, file, settings->temp_dir))
            continue;
        const char *kind = ws_wheel_find(wheel, file->name) ? "replace" : "add";
        ws_journal_add(journal, kind, file->name, "%s", "")->source = g_strdup(path);
        ws_wheel_put(wheel, file->name, file->content, NULL)->is_executable = file->is_executable;
    }
    return true;
}

bool ws_edit_files(WsWheel *wheel, const WsSettings *settings, WsJournal *journal, GError **error)
{
    guint earlier_actions = journal->actions->len;
    WS_EACH (const char, glob, settings->remove)
        remove_matching(wheel, glob, journal);
    WS_EACH (const char, pair, settings->add)
        if (!add(wheel, pair, settings, journal, error))
            return false;
    return journal->actions->len == earlier_actions || ws_wheel_parse_info(wheel, error);
}
