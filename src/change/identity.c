/* Plans a wheel's name, version and tags, which stand in several places and change together. */
#include "change/planners.h"
#include "wheel/version.h"

/* `change` is "a.b", "+a.b" or "-a.b", or NULL for none. The result is a sorted set. */
static GPtrArray *change_tags(const GPtrArray *tags, const char *change)
{
    bool adds = !change || *change == '+';
    bool removes = change && *change == '-';
    g_autoptr(GPtrArray) named = ws_strings_split(change ? change + (adds || removes) : "", ".");
    GPtrArray *result = ws_strings_new();
    WS_EACH (const char, tag, tags)
        if (adds || (removes && !ws_strings_contain(named, tag)))
            ws_strings_add_once(result, tag);
    WS_EACH (const char, tag, named)
        if (!removes)
            ws_strings_add_once(result, tag);
    ws_strings_sort(result);
    return result;
}

static bool alters_tags(const WsWheelName *name, const WsNameOptions *options, WsTagKind kind)
{
    g_autoptr(GPtrArray) before = change_tags(name->tags[kind], NULL);
    g_autoptr(GPtrArray) after = change_tags(before, options->tags[kind]);
    return !ws_strings_equal(before, after);
}

bool ws_identity_changes_tags(const WsWheel *wheel, const WsNameOptions *options)
{
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++)
        if (alters_tags(wheel->name, options, kind))
            return true;
    g_autoptr(GPtrArray) values = ws_headers_get_all(wheel->wheel_file, "Tag");
    g_autoptr(GPtrArray) listed = ws_tags_expand(values);
    g_autoptr(GPtrArray) named = ws_wheel_name_triples(wheel->name);
    WS_EACH (const char, triple, named)
        if (!ws_strings_contain(listed, triple))
            return true;
    return false;
}

static bool edit_tags(WsWheelName *name, const WsNameOptions *options, WsTagKind kind, WsPlan *plan,
                      GError **error)
{
    if (!alters_tags(name, options, kind) && !options->normalize_name)
        return true;
    g_autoptr(GPtrArray) old_tags = name->tags[kind];
    name->tags[kind] = change_tags(old_tags, options->tags[kind]);
    g_autofree char *before = ws_strings_join(old_tags, ".");
    g_autofree char *after = ws_strings_join(name->tags[kind], ".");
    if (!*after)
        return ws_fail(error, WS_ERROR_USAGE,
                       "removing %s would leave no tag of that kind; name the tags to have instead",
                       before);
    if (!g_str_equal(before, after))
        ws_plan_note(plan, "retag", NULL, "from %s to %s", before, after);
    return true;
}

/* Sets one part of the file name. */
static void edit_part(char **part, const char *value, const char *what, WsPlan *plan)
{
    if (g_strcmp0(*part, value) == 0)
        return;
    ws_plan_note(plan, "set", NULL, "the %s to %s, from %s", what, value ? value : "none",
                 *part ? *part : "none");
    g_free(*part);
    *part = g_strdup(value);
}

static bool edit_version(const WsWheel *wheel, WsWheelName *name, const WsNameOptions *options,
                         WsPlan *plan, GError **error)
{
    const char *local = options->local_version;
    g_autoptr(GString) asked =
        g_string_new(options->set_version ? options->set_version : name->version);
    if (local)
        g_string_truncate(asked, strcspn(asked->str, "+"));
    if (local && *local)
        g_string_append_printf(asked, "+%s", local + (*local == '+'));
    g_autofree char *version = ws_version_normalize(asked->str);
    if (!version)
        return ws_refuse(error, &ws_rule_name_mismatch,
                         "%s is not a version (PEP 440); give one with --set-version", asked->str);
    edit_part(&name->version, version, "version", plan);

    /* Only an explicit version settles a disagreement with METADATA. */
    if (wheel->metadata && (local || options->set_version) &&
        g_strcmp0(ws_headers_get(wheel->metadata, "Version"), version) != 0)
        ws_plan_set_field(plan, ws_wheel_find_info(wheel, "METADATA")->name, "Version", version);
    return true;
}

bool ws_plan_identity(const WsWheel *wheel, const WsNameOptions *options, WsPlan *plan,
                      GError **error)
{
    g_autoptr(WsWheelName) name = ws_wheel_name_copy(wheel->name);
    if (options->normalize_name) {
        g_autofree char *project = ws_project_normalize(name->project);
        edit_part(&name->project, project, "project's name", plan);
    }
    if ((options->set_version || options->local_version || options->normalize_name) &&
        !edit_version(wheel, name, options, plan, error))
        return false;
    if (options->build)
        edit_part(&name->build, *options->build ? options->build : NULL, "build tag", plan);
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++)
        if (!edit_tags(name, options, kind, plan, error))
            return false;
    ws_plan_add(plan, WS_OP_RENAME, NULL, NULL, NULL)->name = g_steal_pointer(&name);
    return true;
}
