/* Requires-Dist follows the libraries. A wheel whose libraries were bundled is no longer required,
 * and one that a library was unbundled to is. */
#include "change/repair/steps.h"

#include "change/requirements.h"
#include "wheel/version.h"

/* The new Requires-Dist, while it is worked out. */
typedef struct {
    const WsRepair *repair;
    GHashTable *retired; /* a set: the projects that are no longer needed */
    GPtrArray *values;   /* strings */
    GHashTable *stated; /* a set: those values, normalised, and each project that is sure to come */
} Draft;

static WsEnvironment environment_of(const WsRepair *repair, const GPtrArray *extras)
{
    return (WsEnvironment){repair->in.platform.arch->name, repair->tree->python_minor, extras};
}

static bool applies(const WsRepair *repair, const WsRequirement *requirement,
                    const GPtrArray *extras)
{
    return ws_requirement_applies(requirement, environment_of(repair, extras), true);
}

static void state(const Draft *draft, const char *text)
{
    g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_ptr_array_add(draft->values, g_strdup(text));
    if (!requirement)
        return;
    g_hash_table_add(draft->stated, ws_requirement_normalize(requirement));
    if (!ws_requirement_applies(requirement, environment_of(draft->repair, none), false))
        return;
    g_clear_pointer(&requirement->marker, g_free);
    g_hash_table_add(draft->stated, ws_requirement_normalize(requirement));
    g_hash_table_add(draft->stated, g_strdelimit(g_strdup(requirement->project), "_", '-'));
}

static bool is_stated(const Draft *draft, const char *text)
{
    g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
    g_autofree char *normal = requirement ? ws_requirement_normalize(requirement) : NULL;
    return normal && g_hash_table_contains(draft->stated, normal);
}

/* From each module that the donors have, as in "nvidia.cublas", to those donors. */
static GHashTable *index_modules(const WsRepair *repair)
{
    GHashTable *index = ws_index_new();
    WS_EACH (WsWheel, donor, repair->in.donors) {
        if (!ws_is_absorbed(repair, donor))
            continue;
        WS_EACH (const WsMember, member, donor->members) {
            const char *rest = NULL;
            ws_scheme_of(member->name, &rest);
            g_autofree char *module = g_strndup(rest, strcspn(rest, "."));
            ws_index_add(index, g_strdelimit(module, "/", '.'), donor);
            for (char *dot = strrchr(module, '.'); dot; dot = strrchr(module, '.')) {
                *dot = '\0';
                ws_index_add(index, module, donor);
            }
        }
    }
    return index;
}

/* An import that is not indented always runs, so its package stays required. */
static void judge_import(const Draft *draft, const char *script, const char *module,
                         const GPtrArray *donors, bool always_runs)
{
    const WsRepair *repair = draft->repair;
    WS_EACH (const WsWheel, donor, donors) {
        g_autofree char *project = ws_project_normalize(donor->name->project);
        bool stays = always_runs && !ws_requirements_remove(repair->in.requirements, project);
        if (stays)
            g_hash_table_remove(draft->retired, project);
        ws_plan_report(repair->plan, &ws_rule_runtime_lookup, script, "the code imports %s, %s",
                       module,
                       stays ? "so its requirement stays" : "which --bundle-from does not bundle");
    }
}

static void follow_imports(const Draft *draft, GHashTable *modules, const WsMember *script)
{
    g_autofree char *text =
        ws_wheel_read_text(draft->repair->in.wheel, script, WS_MAX_METADATA_BYTES, NULL);
    g_autoptr(GPtrArray) lines = ws_strings_split(text ? text : "", "\r\n");
    WS_EACH (const char, line, lines) {
        const char *code = line + strspn(line, " \t");
        bool is_from = g_str_has_prefix(code, "from ") && strstr(code, " import");
        if (!is_from && !g_str_has_prefix(code, "import "))
            continue;
        g_autoptr(GPtrArray) clauses = ws_strings_split(strchr(code, ' '), is_from ? "" : ",");
        WS_EACH (char, module, clauses) {
            module[strcspn(g_strchug(module), " \t;#")] = '\0';
            const GPtrArray *donors = g_hash_table_lookup(modules, module);
            if (donors)
                judge_import(draft, script->name, module, donors, code == line);
        }
    }
}

static void find_retired(const Draft *draft)
{
    const WsRepair *repair = draft->repair;
    g_autoptr(GHashTable) modules = index_modules(repair);
    WS_EACH (const WsWheel, donor, repair->in.donors)
        if (ws_is_absorbed(repair, donor))
            g_hash_table_add(draft->retired, ws_project_normalize(donor->name->project));
    WS_EACH (const WsMember, member, repair->in.wheel->members)
        if (g_hash_table_size(modules) > 0 && g_str_has_suffix(member->name, ".py"))
            follow_imports(draft, modules, member);
}

