#include "change/files.h"

#include "base/list.h"
#include "base/path.h"
#include "base/text.h"
#include "binary/read.h"
#include "change/places.h"
#include "change/remove.h"
#include "wheel/folder.h"
#include "wheel/open.h"

typedef struct {
    WsWheel *wheel;
    const WsPlaces *places;
    const char *wheel_dir;
    const char *temp_dir;
    WsJournal *journal;
} Editor;

/* One file of --add. */
typedef struct {
    char *source; /* as typed */
    char *name;
    WsContent *content;
    bool is_executable;
} Addition;

static void clear_addition(void *pointer)
{
    Addition *addition = pointer;
    g_free(addition->source);
    g_free(addition->name);
    ws_content_unref(addition->content);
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

static bool list_additions(const Editor *editor, const char *pair, GArray *additions,
                           GError **error)
{
    const char *place = NULL;
    g_autofree char *path = ws_text_split_pair(pair, &place);
    g_autoptr(WsWheel) files = ws_wheel_new();
    if (!collect(files, path, place, editor->wheel_dir, error)) {
        g_prefix_error(error, "--add: ");
        return ws_label_refusal(error, &ws_rule_file_unsupported);
    }
    if (files->members->len == 0)
        ws_journal_warn(editor->journal, &ws_rule_option_unused, NULL, "--add finds no file in %s",
                        path);
    WS_EACH (const WsMember, file, files->members) {
        Addition addition = {g_strdup(path), ws_places_resolve(editor->places, file->name),
                             ws_content_ref(file->content), file->is_executable};
        g_array_append_val(additions, addition);
    }
    return true;
}

/* A new program takes the place of a launcher, and so of the program behind it. */
static void remove_launched(const Editor *editor, const Addition *addition)
{
    WsMember *program = ws_find_launched(editor->wheel, addition->name);
    char magic[WS_BINARY_MAGIC_BYTES];
    if (!program || !ws_content_read(addition->content, 0, magic, sizeof magic, NULL) ||
        !ws_binary_has_magic(magic, sizeof magic))
        return;
    ws_journal_add(editor->journal, "remove", program->name, "%s is added again", addition->name);
    ws_wheel_remove(editor->wheel, program);
}

/* What cannot be read counts as different. */
static bool is_in_place(const Editor *editor, const WsMember *member, const Addition *addition)
{
    if (member->size != ws_content_size(addition->content) || member->is_symlink ||
        member->is_executable != addition->is_executable)
        return false;
    WsChecksums sums;
    if (!ws_checksums_of_content(addition->content, &sums, NULL) ||
        (member->entry && member->entry->crc != sums.crc))
        return false;
    WsSha256 present;
    g_autoptr(WsContent) bytes =
        ws_wheel_member_bytes(editor->wheel, member, editor->temp_dir, NULL);
    return bytes && ws_sha256_of_content(bytes, &present, NULL) &&
           ws_sha256_equal(&present, &sums.sha256);
}

static void add(const Editor *editor, const Addition *addition)
{
    WsMember *member = ws_wheel_find(editor->wheel, addition->name);
    if (!member || !is_in_place(editor, member, addition)) {
        ws_journal_add(editor->journal, member ? "replace" : "add", addition->name, "%s", "")
            ->source = g_strdup(addition->source);
        member = ws_wheel_put(editor->wheel, addition->name, addition->content, NULL);
        member->is_executable = addition->is_executable;
    }
    member->is_placed = true;
}

bool ws_edit_files(WsWheel *wheel, const WsFileOptions *options, const char *wheel_dir,
                   const char *temp_dir, const GPtrArray *spared, WsJournal *journal,
                   GError **error)
{
    guint earlier_actions = journal->actions->len;
    g_auto(WsPlaces) places = ws_places_of(wheel);
    Editor editor = {wheel, &places, wheel_dir, temp_dir, journal};
    /* First, since --remove may take away the members that show where these belong. */
    g_autoptr(GArray) additions = ws_array_new(sizeof(Addition), clear_addition);
    WS_EACH (const char, pair, options->add)
        if (!list_additions(&editor, pair, additions, error))
            return false;
    WS_EACH_IN_ARRAY (const Addition, addition, additions)
        remove_launched(&editor, addition);
    WS_EACH (const char, glob, options->remove)
        if (!ws_edit_remove(wheel, glob, spared, journal, error))
            return false;
    WS_EACH_IN_ARRAY (const Addition, addition, additions)
        add(&editor, addition);
    return journal->actions->len == earlier_actions || ws_wheel_parse_info(wheel, error);
}
