#include "change/requirements.h"

#include "wheel/requirement.h"
#include "wheel/version.h"

#define KEY "Requires-Dist"
#define NAME_LETTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_."
#define MOST_BOUNDS 32 /* each is tried against all the others */

static void note_lacking(WsPlan *plan, const char *member, const char *sign, const GPtrArray *these,
                         const GPtrArray *those)
{
    g_autoptr(GHashTable) others = ws_strings_to_set(those);
    WS_EACH (const char, value, these)
        if (!g_hash_table_contains(others, value))
            ws_plan_note(plan, "update", member, "%s %s", sign, value);
}

bool ws_plan_requires_dist(const WsWheel *wheel, const GPtrArray *values, WsPlan *plan,
                           GError **error)
{
    g_autoptr(GPtrArray) present = ws_headers_get_all(wheel->metadata, KEY);
    if (ws_strings_equal(present, values))
        return true;
    if (!wheel->metadata)
        return ws_fail(error, WS_ERROR_CORRUPT,
                       "it has no %s/METADATA to hold a requirement; --add one", wheel->dist_info);
    g_autoptr(GString) text = ws_headers_format(wheel->metadata);
    g_autoptr(WsHeaders) headers = ws_headers_parse(text->str, text->len);
    ws_headers_update(headers, KEY, values);

    const WsMember *member = ws_wheel_find_info(wheel, "METADATA");
    WsOperation *add = ws_plan_add(plan, WS_OP_ADD, NULL, member->name, NULL);
    add->content = ws_content_take_string(ws_headers_format(headers));
    add->is_executable = member->is_executable;
    note_lacking(plan, member->name, "no longer requires", present, values);
    note_lacking(plan, member->name, "requires", values, present);
    return true;
}

static bool matches(const char *pattern, const char *project)
{
    g_autofree char *normal = ws_project_normalize(pattern);
    return ws_glob_matches(g_strstrip(normal), project);
}

bool ws_requirements_remove(const WsRequirementOptions *options, const char *project)
{
    WS_EACH (const char, pattern, options->remove)
        if (matches(pattern, project))
            return true;
    return false;
}

/* A line that is no requirement can still be removed by the name that it starts with. */
static char *project_of(const char *value)
{
    g_autofree char *name = g_strndup(value, strspn(value, NAME_LETTERS));
    return ws_project_normalize(name);
}

static char *normalize(const char *value)
{
    g_autoptr(WsRequirement) requirement = ws_requirement_parse(value);
    return requirement ? ws_requirement_normalize(requirement) : g_strdup(value);
}

static void warn_if_unused(const GPtrArray *present, const char *pattern, WsPlan *plan)
{
    WS_EACH (const char, value, present) {
        g_autofree char *project = project_of(value);
        if (matches(pattern, project))
            return;
    }
    ws_plan_report(plan, &ws_rule_option_unused, NULL,
                   "--remove-requirement %s matches no requirement", pattern);
}

/* If some version suits both, one lies at a bound, just above one, or at the very start. */
static bool can_both_hold(const WsRequirement *a, const WsRequirement *b)
{
    g_autofree char *both = g_strjoin(",", "0", a->versions, b->versions, NULL);
    g_autoptr(GPtrArray) bounds = ws_strings_split(both, "=!<>~*, \t");
    WS_EACH (const char, bound, bounds) {
        g_autofree char *release = g_strndup(bound, strspn(bound, "0123456789."));
        g_autofree char *above =
            g_strconcat(release, g_str_has_suffix(release, ".") ? "" : ".", "0.0.0.1", NULL);
        if (bound_index == MOST_BOUNDS ||
            (*bound && ws_requirement_admits(a, bound) && ws_requirement_admits(b, bound)) ||
            (*release && ws_requirement_admits(a, above) && ws_requirement_admits(b, above)))
            return true;
    }
    return false;
}

/* Two markers that differ may be meant for different users. */
static bool require_consistent(const GPtrArray *values, const char *added, GError **error)
{
    g_autoptr(WsRequirement) new = ws_requirement_parse(added);
    WS_EACH (const char, value, values) {
        g_autoptr(WsRequirement) old = ws_requirement_parse(value);
        if (old && g_str_equal(old->project, new->project) &&
            (!old->marker || !new->marker ||
             g_str_equal(g_strstrip(old->marker), g_strstrip(new->marker))) &&
            !can_both_hold(old, new))
            return ws_fail(
                error, WS_ERROR_USAGE,
                "--add-requirement %s contradicts %s, so nobody could install the wheel; "
                "add --remove-requirement %.*s",
                added, value, (int)strspn(value, NAME_LETTERS), value);
    }
    return true;
}

bool ws_plan_requirements(const WsWheel *wheel, const WsRequirementOptions *options, WsPlan *plan,
                          GError **error)
{
    if (options->add->len + options->remove->len == 0)
        return true;
    g_autoptr(GPtrArray) present = ws_headers_get_all(wheel->metadata, KEY);
    WS_EACH (const char, pattern, options->remove)
        warn_if_unused(present, pattern, plan);
    g_autoptr(GPtrArray) added = ws_strings_new();
    WS_EACH (const char, value, options->add)
        g_ptr_array_add(added, normalize(value));

    /* One that is removed and added again keeps its place, so that a second run changes nothing. */
    g_autoptr(GPtrArray) values = ws_strings_new();
    g_autoptr(GHashTable) kept = ws_table_new(NULL);
    WS_EACH (const char, value, present) {
        g_autofree char *project = project_of(value);
        g_autofree char *normal = normalize(value);
        if (!ws_requirements_remove(options, project) || ws_strings_contain(added, normal)) {
            g_ptr_array_add(values, g_strdup(value));
            g_hash_table_add(kept, g_steal_pointer(&normal));
        }
    }
    WS_EACH (const char, value, options->add) {
        if (!g_hash_table_add(kept, g_strdup(added->pdata[value_index])))
            continue;
        if (!require_consistent(values, value, error))
            return false;
        g_ptr_array_add(values, g_strstrip(g_strdup(value)));
    }
    return ws_plan_requires_dist(wheel, values, plan, error);
}