typedef struct {
    guint retired;
    guint others;
} Tally;

/* Counts the projects among `texts` that come with this extra, or with none if it is NULL. */
static Tally count_brought(const Draft *draft, const GPtrArray *texts, char *extra)
{
    g_autoptr(GPtrArray) extras = g_ptr_array_new();
    if (extra)
        g_ptr_array_add(extras, extra);
    Tally tally = {0};
    WS_EACH (const char, text, texts) {
        g_autoptr(WsRequirement) brought = ws_requirement_parse(text);
        if (brought && applies(draft->repair, brought, extras))
            ++*(g_hash_table_contains(draft->retired, brought->project) ? &tally.retired
                                                                        : &tally.others);
    }
    return tally;
}

/* cuda-toolkit[cudart,cufft] only stands for other projects. This returns the requirement without
 * the extras that bring nothing now, or NULL if nothing is left of it. */
static char *narrow(const Draft *draft, const WsRequirement *requirement, const char *text)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func((GDestroyNotify)ws_provider_free);
    g_autoptr(GPtrArray) texts = ws_strings_new();
    ws_provider_look_up(requirement, false, folders, texts);
    g_autoptr(GPtrArray) extras = g_ptr_array_new();
    WS_EACH (char, extra, requirement->extras) {
        Tally tally = count_brought(draft, texts, extra);
        if (tally.retired == 0 || tally.others > 0)
            g_ptr_array_add(extras, extra);
        if (tally.retired > 0 && tally.others > 0)
            ws_plan_note(draft->repair->plan, "keep", NULL,
                         "%.*s[%s], which installs more than was bundled", (int)strcspn(text, "[ "),
                         text, extra);
    }
    if (extras->len == requirement->extras->len)
        return g_strdup(text);
    if (extras->len + folders->len + count_brought(draft, texts, NULL).others == 0)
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

static void keep_requirements(const Draft *draft)
{
    const WsRepair *repair = draft->repair;
    g_autoptr(GPtrArray) present = ws_headers_get_all(repair->in.wheel->metadata, "Requires-Dist");
    WS_EACH (const char, text, present) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
        g_autofree char *kept = NULL;
        if (!requirement || !applies(repair, requirement, NULL) ||
            is_added(repair, requirement->project))
            kept = g_strdup(text);
        else if (!g_hash_table_contains(draft->retired, requirement->project))
            kept = narrow(draft, requirement, text);
        if (kept)
            state(draft, kept);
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
static void inherit(const Draft *draft, const WsWheel *donor)
{
    const WsRepair *repair = draft->repair;
    g_autoptr(GPtrArray) texts = ws_headers_get_all(donor->metadata, "Requires-Dist");
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    WS_EACH (const char, text, texts) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
        if (requirement && applies(repair, requirement, none) &&
            has_libraries(repair, requirement->project) &&
            !ws_requirements_remove(repair->in.requirements, requirement->project) &&
            !is_stated(draft, text))
            state(draft, text);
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
static void pin(const Draft *draft, const WsCompanion *companion)
{
    g_autofree char *project = g_strdelimit(g_strdup(companion->project), "_", '-');
    g_autofree char *release = g_strconcat(project, "==", companion->wheel->name->version, NULL);
    g_autofree char *text = g_strconcat(release, "; platform_system == \"Linux\"", NULL);
    if (!is_added(draft->repair, companion->project) && !is_stated(draft, release))
        state(draft, text);
}

bool ws_plan_requires(const WsRepair *repair, GError **error)
{
    if (repair->in.donors->len + repair->in.options->unbundle->len == 0)
        return true;
    g_autoptr(GPtrArray) values = ws_strings_new();
    g_autoptr(GHashTable) retired = ws_table_new(NULL);
    g_autoptr(GHashTable) stated = ws_table_new(NULL);
    Draft draft = {repair, retired, values, stated};
    find_retired(&draft);
    keep_requirements(&draft);
    WS_EACH_IN_ARRAY (const WsCompanion, other, repair->tree->supply->companions) {
        const WsWheel *wheel = other->wheel;
        bool is_absorbed = ws_is_absorbed(repair, wheel);
        if (is_absorbed && other->conflict)
            return ws_refuse(error, &ws_rule_lib_conflict,
                             "--bundle-from %s does not satisfy the requirement %s; pass a release "
                             "that does, or use --remove-requirement",
                             wheel->file_name, other->conflict);
        if (is_absorbed)
            inherit(&draft, wheel);
        else if (g_ptr_array_find((GPtrArray *)repair->in.donors, wheel, NULL))
            ws_plan_report(repair->plan, &ws_rule_option_unused, NULL,
                           "--bundle-from %s has no library that the wheel needs",
                           wheel->file_name);
        else if (is_heir(repair, wheel))
            pin(&draft, other);
    }
    return ws_plan_requires_dist(repair->in.wheel, values, repair->plan, error);
}
