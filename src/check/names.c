/* The rule about which release a file belongs to. */
#include "check/audit.h"
#include "wheel/version.h"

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

    g_autofree char *member = ws_wheel_metadata_name(wheel);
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
    "for instance, changes only one of them, and pip and uv then refuse the wheel. For an sdist, "
    "they are the file name, its folder and PKG-INFO.",
    "build it again, or change those of a wheel together, with `wheelseal reseal --set-version` or "
    "`--local-version`",
    check_names,
    WS_RULE_ON_RESEAL | WS_RULE_ON_SDIST,
};
