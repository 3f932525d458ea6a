/* Rules about which release a wheel belongs to. */
#include "check/audit.h"
#include "wheel/requirement.h"
#include "wheel/version.h"

typedef struct {
    char *file_name;
    GPtrArray *requirements; /* strings */
} Release;

static void compare(WsAudit *audit, const char *member, const char *project, const char *version)
{
    const WsWheelName *name = audit->in.wheel->name;
    if (!project || !ws_projects_equal(project, name->project))
        ws_report(audit, member, "the project is %s, but the file name says %s",
                  project ? project : "not given", name->project);
    if (!version || !ws_versions_equal(version, name->version))
        ws_report(audit, member, "the version is %s, but the file name says %s",
                  version ? version : "not given", name->version);
}

static void check_names(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autofree char *normal = ws_version_normalize(wheel->name->version);
    if (!normal)
        ws_report(audit, NULL, "%s in the file name is not a version (PEP 440)",
                  wheel->name->version);

    g_autofree char *version = NULL;
    g_autofree char *project = ws_wheel_split_dist_info(wheel, &version);
    compare(audit, wheel->dist_info, project, version);

    g_autofree char *member = g_strconcat(wheel->dist_info, "/METADATA", NULL);
    if (!wheel->metadata)
        ws_report(audit, member, "the file is absent or unreadable");
    else
        compare(audit, member, ws_headers_get(wheel->metadata, "Name"),
                ws_headers_get(wheel->metadata, "Version"));
    if (wheel->metadata && wheel->metadata->has_bom)
        ws_report(audit, member,
                  "the file starts with a byte-order mark, so pip and uv cannot read it");
}

const WsRule ws_rule_name_mismatch = {
    "name-mismatch",
    WS_SEVERITY_ERROR,
    "The file name, .dist-info and METADATA disagree",
    "All three must give the same project and version. Renaming the file, to add or remove +cu128 "
    "for instance, changes only one of them, and pip and uv then refuse the wheel.",
    "change them together, with `wheelseal reseal --set-version` or `--local-version`",
    check_names,
    WS_RULE_ON_RESEAL,
};

static void free_release(void *pointer)
{
    Release *release = pointer;
    g_free(release->file_name);
    g_ptr_array_unref(release->requirements);
    g_free(release);
}

GHashTable *ws_releases_new(void)
{
    return g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, free_release);
}

static GPtrArray *list_requirements(const WsWheel *wheel)
{
    GPtrArray *requirements = ws_strings_new();
    static const char *const keys[] = {"Requires-Dist", "Requires-Python"};
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autoptr(GPtrArray) values = ws_headers_get_all(wheel->metadata, keys[i]);
        WS_EACH (char, value, values) {
            g_autoptr(WsRequirement) requirement = ws_requirement_parse(value);
            g_autofree char *text = requirement ? ws_requirement_normalize(requirement)
                                                : ws_specifiers_normalize(value);
            g_ptr_array_add(requirements, g_strconcat(keys[i], ": ", text, NULL));
        }
    }
    ws_strings_sort(requirements);
    return requirements;
}

static void explain_extra(WsFinding *finding, const char *where, const GPtrArray *these,
                          const GPtrArray *those)
{
    guint at = 0; /* both are sorted */
    WS_EACH (const char, requirement, these) {
        while (at < those->len && g_strcmp0(those->pdata[at], requirement) < 0)
            at++;
        if (at == those->len || !g_str_equal(those->pdata[at], requirement))
            ws_finding_explain(finding, "only %s: %s", where, requirement);
    }
}

static void compare_release(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    if (!audit->in.releases)
        return;
    g_autofree char *project = ws_project_normalize(wheel->name->project);
    g_autofree char *key = g_strconcat(project, "-", wheel->name->version, NULL);
    g_autoptr(GPtrArray) requirements = list_requirements(wheel);
    const Release *first = g_hash_table_lookup(audit->in.releases, key);
    if (!first) {
        Release release = {g_strdup(wheel->file_name), g_steal_pointer(&requirements)};
        g_hash_table_insert(audit->in.releases, g_steal_pointer(&key),
                            g_memdup2(&release, sizeof release));
    } else if (!ws_strings_equal(requirements, first->requirements)) {
        WsFinding *finding =
            ws_report(audit, NULL, "the requirements differ from those of %s", first->file_name);
        explain_extra(finding, "here", requirements, first->requirements);
        explain_extra(finding, "there", first->requirements, requirements);
    }
}

const WsRule ws_rule_release_mismatch = {
    "release-mismatch",
    WS_SEVERITY_WARNING,
    "Wheels of one release differ in their requirements",
    "Poetry and uv read the requirements of one wheel and apply them to the whole release, so what "
    "only some wheels declare goes missing on some machines. Wheels of one project and version are "
    "compared when they are checked in one call.",
    "declare the same requirements in every wheel, and tell platforms apart by markers",
    compare_release,
};
