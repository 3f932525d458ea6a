#include "change/identity.h"

#include "base/list.h"
#include "base/path.h"
#include "wheel/version.h"

#include <string.h>

static GPtrArray *sorted_set(const GPtrArray *strings)
{
    GPtrArray *set = ws_strings_new();
    WS_EACH (const char, string, strings)
        ws_strings_add_once(set, string);
    ws_strings_sort(set);
    return set;
}

/* `change` is "a.b", "+a.b" or "-a.b", or NULL for none. */
static GPtrArray *change_tags(const GPtrArray *tags, const char *change)
{
    if (!change)
        return sorted_set(tags);
    bool adds = *change == '+';
    bool removes = *change == '-';
    g_autoptr(GPtrArray) named = ws_strings_split(change + (adds || removes), ".");
    g_autoptr(GPtrArray) result = g_ptr_array_new();
    WS_EACH (char, tag, tags)
        if (adds || (removes && !ws_strings_contain(named, tag)))
            g_ptr_array_add(result, tag);
    if (!removes)
        g_ptr_array_extend(result, named, NULL, NULL);
    return sorted_set(result);
}

static const char *asked_change(const WsNameOptions *options, WsTagKind kind)
{
    const char *const changes[] = {options->python_tag, options->abi_tag, options->platform_tag};
    return changes[kind];
}

static bool alters_tags(const WsWheelName *name, const WsNameOptions *options, WsTagKind kind)
{
    g_autoptr(GPtrArray) before = sorted_set(name->tags[kind]);
    g_autoptr(GPtrArray) after = change_tags(before, asked_change(options, kind));
    return !ws_strings_equal(before, after);
}

bool ws_edit_will_retag(const WsWheel *wheel, const WsNameOptions *options)
{
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++)
        if (alters_tags(wheel->name, options, kind))
            return true;
    return false;
}

static bool edit_tags(WsWheelName *name, const WsNameOptions *options, WsTagKind kind,
                      WsJournal *journal, GError **error)
{
    if (!alters_tags(name, options, kind) && !options->normalize_name)
        return true;
    g_autoptr(GPtrArray) old_tags = name->tags[kind];
    name->tags[kind] = change_tags(old_tags, asked_change(options, kind));
    g_autofree char *before = ws_strings_join(old_tags, ".");
    g_autofree char *after = ws_strings_join(name->tags[kind], ".");
    if (!*after)
        return ws_fail(error, WS_ERROR_USAGE,
                       "removing %s would leave no tag of that kind; name the tags to have instead",
                       before);
    if (!g_str_equal(before, after))
        ws_journal_add(journal, "retag", NULL, "from %s to %s", before, after);
    return true;
}

/* Sets one part of the file name. */
static void edit_part(char **part, const char *value, const char *what, WsJournal *journal)
{
    if (g_strcmp0(*part, value) == 0)
        return;
    ws_journal_add(journal, "set", NULL, "the %s to %s, from %s", what, value ? value : "none",
                   *part ? *part : "none");
    g_free(*part);
    *part = g_strdup(value);
}

static bool edit_version(WsWheel *wheel, const WsNameOptions *options, WsJournal *journal,
                         GError **error)
{
    const char *local = options->local_version;
    g_autoptr(GString) asked =
        g_string_new(options->set_version ? options->set_version : wheel->name->version);
    if (local)
        g_string_truncate(asked, strcspn(asked->str, "+"));
    if (local && *local)
        g_string_append_printf(asked, "+%s", local + (*local == '+'));
    g_autofree char *version = ws_version_normalize(asked->str);
    if (!version)
        return ws_refuse(error, &ws_rule_name_mismatch,
                         "%s is not a version (PEP 440); give one with --set-version", asked->str);
    edit_part(&wheel->name->version, version, "version", journal);

    /* Only an explicit version settles a disagreement with METADATA. */
    const WsMember *member = ws_wheel_find_info(wheel, "METADATA");
    if (!wheel->metadata || (!local && !options->set_version) ||
        g_strcmp0(ws_headers_get(wheel->metadata, "Version"), version) == 0)
        return true;
    ws_headers_set(wheel->metadata, "Version", version);
    ws_wheel_put_text(wheel, member->name, ws_headers_format(wheel->metadata));
    ws_journal_add(journal, "update", member->name, "%s", "");
    return true;
}

