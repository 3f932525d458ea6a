/* Requires-Dist follows the libraries. A wheel whose libraries were bundled is no longer required,
 * and one that a library was unbundled to is. */
#include "change/repair/steps.h"

#include "change/requirements.h"
#include "wheel/version.h"

static bool applies(const WsRepair *repair, const WsRequirement *requirement,
                    const GPtrArray *extras)
{
    WsEnvironment environment = {repair->in.platform.arch->name, repair->tree->python_minor,
                                 extras};
    return ws_requirement_applies(requirement, environment, true);
}

typedef struct {
    guint absorbed;
    guint others;
} Tally;

/* Counts the projects among `texts` that come with this extra, or with none if it is NULL. */
static Tally count_brought(const WsRepair *repair, const GPtrArray *texts, char *extra)
{
    g_autoptr(GPtrArray) extras = g_ptr_array_new();
    if (extra)
        g_ptr_array_add(extras, extra);
    Tally tally = {0};
    WS_EACH (const char, text, texts) {
        g_autoptr(WsRequirement) brought = ws_requirement_parse(text);
        if (brought && applies(repair, brought, extras))
            ++*(g_hash_table_contains(repair->absorbed, brought->project) ? &tally.absorbed
                                                                          : &tally.others);
    }
    return tally;
}

/* cuda-toolkit[cudart,cufft] only stands for other projects. This returns the requirement without
 * the extras that bring nothing now, or NULL if nothing is left of it. */
static char *narrow(const WsRepair *repair, const WsRequirement *requirement, const char *text)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func((GDestroyNotify)ws_provider_free);
    g_autoptr(GPtrArray) texts = ws_strings_new();
    ws_provider_look_up(requirement, false, folders, texts);
    g_autoptr(GPtrArray) extras = g_ptr_array_new();
    WS_EACH (char, extra, requirement->extras) {
        Tally tally = count_brought(repair, texts, extra);
        if (tally.absorbed == 0 || tally.others > 0)
            g_ptr_array_add(extras, extra);
        if (tally.absorbed > 0 && tally.others > 0)
            ws_plan_note(repair->plan, "keep", NULL, "%.*s[%s], which brings more than was bundled",
                         (int)strcspn(text, "[ "), text, extra);
    }
    if (extras->len == requirement->extras->len)
        return g_strdup(text);
    if (extras->len + folders->len + count_brought(repair, texts, NULL).others == 0)
        return NULL;
    g_autofree char *listed = ws_strings_join(extras, ",");
    return g_strdup_printf("%.*s%s%s%s", (int)strcspn(text, "[ "), text, *listed ? "[" : "", listed,
                           strchr(text, ']') + !*listed);
}

static bool is_added(const WsRepair *repair, const char *project)
{
    WS_EACH (const char, text, repair->in.requirements->add) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
        if (g_str_equal(requirement->project, project))
            return true;
    }
    return false;
}

/* Adds to `values` the requirements that stay, and to `required` the projects that always come. */
static void keep_requirements(const WsRepair *repair, GPtrArray *values, GHashTable *required)
{
    g_autoptr(GPtrArray) present = ws_headers_get_all(repair->in.wheel->metadata, "Requires-Dist");
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    WS_EACH (const char, text, present) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
        char *kept = NULL;
        if (!requirement || !applies(repair, requirement, NULL) ||
            is_added(repair, requirement->project))
            kept = g_strdup(text);
        else if (!g_hash_table_contains(repair->absorbed, requirement->project))
            kept = narrow(repair, requirement, text);
        if (kept)
            g_ptr_array_add(values, kept);
        if (kept && requirement && applies(repair, requirement, none))
            g_hash_table_add(required, g_strdup(requirement->project));
    }
}

static bool has_libraries(const WsRepair *repair, const char *project)
{
    WS_EACH (const WsProvider, provider, repair->tree->supply->providers)
        if (g_str_equal(provider->project, project))
            return true;
    WS_EACH (const WsWheel, companion, repair->in.companions)
        if (ws_projects_equal(companion->name->project, project))
            return true;
    WS_EACH (const WsWheel, donor, repair->in.donors)
        if (ws_projects_equal(donor->name->project, project))
            return !ws_is_absorbed(repair, donor);
    return false;
}

/* cuDNN still needs cuBLAS once it is bundled. */
static void inherit(const WsRepair *repair, const WsWheel *donor, GPtrArray *values,
                    GHashTable *required)
{
    g_autoptr(GPtrArray) texts = ws_headers_get_all(donor->metadata, "Requires-Dist");
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    WS_EACH (const char, text, texts) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
        if (requirement && applies(repair, requirement, none) &&
            has_libraries(repair, requirement->project) &&
            !ws_requirements_remove(repair->in.requirements, requirement->project) &&
            g_hash_table_add(required, g_strdup(requirement->project)))
            g_ptr_array_add(values, g_strdup(text));
    }
}

static bool is_heir(const WsRepair *repair, const WsWheel *wheel)
{
    WS_EACH (WsObject, member, repair->tree->objects)
        if (ws_successor(repair, member) && ws_successor(repair, member)->wheel == wheel)
            return true;
    return false;
}

/* Only this release has passed the symbol guard. The marker lets the wheels for other systems
 * share the line. */
static void pin(const WsCompanion *companion, GPtrArray *values)
{
    g_autofree char *project = g_strdelimit(g_strdup(companion->project), "_", '-');
    ws_strings_add(values, "%s==%s; platform_system == \"Linux\"", project,
                   companion->wheel->name->version);
}

bool ws_plan_requires(const WsRepair *repair, GError **error)
{
    if (repair->in.donors->len + repair->in.options->unbundle->len == 0)
        return true;
    g_autoptr(GPtrArray) values = ws_strings_new();
    g_autoptr(GHashTable) required = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    keep_requirements(repair, values, required);
    WS_EACH_IN_ARRAY (const WsCompanion, other, repair->tree->supply->companions) {
        const WsWheel *wheel = other->wheel;
        bool is_absorbed = ws_is_absorbed(repair, wheel);
        if (is_absorbed && other->conflict)
            return ws_refuse(error, &ws_rule_lib_conflict,
                             "--bundle-from %s does not satisfy the requirement %s; give that "
                             "release, or say --remove-requirement",
                             wheel->file_name, other->conflict);
        if (is_absorbed)
            inherit(repair, wheel, values, required);
        else if (g_ptr_array_find((GPtrArray *)repair->in.donors, wheel, NULL))
            ws_plan_report(repair->plan, &ws_rule_option_unused, NULL,
                           "--bundle-from %s has no library that the wheel needs",
                           wheel->file_name);
        else if (other->demand != WS_DEMAND_ALWAYS && is_heir(repair, wheel))
            pin(other, values);
    }
    return ws_plan_requires_dist(repair->in.wheel, values, repair->plan, error);
}