bool ws_edit_identity(WsWheel *wheel, const WsNameOptions *options, WsJournal *journal,
                      GError **error)
{
    WsWheelName *name = wheel->name;
    if (options->normalize_name) {
        g_autofree char *project = ws_project_normalize(name->project);
        edit_part(&name->project, project, "project's name", journal);
    }
    if ((options->set_version || options->local_version || options->normalize_name) &&
        !edit_version(wheel, options, journal, error))
        return false;
    if (options->build)
        edit_part(&name->build, *options->build ? options->build : NULL, "build tag", journal);
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++)
        if (!edit_tags(name, options, kind, journal, error))
            return false;
    return ws_edit_follow_name(wheel, journal, error);
}

static void update_wheel_file(WsWheel *wheel, WsJournal *journal)
{
    static const char *const single_use[] = {"Wheel-Version", "Root-Is-Purelib", "Build"};
    WsHeaders *headers = wheel->wheel_file;
    ws_headers_close_gaps(headers);
    for (guint i = 0; i < G_N_ELEMENTS(single_use); i++) {
        g_autoptr(GPtrArray) values = ws_headers_get_all(headers, single_use[i]);
        if (values->len > 1) /* installers read the first */
            ws_headers_set(headers, single_use[i], values->pdata[0]);
    }
    g_autoptr(GPtrArray) listed = ws_headers_get_all(headers, "Tag");
    g_autoptr(GPtrArray) promised = ws_wheel_name_triples(wheel->name);
    ws_strings_sort(listed);
    g_autofree char *old_tags = NULL;
    if (!ws_strings_equal(listed, promised)) {
        old_tags = listed->len ? ws_strings_summarize(listed, 2) : g_strdup("none");
        ws_headers_set_all(headers, "Tag", promised);
    }
    if (g_strcmp0(ws_headers_get(headers, "Build"), wheel->name->build) != 0)
        ws_headers_set(headers, "Build", wheel->name->build);

    const WsMember *member = ws_wheel_find_info(wheel, "WHEEL");
    if (ws_wheel_put_text(wheel, member->name, ws_headers_format(headers)))
        ws_journal_add(journal, "update", member->name, "%s%s", old_tags ? "its tags were " : "",
                       old_tags ? old_tags : "");
}

static bool move_folder(WsWheel *wheel, const char *from, const char *to, WsJournal *journal,
                        GError **error)
{
    if (g_str_equal(from, to))
        return true;
    ws_journal_add(journal, "rename", from, "to %s", to);
    WS_EACH (WsMember, member, wheel->members) {
        const char *rest = ws_path_below(member->name, from);
        g_autofree char *name = rest ? g_strconcat(to, "/", rest, NULL) : NULL;
        if (name && !ws_wheel_rename(wheel, member, name, error))
            return ws_label_refusal(error, &ws_rule_member_conflict);
    }
    return true;
}

/* pip takes any top folder that ends so, and uv only the one that is spelled like .dist-info. */
static bool respell_data_folder(WsWheel *wheel, const char *name, WsJournal *journal,
                                GError **error)
{
    g_autofree char *found = NULL;
    WS_EACH (const WsMember, member, wheel->members) {
        g_autofree char *top = ws_path_top(member->name);
        if (!ws_glob_matches("*-*.data", top) || !ws_path_below(member->name, top))
            continue;
        if (!found)
            found = g_steal_pointer(&top);
        else if (!g_str_equal(top, found))
            return ws_refuse(error, &ws_rule_member_conflict,
                             "it has both %s and %s, and installers want one; --remove the other",
                             found, top);
    }
    return !found || move_folder(wheel, found, name, journal, error);
}

bool ws_edit_follow_name(WsWheel *wheel, WsJournal *journal, GError **error)
{
    const WsWheelName *name = wheel->name;
    g_free(wheel->file_name);
    wheel->file_name = ws_wheel_name_format(name);
    if (wheel->wheel_file)
        update_wheel_file(wheel, journal);

    g_autofree char *old_info = wheel->dist_info;
    wheel->dist_info = g_strdup_printf("%s-%s.dist-info", name->project, name->version);
    g_autofree char *data = g_strdup_printf("%s-%s.data", name->project, name->version);
    return move_folder(wheel, old_info, wheel->dist_info, journal, error) &&
           respell_data_folder(wheel, data, journal, error);
}
